"""Makes other people's text safe and short enough to show."""

from collections.abc import Sequence
lazy from difflib import get_close_matches


def printable(text: str) -> str:
    """Escapes what a terminal would act on or hide, line ends included."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def excerpt(text: str, limit: int = 300) -> str:
    if len(text) > limit:
        text = f"{text[: limit * 3 // 4]} … {len(text) - limit:,} more characters … {text[-limit // 4 :]}"
    return printable(text)


def first_difference[T](one: Sequence[T], other: Sequence[T]) -> int:
    """Where two texts, or their token ids, part: at the end of the shorter one if not before."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))


def some(names: Sequence[str], limit: int = 4) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggestion(word: str, choices: Sequence[str]) -> str:
    close = get_close_matches(word.lower(), choices, 1)
    return f" (did you mean {close[0]}?)" if close else ""
