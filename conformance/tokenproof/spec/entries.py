"""Reads the user's own texts and requests, for `count` and for `--corpus`. No message here quotes their text."""

import codecs
import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Literal

import msgspec

from ..errors import SetupError
from ..files import decoded, read_limited, shown

Form = Literal["text", "json", "lines"]

MAX_ENTRY_BYTES = 32 << 20
MAX_JSON_BYTES = 512 << 20
_FORMS: dict[str, Form] = {".json": "json", ".jsonl": "lines", ".ndjson": "lines"}
_LIST_KEYS = ("requests", "data")
_BATCH_KEYS = ("body", "params")
_EXPECTED = "expected a string, an object with `text` or `messages`, or a batch line with those in `body` or `params`"
_DECODER = msgspec.json.Decoder()


class NotEntries(SetupError):
    """The file could be counted as plain text, but not as what its name says."""


class Place(msgspec.Struct, frozen=True, gc=False):
    file: str
    line: int = 0
    """0 if the whole file is one entry."""
    item: int = 0
    """Its position in a JSON array, from 1, as such a file may be one long line."""

    def __str__(self) -> str:
        if self.item:
            return f"{self.file}:{self.line} (item {self.item})"
        return f"{self.file}:{self.line}" if self.line else self.file


class Entry(msgspec.Struct):
    place: Place
    input: str | dict[str, Any]
    """A text, or a request without its model."""
    model: Any = None


def files_in(path: Path) -> list[Path]:
    """The file itself, or those in the folder and below it. Links are followed, and hidden names left out."""
    return list(_walk(path, set())) if os.path.isdir(path) else [path]


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        with os.scandir(folder) as listing:
            children = sorted((child for child in listing if not child.name.startswith(".")), key=lambda c: c.name)
        for child in children:
            if child.is_dir():
                yield from _walk(folder / child.name, visited)
            elif child.is_file() or not os.path.exists(child):  # reading a broken link names it
                yield folder / child.name
    except OSError as error:
        raise SetupError(f"cannot read {shown(Path(error.filename or folder))}: {error.strerror}") from None


def form_of(path: Path) -> Form:
    return _FORMS.get(path.suffix.lower(), "text")


def read_file(path: Path, name: str, form: Form) -> Iterator[Entry]:
    try:
        with path.open("rb") as file:
            yield from read_stream(file, name, form)
    except OSError as error:
        raise SetupError(f"cannot read {name}: {error.strerror}") from None


def read_stream(file: BinaryIO, name: str, form: Form) -> Iterator[Entry]:
    if form == "lines":
        return _lines(file, name)
    if form == "json":
        return _document(read_limited(file, MAX_JSON_BYTES, name).removeprefix(codecs.BOM_UTF8), name)
    return iter([Entry(Place(name), decoded(read_limited(file, MAX_ENTRY_BYTES, name), name))])


def _lines(file: BinaryIO, name: str) -> Iterator[Entry]:
    for number, line in enumerate(iter(partial(file.readline, MAX_ENTRY_BYTES + 1), b""), 1):
        place = Place(name, number)
        if len(line) > MAX_ENTRY_BYTES:
            raise SetupError(f"{place}: the line is longer than {MAX_ENTRY_BYTES >> 20} MiB")
        if content := line.removeprefix(codecs.BOM_UTF8).strip():
            yield _entry(_value(content, place), place)


def _document(content: bytes, name: str) -> Iterator[Entry]:
    """An array's items are decoded one at a time, which keeps a large file small in memory."""
    try:
        items, start = _items(content)
    except ValueError, RecursionError:
        raise _why_not_json(content, name) from None
    if items is None:
        yield _entry(_value(content, Place(name)), Place(name))
        return
    line = 1 + content.count(b"\n", 0, start)
    for number, item in enumerate(map(bytes, items), 1):
        found = content.index(item, start)
        place = Place(name, line + content.count(b"\n", start, found), number)
        yield _entry(_value(item, place), place)
        line, start = place.line + item.count(b"\n"), found + len(item)


def _items(content: bytes) -> tuple[list[msgspec.Raw] | None, int]:
    """The items of the document's array of entries, if it has one, and where that array starts."""
    try:
        document = msgspec.json.decode(content, type=list[msgspec.Raw] | dict[str, msgspec.Raw] | str)
    except msgspec.ValidationError:
        return None, 0
    if isinstance(document, list):
        return document, 0
    if isinstance(document, dict) and not document.keys() & {"text", "messages"}:
        for key in _LIST_KEYS:
            if (array := bytes(document.get(key, b""))).startswith(b"["):
                return msgspec.json.decode(array, type=list[msgspec.Raw]), content.index(array)
    return None, 0


def _why_not_json(content: bytes, name: str) -> SetupError:
    try:
        json.loads(decoded(content, name))  # unlike msgspec, it gives the line
    except json.JSONDecodeError as error:
        return NotEntries(f"{name}:{error.lineno}: not JSON ({error.msg}); with one entry a line, name it .jsonl")
    except RecursionError:
        return NotEntries(f"{name}: the JSON is nested too deeply")
    return NotEntries(f"{name}: not JSON: it holds NaN, Infinity or half of a surrogate pair")


def _value(content: bytes, place: Place) -> Any:
    try:
        return _DECODER.decode(content)
    except RecursionError:
        raise NotEntries(f"{place}: the JSON is nested too deeply") from None
    except ValueError as error:
        try:
            content.decode()
        except UnicodeDecodeError:
            raise SetupError(f"{place}: not UTF-8 text; save the file as UTF-8") from None
        raise NotEntries(f"{place}: not one whole JSON value ({error})") from None


def _entry(value: Any, place: Place) -> Entry:
    if isinstance(value, str):
        return Entry(place, value)
    if isinstance(value, dict):
        if isinstance(value.get("text"), str):
            return Entry(place, value["text"], value.get("model"))
        if "messages" in value:
            model = value.pop("model", None)
            return Entry(place, value, model)
        for key in _BATCH_KEYS:
            if isinstance(value.get(key), dict):
                return _entry(value[key], place)
    raise NotEntries(f"{place}: {_EXPECTED}")
