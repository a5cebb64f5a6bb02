"""The mistakes that a tokenizer's own definition suggests: each of its steps and settings, not honoured."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from tokenproof_reference import LoadError, compile_tokenizer, read_config, read_definition

from ..model.exchange import Json
from .causes import Mistake
from .flow import Flow

_REBUILT = (
    "transformers 5's AutoTokenizer does this: it rebuilds the tokenizer from tokenizer_class, not from "
    "tokenizer.json. Load the file itself, with tokenizers.Tokenizer.from_file."
)
_GPT2_SPLIT = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
_MODEL_SETTINGS = ("ignore_merges", "byte_fallback", "fuse_unk")
_STEP_SETTINGS = (
    "add_prefix_space",
    "individual_digits",
    "lowercase",
    "strip_accents",
    "handle_chinese_chars",
    "split",
)


def tokenizer_mistakes(flow: Flow, folder: Path) -> Iterator[Mistake]:
    """Each takes as long as loading the model does."""
    definition, config = msgspec.json.decode(read_definition(folder)), read_config(folder)
    for says, edits in _edits(definition):
        try:
            tokenizer = compile_tokenizer(msgspec.json.encode(definition | edits), config)
        except LoadError, ValueError:  # no server could load it either
            continue
        model = replace(flow.model, vocabulary=replace(flow.model.vocabulary, tokenizer=tokenizer))
        yield Mistake(says, replace(flow, model=model), "count.own-tokenizer", _REBUILT)


def _edits(definition: Json) -> Iterator[tuple[str, Json]]:
    normalisers = _steps(definition.get("normalizer"), "normalizers")
    if normalisers:
        yield "the tokenizer's normaliser is skipped", {"normalizer": None}
    for says, steps in _changed_steps(normalisers, "normaliser"):
        if steps:
            yield says, {"normalizer": {"type": "Sequence", "normalizers": steps}}
    splits = _steps(definition.get("pre_tokenizer"), "pretokenizers")
    for says, steps in _changed_steps(splits, "pre-tokenizer"):
        yield says, {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps} if steps else None}
    if any(step["type"] == "ByteLevel" and not step.get("use_regex", True) for step in splits):
        yield "text is split by GPT-2's pattern, not by the tokenizer's own", {"pre_tokenizer": _GPT2_SPLIT}
    for name in _MODEL_SETTINGS:
        if definition["model"].get(name):
            yield f"the tokenizer's setting {name} is not honoured", {"model": definition["model"] | {name: False}}


def _steps(step: Json | None, inner: str) -> list[Json]:
    if step is None:
        return []
    return [each for item in step[inner] for each in _steps(item, inner)] if inner in step else [step]


def _changed_steps(steps: list[Json], part: str) -> Iterator[tuple[str, list[Json]]]:
    for at, step in enumerate(steps):
        before, after = steps[:at], steps[at + 1 :]
        name = f"step {at + 1} of the {part} ({step['type']})"
        if step["type"] != "ByteLevel":  # without it, the vocabulary matches nothing
            yield f"{name} is skipped", before + after
        elif step.get("use_regex", True):
            yield f"{name} does not split", [*before, step | {"use_regex": False}, *after]
        for setting in _STEP_SETTINGS:
            if step.get(setting) is True:
                yield f"the setting {setting} of {name} is not honoured", [*before, step | {setting: False}, *after]
