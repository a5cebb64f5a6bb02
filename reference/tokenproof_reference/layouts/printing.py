"""How layouts print: JSON as transformers spells it, and prompts of bounded length."""

import json
from collections.abc import Iterable
from typing import Any

MAX_PROMPT = 128 << 20


def to_json(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def joined(pieces: Iterable[str], separator: str = "") -> str:
    """A prompt can outgrow its body without bound: Inkling prints a call's name again for each of its results."""
    pieces = list(pieces)
    if sum(map(len, pieces)) > MAX_PROMPT:
        raise OverflowError(f"the prompt would be longer than {MAX_PROMPT:,} characters")
    return separator.join(pieces)
