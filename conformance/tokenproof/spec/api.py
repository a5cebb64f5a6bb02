"""The register of rules, the API's figures and wordings, and the profiles."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import msgspec

from ..model.model_id import ModelId, distinct
from ..schemas import CASES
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
    when: str
    about: str
    message: str = ""
    starts: str = ""
    contains: str = ""
    anthropic: bool = False


class Api(msgspec.Struct, frozen=True):
    models: list[str]
    limits: dict[str, int]
    image: dict[str, int]
    errors: dict[str, Error]


@cache
def shared(name: str) -> Any:
    return read_yaml(CASES / "shared" / f"{name}.yaml").value


@cache
def rules() -> dict[str, Rule]:
    return msgspec.convert(read_yaml(CASES / "rules.yaml").value, dict[str, Rule])


@cache
def provider_models() -> list[ModelId]:
    return distinct(api().models)


@cache
def api() -> Api:
    return msgspec.convert(shared("api"), Api)


def matches(name: str, globs: Iterable[str]) -> bool:
    """In any letter case. A name such as `sonnet[1m]` matches itself, though it reads as a pattern."""
    name = name.lower()
    return any(name == glob.lower() or fnmatchcase(name, glob.lower()) for glob in globs)
