"""Pieces of Markdown in which other people's text stays text, on one line each and of bounded length."""

import re
from collections.abc import Iterable, Sequence

from ..model.report import Colour
from ..text import excerpt

MAX_LINES = 199
LIGHTS: dict[Colour, str] = {"green": "🟢", "yellow": "🟡", "red": "🔴"}
MARKER = "<!-- written by tokenproof -->"


def inline(text: str, limit: int = 500) -> str:
    # GitHub makes links of "scheme://" and "www.", and pictures of ":name:".
    return re.sub(r"([\\`*_\[\]<>|~&!#@$]|:(?! )|(?<=www)\.)", r"\\\1", excerpt(text, limit))


def code(name: str) -> str:
    return f"`{name}`" if re.fullmatch(r"[\w.-]{1,200}", name) else inline(name)


def fenced(lines: Sequence[str]) -> list[str]:
    """The lines must be printable."""
    longest = max((len(run) for line in lines for run in re.findall("`+", line)), default=0)
    fence = "`" * max(3, longest + 1)
    return [f"{fence}text", *lines, fence]


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], limit: int) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return [f"| {' | '.join(heads)} |", "|" + "---|" * len(heads), *at_most(lines, limit, "| {} |")]


def at_most(lines: list[str], limit: int, form: str = "- {}") -> list[str]:
    if len(lines) <= limit:
        return lines
    return [*lines[: limit - 1], form.format(f"and {len(lines) - limit + 1:,} more, in the HTML and JSON reports")]
