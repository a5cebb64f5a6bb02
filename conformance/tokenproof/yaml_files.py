"""Reads YAML files so that every error has a line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from .errors import SetupError
from .files import read_bytes, shown
from .schemas import Place, violation
from .text import printable

MAX_BYTES = 8 << 20
MAX_DEPTH = 100
MAX_VALUES = 500_000


class _Loader(yaml.CSafeLoader):
    """Gives only what JSON has: `no`, `06:12` and `2027-01-02` stay strings, as do all keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {str(key.value): self.construct_object(value, deep) for key, value in node.value}

    def json_scalar(self, node: yaml.ScalarNode) -> Any:
        if node.tag.endswith(":bool"):
            return {"true": True, "false": False}.get(node.value.lower(), node.value)
        if ":" in node.value or not node.tag.endswith((":int", ":float")) or node.value[-3:].lower() in ("inf", "nan"):
            return node.value
        return self.construct_yaml_int(node) if node.tag.endswith(":int") else self.construct_yaml_float(node)


for _tag in ("bool", "int", "float", "timestamp", "binary", "value", "merge"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.json_scalar)
for _tag in ("set", "omap", "pairs"):
    del _Loader.yaml_constructors[f"tag:yaml.org,2002:{_tag}"]


@dataclass(frozen=True)
class Document:
    path: Path
    value: Any
    lines: dict[Place, int]

    def where(self, *place: str | int) -> str:
        while place and place not in self.lines:
            place = place[:-1]
        return f"{shown(self.path)}:{self.lines.get(place, 1)}"


def read_yaml(path: Path, schema: str | None = None) -> Document:
    content = read_bytes(path, MAX_BYTES)
    lines: dict[Place, int] = {}
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        if root is not None:
            _note_lines(root, (), lines)
        document = Document(path, {} if root is None else loader.construct_document(root), lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " (YAML is indented with spaces, not tabs)" if b"\n\t" in content else ""
        hint = hint or " (the file has a no-break space, which YAML takes for a letter)" * (b"\xc2\xa0" in content)
        what = " ".join(filter(None, (error.problem, error.context)))
        if "for the tag" in what:  # PyYAML quotes the tag, which may be a key
            what = "tags are not read: put a value that starts with ! in quotes"
        raise SetupError(f"{shown(path)}:{line}: {printable(what)}{hint}") from None
    except yaml.reader.ReaderError as error:
        raise SetupError(f"{shown(path)}: {error.reason} at byte {error.position}; save the file as UTF-8") from None
    except (ValueError, IndexError, AttributeError) as error:  # PyYAML on a scalar that belies its tag
        raise SetupError(f"{shown(path)}: a value cannot be read: {printable(str(error))}") from None
    if schema and (problem := violation(schema, document.value)):
        raise SetupError(f"{document.where(*problem.place)}: {problem}")
    return document


def _refuse(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _note_lines(node: yaml.Node, place: Place, lines: dict[Place, int]) -> None:
    lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES or len(place) > MAX_DEPTH:
        raise _refuse(f"more than {MAX_VALUES:,} values or {MAX_DEPTH} levels, with aliases expanded", node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            _note_lines(item, (*place, index), lines)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refuse("a key must be plain text", key.start_mark)
            if (*place, key.value) in lines:
                raise _refuse(f"the key {key.value} is given twice", key.start_mark)
            lines[(*place, key.value)] = key.start_mark.line + 1
            _note_lines(value, (*place, key.value), lines)
