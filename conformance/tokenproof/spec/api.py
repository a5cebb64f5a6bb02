"""The register of rules, the API's figures and wordings, and the profiles."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from ..errors import SetupError
from ..files import shown
from ..schemas import CASES
from ..text import printable
from ..yaml_files import read_yaml

BASELINE_RULE = "baseline.unchanged"


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    level: str
    says: str
    should_on: str = ""
    everywhere: bool = False
    unchecked: str = ""


class Error(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rule: str
    status: int
    type: str
    message: str = ""
    starts: str = ""
    contains: str = ""
    anthropic: bool = False


class Api(msgspec.Struct, frozen=True):
    models: list[str]
    limits: dict[str, int]
    image: dict[str, int]
    errors: dict[str, Error]


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    says: str
    rules: list[str]
    endpoints: list[str]
    without_tags: list[str] = []
    expects_the_twelve: bool = False
    allows_estimates: bool = False


@cache
def shared(name: str) -> Any:
    return read_yaml(CASES / "shared" / f"{name}.yaml").value


@cache
def rules() -> dict[str, Rule]:
    return msgspec.convert(read_yaml(CASES / "rules.yaml").value, dict[str, Rule])


@cache
def api() -> Api:
    return msgspec.convert(shared("api"), Api)


def load_profile(name: str) -> Profile:
    bundled = {path.stem: path for path in sorted((CASES / "profiles").glob("*.yaml"))}
    path = bundled.get(name.lower(), Path(name))
    if not path.is_file():
        raise SetupError(f"no profile '{printable(name)}': choose {' or '.join(bundled)}, or give a file")
    try:
        return msgspec.convert(read_yaml(path).value, Profile)
    except msgspec.ValidationError as error:
        raise SetupError(f"{shown(path)}: {printable(str(error))}") from None


def matches(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), glob.lower()) for glob in globs)
