"""The options, declared once for pytest and for the subcommands. Each is also a key of the config file."""

from collections.abc import Callable, Iterable
from os.path import expanduser
from typing import Any

from ..errors import SetupError
from ..model.model_id import ModelId
from ..text import printable


def _many(metavar: str, text: str) -> dict[str, Any]:
    return {"action": "append", "metavar": metavar, "help": f"{text}; repeatable"}


OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "target": ("--target", {"metavar": "URL", "help": "base URL of the server (default: the bundled reference)"}),
    "api_key": ("--api-key", {"metavar": "KEY", "help": "the key; or set TOKENPROOF_API_KEY"}),
    "models": ("--model", _many("ID", "a model, in place of the default ones")),
    "tokenizers": ("--tokenizer", _many("ID=SOURCE", "the model's files: a folder, or a hub repo[@revision]")),
    "exact": ("--exact", {"action": "store_true", "help": "take the models' own files from the hub"}),
    "level": (
        "--level",
        {"choices": ["must", "should"], "type": str.lower, "help": "what fails the run (default: must)"},
    ),
    "require": ("--require", _many("GLOB", "these rules fail the run unless fully checked")),
    "rules": ("--rule", _many("GLOB", "check only these rules")),
    "profile": (
        "--profile",
        {"metavar": "NAME", "help": "full (default), anthropic, vllm, sglang, llama-cpp, openai, or a file"},
    ),
    "known_failures": ("--known-failures", {"metavar": "FILE", "help": "failures that do not fail the run"}),
    "write_known_failures": (
        "--write-known-failures",
        {"metavar": "FILE", "help": "write or update that file from this run"},
    ),
    "baseline": ("--baseline", {"metavar": "FILE", "help": "fail on any count that moved since this snapshot"}),
    "corpus": ("--corpus", _many("PATH", "your own texts and requests: a file, a folder or JSON Lines")),
    "paid": ("--paid", {"action": "store_true", "help": "compare counts with billed usage; makes real, paid requests"}),
    "reports": ("--report", _many("FILE", "write a report: .json, .md or .html")),
    "cases": ("--cases", _many("DIR", "also run the case files in this folder")),
    "unavailable_model": (
        "--unavailable-model",
        {"metavar": "ID", "help": "a model known to be down, to check its 503"},
    ),
    "examples": (
        "--examples",
        {"type": int, "metavar": "N", "help": "generated cases for each property (default: 20)"},
    ),
    "seed": ("--seed", {"type": int, "metavar": "N", "help": "seed of the generated cases (default: 0)"}),
    "config": ("--config", {"metavar": "FILE", "help": "a YAML file of settings; options win over it"}),
}


def declare(add: Callable[..., Any], names: Iterable[str] = OPTIONS) -> None:
    for name in names:
        flag, details = OPTIONS[name]
        if details.get("metavar") in ("FILE", "DIR", "PATH", "NAME"):
            details = details | {"type": expanduser}  # a shell leaves the ~ in --report=~/r.html
        add(flag, dest=f"tokenproof_{name}", default=None, **details)


def given(namespace: Any) -> dict[str, Any]:
    values = {name: value for name in OPTIONS if (value := getattr(namespace, f"tokenproof_{name}", None)) is not None}
    for name, value in values.items():
        if name != "api_key" and "" in (value if isinstance(value, list) else [value]):
            raise SetupError(f"{OPTIONS[name][0]} is empty: is a variable unset?")
    if "tokenizers" in values:
        values["tokenizers"] = sources_by_id(values["tokenizers"])
    return values


def sources_by_id(pairs: list[str]) -> dict[ModelId, str]:
    sources: dict[ModelId, str] = {}
    for pair in pairs:
        model, _, source = pair.partition("=")
        if not (model and source):
            raise SetupError(f"--tokenizer takes ID=SOURCE, not '{printable(pair)}'")
        if sources.setdefault(ModelId(model), source) != source:
            raise SetupError(f"--tokenizer gives two sources for {printable(model)}")
    return sources
