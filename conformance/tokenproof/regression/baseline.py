"""The baseline file."""

import base64
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..files import decoded, read_bytes, shown, write_atomically
from ..schemas import violation
from ..spec.api import api
from ..spec.corpus import Probe

FORMAT, VERSION = "tokenproof-baseline", 1
MAX_BYTES = 256 << 20
SWEEP = "vocabulary"
SWEEP_REQUESTS = 64

Count = int | str
"""A string stands for a refusal."""


@dataclass
class Record:
    """What is known of one model on one side."""

    counts: dict[str, Count]
    """By "probe-id endpoint"."""
    files: dict[str, str] = field(default_factory=dict)


@dataclass
class Baseline:
    models: dict[str, Record] = field(default_factory=dict)
    sweeps: dict[str, str] = field(default_factory=dict)
    path: Path = Path()

    def record(self, model: str) -> Record | None:
        return next((record for name, record in self.models.items() if name.lower() == model.lower()), None)

    def sweep(self, model: str) -> list[Probe]:
        ids = dict.fromkeys(key.partition(" ")[0] for key in (self.record(model) or Record({})).counts)
        names = [probe_id.partition("/")[2] for probe_id in ids if probe_id.startswith(f"{SWEEP}/")]
        if len(names) > SWEEP_REQUESTS:  # each may unpack to a thousand times its size
            raise SetupError(f"{shown(self.path)}: the vocabulary sweep has too many texts")
        return [Probe(f"{SWEEP}/{name}", self._unpacked(name)) for name in names]

    def keep_sweep(self, probes: list[Probe]) -> None:
        for probe in probes:
            self.sweeps[probe.id.partition("/")[2]] = base64.b64encode(
                zlib.compress(str(probe.input).encode())
            ).decode()

    def _unpacked(self, name: str) -> str:
        try:
            unpacker = zlib.decompressobj()
            text = unpacker.decompress(base64.b64decode(self.sweeps[name]), api().limits["text"]).decode()
            if unpacker.eof:
                return text
        except (KeyError, ValueError, zlib.error):
            pass
        raise SetupError(f"{shown(self.path)}: a text of the vocabulary sweep is damaged or missing")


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
    models = {name: Record(entry["counts"], entry.get("files", {})) for name, entry in document["models"].items()}
    if len({name.lower() for name in models}) < len(models):
        raise SetupError(f"{shown(path)} is not a baseline: it names a model twice")
    return Baseline(models, document.get("sweeps", {}), path)


def write_baseline(path: Path, baseline: Baseline) -> None:
    """One count a line, in a fixed order, so that a diff shows just what moved."""
    models = {
        name: {**({"files": record.files} if record.files else {}), "counts": dict(sorted(record.counts.items()))}
        for name, record in sorted(baseline.models.items())
    }
    document = {"format": FORMAT, "version": VERSION, "models": models, "sweeps": dict(sorted(baseline.sweeps.items()))}
    write_atomically(path, json.dumps(document, indent=1) + "\n")
