"""Where the shipped data is, and validation against its JSON Schemas."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jsonschema_rs
lazy from jsonschema import Draft202012Validator
lazy from jsonschema.exceptions import best_match
lazy from referencing import Registry, Resource

from .text import excerpt, suggestion

Json = dict[str, Any]
Place = tuple[str | int, ...]

_PACKAGE = Path(__file__).resolve().parent
# In a wheel the data is inside the package; in a checkout it is at the top.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
CASES = DATA / "cases"
_BASE = "https://schemas.invalid/"


class Violation(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{excerpt('.'.join(map(str, self.place)))}: {self.message}" if self.place else self.message


@cache
def schemas() -> dict[str, Json]:
    return {path.stem: json.loads(path.read_bytes()) for path in sorted((DATA / "schemas").glob("*.json"))}


@cache
def _fast_validator(name: str) -> Any:
    registry = jsonschema_rs.Registry([(f"{_BASE}{stem}.json", schema) for stem, schema in schemas().items()])
    return jsonschema_rs.validator_for({"$ref": f"{_BASE}{name}.json"}, registry=registry, offline=True)


def violation(name: str, value: Any) -> Violation | None:
    """jsonschema-rs passes the thousands of valid values quickly; jsonschema explains the rest."""
    if _fast_validator(name).is_valid(value):
        return None
    resources = [(f"{stem}.json", Resource.from_contents(schema)) for stem, schema in schemas().items()]
    registry: Registry[Any] = Registry().with_resources(resources)
    errors = list(Draft202012Validator(schemas()[name], registry=registry).iter_errors(value))
    # A misspelt key also shows as a missing one, which helps less.
    for error in errors:
        is_unknown_key = error.validator == "additionalProperties"
        if is_unknown_key and isinstance(error.schema, dict) and isinstance(error.instance, dict):
            known = list(error.schema["properties"])
            key = next(key for key in error.instance if key not in known)
            return Violation((*error.absolute_path, key), f"unknown key{suggestion(key, known)}")
    error = best_match(errors)
    place, message = tuple(error.absolute_path), error.message
    if error.validator == "enum" and isinstance(error.instance, str) and isinstance(error.validator_value, list):
        message += suggestion(error.instance, list(map(str, error.validator_value)))
    if name == "config" and (not place or {"api_key", "headers"} & set(place)):
        message = message.replace(repr(error.instance), "the value")
    return Violation(place, excerpt(message, 200))
