"""Bytes to JSON values, and JSON values to types."""

import re
from typing import Any

import msgspec

from ..errors import ApiError, wrong_fields

MAX_BODY_BYTES = 32 << 20
MAX_DEPTH = 128
_SMALL_BYTES = 8 << 10
_LONE_SURROGATE = re.compile(rb"\\ud[89ab]..[^\\]", re.IGNORECASE)
_NOT_PLAIN_UTF8 = {
    b"\x1f\x8b": "it is compressed with gzip",
    b"\x28\xb5\x2f\xfd": "it is compressed with zstd",
    b"\xef\xbb\xbf": "it starts with a byte-order mark",
    b"\xff\xfe": "it is UTF-16 or UTF-32",
    b"\xfe\xff": "it is UTF-16",
}


def decode(body: bytes | str) -> Any:
    try:
        value = msgspec.json.decode(body)
        if _has_few_brackets(body) or _within_depth(value):
            return value
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ApiError(400, f"Failed to parse the request body as JSON: {_cause(body, error)}") from None
    except RecursionError:
        pass
    raise ApiError(400, f"Failed to parse the request body as JSON: nested deeper than {MAX_DEPTH} levels")


def _cause(body: bytes | str, error: Exception) -> str:
    if isinstance(body, str):
        return str(error)
    for start, cause in _NOT_PLAIN_UTF8.items():
        if body.startswith(start):
            return f"{cause}; send plain UTF-8"
    # msgspec takes a lone surrogate near the end of the body for a pair that was cut short.
    if "truncated" in str(error) and _LONE_SURROGATE.search(body[-12:]):
        return "a string holds half of a utf-16 surrogate pair"
    return str(error)


def _has_few_brackets(body: bytes | str) -> bool:
    """Too few to nest deeply. In a small body, counting them is quicker than walking the value."""
    if len(body) > _SMALL_BYTES:
        return False
    brackets = body.count("{") + body.count("[") if isinstance(body, str) else body.count(b"{") + body.count(b"[")
    return brackets <= MAX_DEPTH


def _within_depth(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return True
    return False


def typed[T](value: Any, kind: type[T], place: str = "$") -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        problem, _, inner = str(error).partition(" - at `$")
        raise wrong_fields(f"{problem} at {place}{inner.rstrip('`')}") from None
