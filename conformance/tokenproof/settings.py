"""Options, the config file and the environment, as one value."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .errors import SetupError
from .text import printable

_FILES = ("known_failures", "baseline", "ca_bundle", "corpus", "reports", "cases")
_ENDPOINT_SUFFIX = re.compile(r"(/v1(/tokenize|/messages/count_tokens|/models)?)?/*$")


@dataclass(frozen=True)
class Settings:
    target: str = ""
    api_key: str = field(default="", repr=False)
    models: list[str] = field(default_factory=list)
    tokenizers: dict[str, str] = field(default_factory=dict)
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
    concurrency: int = 32
    rate: float = 0
    listener: dict[str, str] = field(default_factory=dict)
    balance: dict[str, Any] = field(default_factory=dict, repr=False)
    readings: dict[str, dict[str, str]] = field(default_factory=dict)
    template_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    not_applicable: list[dict[str, str]] = field(default_factory=list)
    workers: int = 1
    """How many processes share the target."""


def load_settings(options: dict[str, Any]) -> Settings:
    values = _read_config(Path(options["config"])) if "config" in options else {}
    if key := os.environ.get("TOKENPROOF_API_KEY"):
        values["api_key"] = key
    tokenizers = values.get("tokenizers", {}) | _sources_by_id(options.get("tokenizers", ()))
    values |= options | {"tokenizers": tokenizers}
    values["api_key"] = values.get("api_key", "").strip()
    values["models"] = list({model.lower(): model for model in values.get("models", ())}.values())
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
    if values.get("examples", 1) < 1:
        raise SetupError("--examples must be at least 1")
    return Settings(**values)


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
    return f"{parts.scheme}://{parts.netloc}{_ENDPOINT_SUFFIX.sub('', parts.path, count=1)}"


def _sources_by_id(pairs: list[str]) -> dict[str, str]:
    sources: dict[str, str] = {}
    for pair in pairs:
        model, _, source = pair.partition("=")
        if not (model and source):
            raise SetupError(f"--tokenizer takes ID=SOURCE, not '{printable(pair)}'")
        if any(model.lower() == other.lower() and source != sources[other] for other in sources):
            raise SetupError(f"--tokenizer gives two sources for {printable(model)}")
        sources[model] = source
    return sources


def _read_config(path: Path) -> dict[str, Any]:
    from .yaml_files import read_yaml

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
    values.pop("version", None)
    for key in values.keys() & {"examples", "seed", "concurrency"}:
        values[key] = int(values[key])  # JSON Schema takes 2.0 for an integer
    for key in values.keys() & _FILES:
        values[key] = beside(values[key]) if isinstance(values[key], str) else list(map(beside, values[key]))
    if values.get("profile", "").lower().endswith((".yaml", ".yml")):
        values["profile"] = beside(values["profile"])
    for model, source in values.get("tokenizers", {}).items():
        values["tokenizers"][model] = beside(source) if os.path.isdir(beside(source)) else source
    return values
