"""The user's own texts and requests as probes, named by their hash so that a baseline holds none of their text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema_rs

from ..errors import SetupError
from ..exact.digest import digest
from ..files import shown
from ..model.exchange import Json, encode
from ..schemas import schemas
from ..spec.api import api
from ..spec.corpus import Probe
from ..spec.entries import Entry, NotEntries, Place, files_in, form_of, read_file
from ..spec.formats import is_messages_format

OWN_TEXTS, OWN_REQUESTS = "your-texts", "your-requests"
_PREFIXES = (f"{OWN_TEXTS}/", f"{OWN_REQUESTS}/")


def is_own(key: str) -> bool:
    """Takes a probe's id, or a key that starts with one."""
    return key.startswith(_PREFIXES)


@dataclass
class OwnCorpus:
    probes: dict[str, Probe] = field(default_factory=dict)
    """By id. Identical entries are one probe."""
    entries: list[tuple[Place, str]] = field(default_factory=list)
    """Where each entry stands, and the id of its probe."""
    first_places: dict[str, Place] = field(default_factory=dict)
    """By the id of a probe."""


def read_corpus(paths: Iterable[str]) -> OwnCorpus:
    own = OwnCorpus()
    seen: set[Path] = set()
    for path in map(Path, paths):
        files = files_in(path)
        unread = [file for file in files if file.absolute() not in seen]
        seen.update(file.absolute() for file in files)
        entries_before = len(own.entries)
        for file in unread:
            for entry in _entries(file):
                probe = _probe(entry)
                own.probes[probe.id] = probe
                own.first_places.setdefault(probe.id, entry.place)
                own.entries.append((entry.place, probe.id))
        if len(own.entries) == entries_before and unread == files:
            raise SetupError(f"the corpus {shown(path)} holds no text or request")
    return own


def _entries(path: Path) -> Iterator[Entry]:
    form = form_of(path)
    try:
        for entry in read_file(path, shown(path), form):
            if form == "text":  # a checkout may change its line ends, and it must still find its counts
                entry.input = str(entry.input).replace("\r\n", "\n")
            yield entry
    except NotEntries as error:
        raise SetupError(f"{error}. To count the file as one text, name it .txt") from None


def _probe(entry: Entry) -> Probe:
    if isinstance(entry.input, str):
        content, limit = entry.input.encode(), api().limits["text"]
        if len(content) > limit:
            raise SetupError(f"{entry.place}: a text may hold {limit:,} bytes; split it")
        return Probe(f"{OWN_TEXTS}/{digest(content)}", entry.input, private=True)
    body, anthropic = entry.input, is_messages_format(entry.input)
    if problem := _problem(body, "count-tokens-request" if anthropic else "tokenize-request"):
        raise SetupError(f"{entry.place}: {problem}")
    # Deeper down, as in a tool's schema, the order of keys can change the count.
    ordered = body | {"messages": [sorted(message.items()) for message in body["messages"]]}
    return Probe(f"{OWN_REQUESTS}/{digest(encode(sorted(ordered.items())))}", body, anthropic, private=True)


def _problem(body: Json, schema: str) -> str:
    if not (isinstance(body["messages"], list) and body["messages"]):
        return "messages: expected an array of at least one message"
    try:
        _validator(schema).validate(body | {"model": ""})
    except jsonschema_rs.ValidationError as error:
        return f"{'.'.join(map(str, error.instance_path))}: {error.message}"
    except ValueError, RecursionError:
        return "the request is nested too deeply"
    return ""


@cache
def _validator(schema: str) -> Any:
    """Its messages say "the value" where they would quote the user's text."""
    return jsonschema_rs.validator_for(schemas()[schema], mask="the value", offline=True)
