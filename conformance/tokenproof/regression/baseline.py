"""The baseline file's format."""

import base64
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..exact.sweep import SWEEP, SWEEP_REQUESTS
from ..files import decoded, read_bytes, shown
from ..model.exchange import Json
from ..model.model_id import ModelId
from ..routes import provider_routes
from ..schemas import violation
from ..settings import Settings
from ..spec.api import api
from ..spec.corpus import Probe
from .record import VARIES, Record, key_for, probe_of

FORMAT, VERSION = "tokenproof-baseline", 2
MAX_BYTES = 256 << 20


@dataclass
class Baseline:
    models: dict[ModelId, Record] = field(default_factory=dict)
    sweeps: dict[str, str] = field(default_factory=dict)
    """The packed texts of the vocabulary sweeps, by name. Models with one tokenizer share them."""
    path: Path = Path()

    def sweep(self, model: ModelId) -> list[Probe]:
        names = _sweep_names(self.models.get(model, Record()))
        if len(names) > SWEEP_REQUESTS:  # each may unpack to a thousand times its size
            raise SetupError(f"{shown(self.path)}: the vocabulary sweep has too many texts")
        return [Probe(f"{SWEEP}/{name}", self._unpacked(name)) for name in names]

    def add(self, model: ModelId, record: Record, sweep: list[Probe]) -> None:
        self.models[model] = record
        for probe in sweep:
            packed = zlib.compress(str(probe.input).encode())
            self.sweeps[probe.id.removeprefix(f"{SWEEP}/")] = base64.b64encode(packed).decode()

    def as_text(self) -> str:
        """One count a line, in a fixed order, so that a diff shows just what moved."""
        models = {str(model): _stored(self.models[model]) for model in sorted(self.models)}
        document = {"format": FORMAT, "version": VERSION, "models": models, "sweeps": _by_key(self.sweeps)}
        return json.dumps(document, indent=1) + "\n"

    def _unpacked(self, name: str) -> str:
        try:
            unpacker = zlib.decompressobj()
            text = unpacker.decompress(base64.b64decode(self.sweeps[name]), api().limits["text"]).decode()
            if unpacker.eof:
                return text
        except KeyError, ValueError, zlib.error:
            pass
        raise SetupError(f"{shown(self.path)}: a text of the vocabulary sweep is damaged or missing")


def _sweep_names(record: Record) -> list[str]:
    ids = dict.fromkeys(probe_of(key) for key in record.counts if key.startswith(f"{SWEEP}/"))
    return [probe_id.removeprefix(f"{SWEEP}/") for probe_id in ids]


def _by_key(values: Json) -> Json:
    return dict(sorted(values.items()))


def _stored(record: Record) -> Json:
    stored: Json = {"profile": record.profile, "text_routes": record.text_routes}
    if record.files:
        stored["files"] = record.files
    stored["counts"] = _by_key(record.counts)
    if record.ids:
        stored["ids"] = _by_key(record.ids)
    return stored


def read_baseline(path: Path) -> Baseline:
    try:
        document = msgspec.json.decode(decoded(read_bytes(path, MAX_BYTES), shown(path)))
        is_ours = isinstance(document, dict) and document.get("format") == FORMAT
        if is_ours and isinstance(document.get("version"), int) and document["version"] > VERSION:
            raise SetupError(f"{shown(path)} has a later format version: upgrade tokenproof to read it")
        problem = violation("baseline", document) if is_ours else f'it lacks "format": "{FORMAT}"'
    except (ValueError, RecursionError) as error:
        problem = str(error)
    if problem:
        raise SetupError(f"{shown(path)} is not a baseline: {problem}")
    models = {ModelId(name): _record(stored, document["version"]) for name, stored in document["models"].items()}
    if len(models) < len(document["models"]):
        raise SetupError(f"{shown(path)} is not a baseline: it names a model twice")
    return Baseline(models, document.get("sweeps", {}), path)


def _record(stored: Json, version: int) -> Record:
    record = Record(stored["counts"], stored.get("ids", {}), stored.get("files", {}))
    if version > 1:
        record.profile, record.text_routes = stored["profile"], stored["text_routes"]
        return record
    # Version 1 knew only the provider's routes, and does not say whether the files or a server gave its counts.
    record.profile = Settings.profile
    counting = [route for route in provider_routes().values() if route.purpose == "counting"]
    record.text_routes = [route.name for route in counting if "text" in route.takes]
    record.mark_what_varies()
    # Counted from the files, it lacks a tool's `strict` in the Messages format. Today's reference keeps that.
    for key in (key_for("tools/strict", route.name) for route in counting if route.is_anthropic):
        if record.files and key in record.counts:
            record.counts[key] = VARIES
    return record
