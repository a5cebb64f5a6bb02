"""The ids that the reference knows without being told: the hosted models, and the demo models."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from .errors import LoadError


@dataclass(frozen=True)
class Pin:
    repo: str
    revision: str
    verified: str
    layout: str | None = None
    sha256: dict[str, str] = field(default_factory=dict)


_HERE = Path(__file__).parent
PINS = {name: Pin(**entry) for name, entry in tomllib.loads((_HERE / "registry.toml").read_text("utf-8")).items()}
DEMOS = {name: str(_HERE / "demo" / name) for name in ("demo-chatml", "demo-tagged")}


def published(model_id: str) -> str:
    """The registered spelling of an id; any other id as it is."""
    return next((name for name in (*PINS, *DEMOS) if name.lower() == model_id.lower()), model_id)


def similar_ids(name: str, known: Iterable[str]) -> list[str]:
    """The known ids that `name` may stand for: it may be cut short, have an owner in front, or hold a typo."""
    ids = {_bare(model_id): model_id for model_id in known}
    wanted = _bare(name.rpartition("/")[2][:100])
    if containing := [model_id for bare, model_id in ids.items() if len(wanted) > 1 and wanted in bare]:
        return containing
    starts = {bare: bare[: len(wanted)] for bare in ids}
    close = get_close_matches(wanted, starts.values(), n=1, cutoff=0.8) if len(wanted) > 3 else []
    return [ids[bare] for bare in ids if starts[bare] in close]


def no_files_known(name: str, known: Iterable[str]) -> LoadError:
    advice = f"give --tokenizer {name}=SOURCE"
    if similar := similar_ids(name, known):
        advice = f"did you mean {' or '.join(similar)}? Otherwise {advice}"
    return LoadError(f"no files are known for {name}: {advice}")


def _bare(model_id: str) -> str:
    return re.sub(r"[\W_]", "", model_id.lower())
