"""The adopter's file of failures that do not fail the run."""

import io
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from ruamel.yaml import YAML
lazy from ruamel.yaml.comments import CommentedSeq

from ..checks.causes import Sighting
from ..files import read_bytes, write_atomically
from ..spec.api import matches
from ..spec.plan import Check
from ..text import some
from ..yaml_files import MAX_BYTES, read_yaml


@dataclass(frozen=True, eq=False)
class Entry:
    reason: str
    rule: str = ""
    cases: tuple[str, ...] = ()
    endpoint: str = ""
    models: tuple[str, ...] = ()
    only: str = ""
    source: str = ""

    def covers(self, rule: str, endpoint: str, model: str, only: str) -> bool:
        """Apart from its cases."""
        return self.endpoint in ("", endpoint) and self.only in ("", only) and self.is_for(rule, model)

    def is_for(self, rule: str, model: str) -> bool:
        return (not self.rule or matches(rule, [self.rule])) and (not self.models or matches(model, self.models))

    @property
    def name(self) -> str:
        fields = {"rule": self.rule, "case": some(self.cases, 2), "endpoint": self.endpoint}
        fields |= {"model": some(self.models, 2), "only": self.only}
        return "(" + "; ".join(f"{key}: {value}" for key, value in fields.items() if value) + ")"


class KnownFailures:
    def __init__(self, path: Path | None = None) -> None:
        self.path, self.entries = path, _read(path) if path else []
        self._by_case_id: dict[str, list[Entry]] = defaultdict(list)
        self._with_globs: list[Entry] = []
        self._for_any_case = [entry for entry in self.entries if not entry.cases]
        self._found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if set("".join(entry.cases)) & set("*?["):
                self._with_globs.append(entry)
            else:
                for case_id in entry.cases:
                    self._by_case_id[case_id.lower()].append(entry)

    def excusing(self, sighting: Sighting) -> list[Entry]:
        check, failure = sighting.check, sighting.failure
        by_case = self._naming(check.case.id) if failure.rule == check.case.rule else []
        where = failure.route or check.endpoint, failure.model or check.model
        return [entry for entry in by_case + self._for_any_case if entry.covers(failure.rule, *where, failure.only)]

    def speaking_of(self, check: Check) -> list[Entry]:
        """The entries that would excuse something which the check finds under its own rule."""
        entries = self._naming(check.case.id) + self._for_any_case
        return [entry for entry in entries if entry.covers(check.case.rule, check.endpoint, check.model, entry.only)]

    def _naming(self, case_id: str) -> list[Entry]:
        """A case's id covers its variants."""
        if case_id not in self._found:
            steps = case_id.lower().split("/")
            ids = ["/".join(steps[:length]) for length in range(1, len(steps) + 1)]
            named = [entry for name in ids for entry in self._by_case_id.get(name, ())]
            matching = [entry for entry in self._with_globs if any(matches(name, entry.cases) for name in ids)]
            self._found[case_id] = named + matching
        return self._found[case_id]

    def write(self, path: Path, dropped: set[Entry], added: list[Entry]) -> None:
        """Edits the text that was read, so that its other entries, reasons and comments stay."""
        editor = YAML()
        editor.width = 120
        editor.indent(sequence=4, offset=2)
        document: Any = editor.load(read_bytes(self.path, MAX_BYTES)) if self.path else {"version": 1}
        listed = document["known_failures"] = document.get("known_failures") or []
        for index in reversed(range(len(self.entries))):
            if self.entries[index] in dropped:
                del listed[index]

        def one_or_many(names: tuple[str, ...]) -> Any:
            many = CommentedSeq(map(str, names))
            many.fa.set_flow_style()
            return str(names[0]) if len(names) == 1 else many

        for entry in added:
            fields = {"rule": entry.rule, "case": one_or_many(entry.cases), "endpoint": entry.endpoint}
            fields |= {"model": one_or_many(entry.models), "only": entry.only, "reason": entry.reason}
            listed.append({name: value for name, value in fields.items() if value})
        text = io.StringIO()
        editor.dump(document, text)
        write_atomically(path, text.getvalue())


def _read(path: Path) -> list[Entry]:
    def as_tuple(names: str | list[str]) -> tuple[str, ...]:
        return tuple(filter(None, [names] if isinstance(names, str) else names))

    document = read_yaml(path, "known-failures")
    return [
        Entry(
            fields["reason"],
            fields.get("rule", ""),
            as_tuple(fields.get("case", "")),
            fields.get("endpoint", ""),
            as_tuple(fields.get("model", "")),
            fields.get("only", ""),
            document.where("known_failures", index),
        )
        for index, fields in enumerate(document.value["known_failures"] or ())
    ]
