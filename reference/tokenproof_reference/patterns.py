"""Keeps tokenizers 1.0 from misreading a split pattern.

Its fast paths also claim what merely resembles a well-known pre-tokenizer: with `\\p{N}{1,2}` in place of
`\\p{N}{1,3}` it still splits digits by three, and it skips any step after DeepSeek's three. Wrapped in a group,
a pattern goes to the general regex engine.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .conversation import Json
from .errors import LoadError

WELL_KNOWN: dict[str, list[str]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
# With a look-ahead in a pattern, the general engine can repeat something a million times at most.
_SPACES, _SPACES_IN_BLOCKS = r"|\s+(?!\S)", r"|(?:\s{128}(?=\s\s))*\s+(?!\S)"
_WHOLE_RUN = re.compile(r"(?:\(\?:(?P<group>[^()]+)\)|(?P<one>\[[^\[\]]+\]|\\p\{\w+\}|\\?\w))\+\(\?!(?P<next>[^()]+)\)")
# These meant more to Oniguruma, the engine of tokenizers 0.x: POSIX classes, the flag m, and "ss" matching "ß".
_OTHER_DIALECT = re.compile(r"\[:\^?[a-z]+:\]|(?<!\\)\(\?(?:[a-z]*m|i[:)][^)]*(?:s[st]|f[fil]))")


def guarded(pre_tokenizer: Json | None) -> Json | None:
    steps = list(_steps(pre_tokenizer or {}))
    if [_plain_split(step) for step in steps if not _only_maps_bytes(step)] in WELL_KNOWN.values():
        return pre_tokenizer
    for step in steps:
        if regex := _regex(step):
            if regex["syntax"] == "oniguruma" and (odd := _OTHER_DIALECT.search(regex["pattern"])):
                raise LoadError(f"tokenizers 1.x would misread `{odd[0]}` in the split pattern")
            pattern = f"(?:{_fit_for_long_runs(regex['pattern'])})"
            stored = step["pattern"]["Regex"]
            step["pattern"]["Regex"] = pattern if isinstance(stored, str) else {**stored, "pattern": pattern}
    return pre_tokenizer


def _fit_for_long_runs(pattern: str) -> str:
    """A pattern that matches the same, on runs of any length."""
    # Laguna's first split is `X+(?!X)`. `X+` stops only where no X follows, so the look-ahead says nothing.
    if (run := _WHOLE_RUN.fullmatch(pattern)) and run["next"] == (run["group"] or run["one"]):
        return f"(?:{run['next']})+"
    return f"|{pattern}".replace(_SPACES, _SPACES_IN_BLOCKS).removeprefix("|")


def _steps(step: Json) -> Iterator[Json]:
    if step.get("type") != "Sequence":
        yield step
    for inner in step.get("pretokenizers", ()):
        yield from _steps(inner)


def _regex(step: Json) -> Json | None:
    """Files of tokenizers 0.x hold a string, those of 1.x an object."""
    regex = step.get("pattern", {}).get("Regex")
    return {"pattern": regex, "syntax": "oniguruma"} if isinstance(regex, str) else regex


def _plain_split(step: Json) -> str | None:
    regex = _regex(step)
    return regex["pattern"] if regex and step.get("behavior") == "Isolated" and not step.get("invert") else None


def _only_maps_bytes(step: Json) -> bool:
    return step.get("type") == "ByteLevel" and not step.get("use_regex", True)
