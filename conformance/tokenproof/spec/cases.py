"""Case files to cases. Loading also lints them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

from ..errors import SetupError
from ..files import shown
from ..schemas import CASES, Json
from ..text import printable, suggestion
from ..yaml_files import read_yaml
from .api import rules, shared


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    """topic/name, or topic/name/variant. The same in a checkout and in an install."""
    rule: str
    path: Path = CASES
    source: str = ""
    says: str = ""
    level: str = ""
    endpoint: str = "both"
    models: str | list[str] = "each"
    tags: list[str] = field(default_factory=list)
    ordered: bool = False
    alone: bool = False
    races: int = 0
    may_refuse: bool | list[str] = False
    void_for: dict[str, str] = field(default_factory=dict)
    let: Json = field(default_factory=dict)
    procedure: str = ""
    property: str = ""
    requests: Json = field(default_factory=dict)
    expect: list[Json] = field(default_factory=list)

    @cached_property
    def family(self) -> str:
        """Its id without the variant."""
        return "/".join(self.id.split("/")[:2])


@cache
def bundled_cases() -> list[Case]:
    return load_cases(path for path in sorted(CASES.glob("*.yaml")) if path.name != "rules.yaml")


def case_files(folder: Path) -> list[Path]:
    found = [folder] if folder.is_file() else [p for p in folder.rglob("*") if p.suffix.lower() in (".yaml", ".yml")]
    if not found:
        raise SetupError(f"no case files (.yaml or .yml) in {shown(folder)}")
    return sorted(path.resolve() for path in found)


def load_cases(paths: Iterable[Path], beside: Iterable[Case] = ()) -> list[Case]:
    cases = {case.id: case for case in beside}
    for path in paths:
        for case in _read(path):
            if case.id in cases:
                raise SetupError(f"{case.source}: the id {case.id} is already taken, at {cases[case.id].source}")
            cases[case.id] = case
    return list(cases.values())


def rules_without_a_check(cases: Iterable[Case]) -> list[str]:
    checked = {case.rule for case in cases}
    return [name for name, rule in rules().items() if name not in checked and not rule.unchecked]


def _is_own_rule(name: str) -> bool:
    """Such as `acme.policy`: its first word is none of the API's, nor a slip for one."""
    families = list({rule.partition(".")[0] for rule in rules()})
    is_well_formed = re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", name)
    return bool(is_well_formed) and not get_close_matches(name.partition(".")[0], families, cutoff=0.75)


def _read(path: Path) -> Iterator[Case]:
    document = read_yaml(path, "cases")
    for index, entry in enumerate(document.value):
        for key, known in ("rule", rules()), ("pattern", shared("patterns")):
            if key in entry and entry[key] not in known and not (key == "rule" and _is_own_rule(entry[key])):
                hint = suggestion(entry[key], list(known))
                raise SetupError(f"{document.where(index, key)}: no {key} is called {printable(entry[key])}{hint}")
        fields = {**shared("patterns").get(entry.get("pattern"), {}), **entry, "path": path}
        fields.pop("pattern", None)
        if "property" in fields:
            fields["tags"] = [*fields.get("tags", []), "generated"]
        for variant, bindings in fields.pop("each", {"": {}}).items():
            own = {
                "id": "/".join(filter(None, (path.stem, entry["id"], variant))),
                "source": document.where(index, *(("each", variant) if variant else ())),
                "let": entry.get("let", {}) | bindings,
            }
            yield Case(**fields | own)
