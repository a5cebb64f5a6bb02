"""Options, the config file and the environment, as one value."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .errors import SetupError
from .model.model_id import ModelId, distinct
from .routes import provider_routes
from .schemas import violation
from .text import printable
from .yaml_files import read_yaml

_FILES = ("known_failures", "baseline", "ca_bundle", "corpus", "reports", "cases")
_NOT_IN_THE_CONFIG = {"config", "write_known_failures"}


@dataclass(frozen=True)
class Settings:
    target: str = ""
    api_key: str = field(default="", repr=False)
    models: list[ModelId] = field(default_factory=list)
    tokenizers: dict[ModelId, str] = field(default_factory=dict)
    exact: bool = False
    level: str = "must"
    require: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    profile: str = "full"
    known_failures: str = ""
    write_known_failures: str = ""
    baseline: str = ""
    corpus: list[str] = field(default_factory=list)
    paid: bool = False
    reports: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    unavailable_model: str = ""
    examples: int = 20
    seed: int = 0
    config: str = ""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    ca_bundle: str = ""
    timeout: float = 30
    concurrency: int = 64
    rate: float = 0
    listener: dict[str, str] = field(default_factory=dict)
    balance: dict[str, Any] = field(default_factory=dict, repr=False)
    readings: dict[str, dict[str, str]] = field(default_factory=dict)
    template_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    not_applicable: list[dict[str, str]] = field(default_factory=list)


def load_settings(options: dict[str, Any]) -> Settings:
    """From the config file, then the environment, then the options, which have the config's keys."""
    options = {name: _plain(value) for name, value in options.items() if value is not None}
    if problem := violation("config", {name: options[name] for name in options.keys() - _NOT_IN_THE_CONFIG}):
        raise SetupError(str(problem))
    values = _read_config(Path(options["config"])) if "config" in options else {}
    if key := os.environ.get("TOKENPROOF_API_KEY"):
        values["api_key"] = key
    sources = (*values.get("tokenizers", {}).items(), *options.get("tokenizers", {}).items())
    values |= options | {"tokenizers": {ModelId(model): source for model, source in sources}}
    values.pop("version", None)
    values["api_key"] = values.get("api_key", "").strip()
    values["models"] = distinct(values.get("models", ()))
    for name in values.keys() & {"examples", "seed", "concurrency"}:
        values[name] = int(values[name])  # JSON Schema takes 2.0 for an integer
    if "target" in values:
        values["target"] = base_url(values["target"])
    sent = {
        "the API key": values["api_key"],
        **values.get("headers", {}),
        **values.get("balance", {}).get("headers", {}),
    }
    for name, value in sent.items():
        if not (value.isascii() and value.isprintable() and value == value.strip()):
            raise SetupError(f"{name} holds a character that an HTTP header cannot carry")
    return Settings(**values)


def _plain(value: Any) -> Any:
    """A caller in Python may give paths and tuples."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, str | Path) else value


def base_url(url: str) -> str:
    """The URL up to, and without, /v1."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if "@" in url.partition("://")[2].partition("/")[0] or "?" in url or "#" in url:
        raise SetupError("the target URL takes no password or query: use --api-key, or `headers` in the config")
    if not usable or not url.strip().isprintable() or " " in url.strip():
        raise SetupError(f"the target must be a URL such as http://localhost:8000, not '{printable(url)}'")
    path = parts.path.rstrip("/")
    endings = ("/v1", *(route.path for route in provider_routes().values()))
    ending = next((ending for ending in endings if path.endswith(ending)), "")
    return f"{parts.scheme}://{parts.netloc}{path.removesuffix(ending)}"


def _read_config(path: Path) -> dict[str, Any]:
    document = read_yaml(path, "config")

    def with_variables(value: Any, *place: str) -> Any:
        def lookup(match: re.Match[str]) -> str:
            if not os.environ.get(match[1]):
                raise SetupError(f"{document.where(*place)}: the environment variable {match[1]} is not set")
            return os.environ[match[1]]

        if isinstance(value, dict):
            return {key: with_variables(item, *place, key) for key, item in value.items()}
        if isinstance(value, list):
            return [with_variables(item, *place) for item in value]
        return re.sub(r"\$\{(\w+)\}", lookup, value) if isinstance(value, str) else value

    def beside(name: str) -> str:
        return str(path.parent / os.path.expanduser(name))

    values: dict[str, Any] = with_variables(document.value)
    for key in values.keys() & _FILES:
        values[key] = beside(values[key]) if isinstance(values[key], str) else list(map(beside, values[key]))
    if values.get("profile", "").lower().endswith((".yaml", ".yml")):
        values["profile"] = beside(values["profile"])
    for model, source in values.get("tokenizers", {}).items():
        values["tokenizers"][model] = beside(source) if os.path.isdir(beside(source)) else source
    return values
