"""The adopter's list of failures that do not fail the run."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from .files import read_bytes, write_atomically
from .plan import Check
from .report.model import Finding
from .spec.api import matches
from .yaml_files import read_yaml


@dataclass(frozen=True)
class Entry:
    reason: str
    rule: str = ""
    case: str = ""
    endpoint: str = ""
    model: str = ""
    source: str = ""

    def covers(self, check: Check, rule: str, model: str = "") -> bool:
        """Whether the entry speaks of what this check finds under that rule."""
        return (
            matches(rule, [self.rule or "*"])
            and (not self.case or (rule == check.case.rule and matches(check.case.id, [self.case, f"{self.case}/*"])))
            and self.endpoint in ("", check.endpoint)
            and matches(model or check.model, [self.model or "*"])
        )

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.rule, self.case, self.endpoint, self.model)))


def read_entries(path: Path) -> list[Entry]:
    document = read_yaml(path, "known-failures")
    listed = enumerate(document.value["known_failures"] or ())
    return [Entry(**entry, source=document.where("known_failures", index)) for index, entry in listed]


def entries_for(failures: Iterable[tuple[Check, Finding]], checks: list[Check]) -> list[Entry]:
    """The narrowest entries that cover the failures without naming each check."""
    entries: dict[str, Entry] = {}
    own: dict[str, Finding] = {}
    for check, finding in failures:
        if finding.rule == check.case.rule and not (finding.blocks or finding.model):
            own[check.id] = finding
        else:  # no one case owns it
            entry = Entry(finding.summary, rule=finding.rule, model=finding.model)
            entries.setdefault(entry.name, entry)
    for _, group in groupby(checks, lambda check: check.case.id):
        siblings = list(group)
        for check in siblings:
            case = check.case
            if check.id not in own or any(entry.covers(check, case.rule) for entry in entries.values()):
                continue
            reason = own[check.id].summary.replace(case.id, case.rule)
            scopes = ("", ""), (check.endpoint, ""), (check.endpoint, check.model)
            candidates = (Entry(reason, "", case.id, *scope) for scope in scopes)
            entry = next(e for e in candidates if all(c.id in own for c in siblings if e.covers(c, case.rule)))
            entries[entry.name] = entry
    return list(entries.values())


def write_entries(path: Path, dropped: list[int], added: list[Entry]) -> None:
    """Edits the file in place, so that its other entries, reasons and comments stay."""
    from ruamel.yaml import YAML

    editor = YAML()
    editor.width = 4096
    editor.indent(sequence=4, offset=2)
    document: Any = editor.load(read_bytes(path, 8 << 20)) if path.exists() else {"version": 1, "known_failures": []}
    entries = document["known_failures"] = document["known_failures"] or []
    for index in sorted(dropped, reverse=True):
        del entries[index]
    for entry in added:
        fields = {name: getattr(entry, name) for name in ("rule", "case", "endpoint", "model", "reason")}
        entries.append({name: value for name, value in fields.items() if value})
    editor.dump(document, text := io.StringIO())
    write_atomically(path, text.getvalue())
