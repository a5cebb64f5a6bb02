"""The ids that the reference knows without being told: the twelve, and the demo models."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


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
