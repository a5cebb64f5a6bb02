"""How layouts print: JSON as transformers spells it, and prompts of bounded length."""

import json
from collections.abc import Iterable
from typing import Any

MAX_PROMPT = 128 << 20
_USUAL_JSON = json.JSONEncoder(ensure_ascii=False)


def to_json(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    if not ensure_ascii and indent is None and separators is None and not sort_keys:
        return _USUAL_JSON.encode(value)
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def joined(pieces: Iterable[str], separator: str = "") -> str:
    """A prompt can outgrow its body without bound: Inkling prints a call's name again for each of its results."""
    pieces = list(pieces)
    if sum(map(len, pieces)) > MAX_PROMPT:
        raise OverflowError(f"the prompt would be longer than {MAX_PROMPT:,} characters")
    return separator.join(pieces)
