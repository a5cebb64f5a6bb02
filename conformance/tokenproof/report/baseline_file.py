"""Writes a baseline, without losing what another snapshot has written meanwhile."""

from collections.abc import Collection
from pathlib import Path

from filelock import SoftFileLock, Timeout

from ..errors import SetupError, as_setup_error
from ..files import shown, write_atomically
from ..model.model_id import ModelId
from ..regression.baseline import Baseline, read_baseline

LOCK_SECONDS = 60


def baseline_to_replace(path: Path) -> Baseline:
    """Empty if there is no file yet. Any file but a baseline or an empty one is refused."""
    if not path.exists():
        return Baseline()
    if not path.is_file():
        raise SetupError(f"--out must name a file, and {shown(path)} is not one")
    if path.stat().st_size == 0:
        return Baseline()
    with as_setup_error(SetupError, about="--out replaces only a baseline"):
        return read_baseline(path)


def update_baseline(path: Path, recorded: Baseline, dropped: Collection[ModelId]) -> dict[ModelId, int]:
    """Keeps the file's other models. Returns those, each with the number of its counts."""
    real = path.resolve()
    lock = real.with_name(f".{real.name}.lock")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with SoftFileLock(lock, timeout=LOCK_SECONDS):
            current = baseline_to_replace(path)
            kept = [model for model in current.models if model not in recorded.models and model not in dropped]
            merged = Baseline(dict(recorded.models), dict(recorded.sweeps))
            for model in kept:
                merged.add(model, current.models[model], current.sweep(model))
            write_atomically(path, merged.as_text())
    except Timeout:
        raise SetupError(f"another snapshot is writing {shown(path)}; if none is, remove {shown(lock)}") from None
    except OSError as error:
        raise SetupError(f"cannot write {shown(path)}: {error.strerror}") from None
    return {model: len(current.models[model].counts) for model in kept}
