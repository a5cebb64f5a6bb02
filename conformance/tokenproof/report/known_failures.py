"""The adopter's list of failures that do not fail the run."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from typing import Any

from .files import read_bytes, write_atomically
from .plan import Check
from .model.report import Finding
from .spec.api import matches
from .yaml_files import read_yaml

_SCOPE = ("rule", "case", "endpoint", "model", "only")


@dataclass(frozen=True)
class Entry:
    reason: str
    rule: str = ""
    case: str = ""
    endpoint: str = ""
    model: str = ""
    only: str = ""
    source: str = ""

    def covers(self, check: Check, finding: Finding | None = None) -> bool:
        """Whether the entry speaks of that finding, or else of anything that the check may find under its own rule."""
        finding = finding or Finding(check.case.rule, "", only=self.only)
        is_the_case = finding.rule == check.case.rule and matches(check.case.id, [self.case, f"{self.case}/*"])
        return (
            matches(finding.rule, [self.rule or "*"])
            and (is_the_case or not self.case)
            and self.endpoint in ("", finding.endpoint or check.endpoint)
            and matches(finding.model or check.model, [self.model or "*"])
            and self.only in ("", finding.only)
        )

    @property
    def name(self) -> str:
        return " ".join(filter(None, (getattr(self, key) for key in _SCOPE)))


def read_entries(path: Path) -> list[Entry]:
    document = read_yaml(path, "known-failures")
    listed = enumerate(document.value["known_failures"] or ())
    return [Entry(**entry, source=document.where("known_failures", index)) for index, entry in listed]


def entries_for(failures: Iterable[tuple[Check, Finding]], checks: list[Check]) -> list[Entry]:
    """Few entries that cover the failures, and no check that passes."""
    entries: dict[str, Entry] = {}
    own: dict[str, Finding] = {}
    for check, finding in failures:
        if finding.rule == check.case.rule and not (finding.blocks or finding.model or finding.only):
            own[check.id] = finding
        else:  # no one case owns it
            entry = Entry(finding.summary, finding.rule, "", finding.endpoint, finding.model, finding.only)
            entries.setdefault(entry.name, entry)
    for parent, group in groupby(checks, lambda check: "/".join(check.case.id.split("/")[:2])):
        siblings = list(group)
        for check in (check for check in siblings if check.id in own):
            finding = own[check.id]
            if any(entry.covers(check, finding) for entry in entries.values()):
                continue
            reason = f"{finding.rule}: {finding.summary.removeprefix(f'{check.case.id}: ')}"
            reason += f" ({finding.actual[:100]})" * bool(finding.cause)
            scopes = product((parent, check.case.id), (("", ""), (check.endpoint, ""), (check.endpoint, check.model)))
            candidates = (Entry(reason, "", case, *where) for case, where in scopes)
            entry = next(e for e in candidates if all(other.id in own for other in siblings if e.covers(other)))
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
        fields = {name: getattr(entry, name) for name in (*_SCOPE, "reason")}
        entries.append({name: value for name, value in fields.items() if value})
    editor.dump(document, text := io.StringIO())
    write_atomically(path, text.getvalue())
