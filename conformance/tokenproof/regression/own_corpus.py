"""The user's own texts and requests as probes, named by their hash so that a baseline holds none of their text."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..errors import SetupError
from ..files import decoded, read_bytes, shown
from ..model.exchange import encode
from ..schemas import violation
from ..spec.api import api
from ..spec.corpus import Probe
from ..spec.formats import is_messages_format

OWN_TEXTS, OWN_REQUESTS = "your-texts", "your-requests"
MAX_FILE_BYTES = 512 << 20


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def own_probes(paths: Iterable[str]) -> list[Probe]:
    probes: dict[str, Probe] = {}
    for path in map(Path, paths):
        found = [probe for file in _files(path) for probe in _read(file)]
        if not found:
            raise SetupError(f"the corpus {shown(path)} holds no text or request")
        probes |= {probe.id: probe for probe in found}
    return sorted(probes.values(), key=lambda probe: probe.id)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (p for p in path.rglob("*") if not any(part.startswith(".") for part in p.relative_to(path).parts))
    return sorted(file for file in visible if file.is_file())


def _read(path: Path) -> Iterator[Probe]:
    name = shown(path)
    # A checkout may change a file's line ends, and must still find its counts.
    text = decoded(read_bytes(path, MAX_FILE_BYTES), name).replace("\r\n", "\n")
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield _probe(_json(line, f"{name}:{number}"), f"{name}:{number}")
        return
    value = _json(text, name) if path.suffix.lower() == ".json" else None
    entries = value if isinstance(value, list) and value else [value]
    if all(isinstance(entry, dict) and entry.keys() & {"text", "messages"} for entry in entries):
        yield from (_probe(entry, name) for entry in entries)
    else:
        yield _probe(text, name)


def _json(text: str, where: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise SetupError(f"{where}: {error}") from None


def _probe(value: Any, where: str) -> Probe:
    if isinstance(value, dict) and isinstance(value.get("text"), str):
        value = value["text"]
    if isinstance(value, str):
        if len(content := value.encode()) > api().limits["text"]:
            raise SetupError(f"{where}: a text may hold {api().limits['text']:,} bytes; split it")
        return Probe(f"{OWN_TEXTS}/{digest(content)}", value)
    if not (isinstance(value, dict) and "messages" in value):
        raise SetupError(f"{where}: expected a string, or an object with `text` or `messages`")
    body = {key: item for key, item in value.items() if key != "model"}
    anthropic = is_messages_format(body)
    try:
        problem = violation("count-tokens-request" if anthropic else "tokenize-request", body | {"model": ""})
    except (ValueError, RecursionError):
        raise SetupError(f"{where}: the request is nested too deeply") from None
    if problem:
        raise SetupError(f"{where}: {problem}")
    # Deeper down, as in a tool's schema, the order of keys can change the count.
    ordered = body | {"messages": [sorted(message.items()) for message in body["messages"] or ()]}
    return Probe(f"{OWN_REQUESTS}/{digest(encode(sorted(ordered.items())))}", body, anthropic)
