"""The adopter's list of failures that do not fail the run."""

import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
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

    def covers(self, check: Check, rule: str) -> bool:
        """Whether the entry speaks of what this check finds under that rule."""
        return (
            matches(rule, [self.rule or "*"])
            and (not self.case or (rule == check.case.rule and matches(check.case.id, [self.case, f"{self.case}/*"])))
            and self.endpoint in ("", check.endpoint)
            and matches(check.model, [self.model or "*"])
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
    by_rule: dict[str, Entry] = {}
    failed: dict[str, dict[str, Finding]] = defaultdict(dict)
    for check, finding in failures:
        if finding.rule != check.case.rule or finding.blocks:
            by_rule.setdefault(finding.rule, Entry(finding.summary, rule=finding.rule))
        else:
            failed[check.case.id][check.id] = finding
    entries = dict.fromkeys(by_rule.values())
    for check in checks:
        if check.id in failed[check.case.id] and check.case.rule not in by_rule:
            finding = failed[check.case.id][check.id]
            siblings = [other for other in checks if other.case is check.case]
            for endpoint, model in ("", ""), (check.endpoint, ""), (check.endpoint, check.model):
                entry = Entry(
                    finding.summary.replace(check.case.id, finding.rule),
                    case=check.case.id,
                    endpoint=endpoint,
                    model=model,
                )
                if all(other.id in failed[check.case.id] for other in siblings if entry.covers(other, finding.rule)):
                    if not any(kept.covers(check, finding.rule) for kept in entries):
                        entries[entry] = None
                    break
    return list(entries)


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
