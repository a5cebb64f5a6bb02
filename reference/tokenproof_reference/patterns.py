"""Keeps tokenizers 1.0 from misreading a split pattern.

Its fast paths also claim patterns that merely resemble a well-known one: with `\\p{N}{1,2}` in place of
`\\p{N}{1,3}` it still splits digits by three. Wrapped in a group, a pattern goes to the general regex engine.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from .conversation import Json

WELL_KNOWN: dict[str, list[str]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())


def guarded(pre_tokenizer: Json | None) -> Json | None:
    splits = list(_regex_splits(pre_tokenizer or {}))
    usual = all(split.get("behavior") == "Isolated" and not split.get("invert") for split in splits)
    if not (usual and [split["pattern"]["Regex"] for split in splits] in WELL_KNOWN.values()):
        for split in splits:
            split["pattern"]["Regex"] = f"(?:{split['pattern']['Regex']})"
    return pre_tokenizer


def _regex_splits(step: Json) -> Iterator[Json]:
    if isinstance(step.get("pattern", {}).get("Regex"), str):
        yield step
    for inner in step.get("pretokenizers", ()):
        yield from _regex_splits(inner)
