"""The result of a diff as a page, with a plot of how the changes are distributed."""

from typing import NamedTuple

from ..regression import wording
from ..regression.result import Bin, DiffReport
from .html_report import render_page


class Bar(NamedTuple):
    label: str
    number: int
    length: float
    """In per cent of the longest."""
    direction: str


def as_html(report: DiffReport) -> str:
    return render_page("diff.html", report=report, wording=wording, bars=bars, script="")


def bars(distribution: list[Bin]) -> list[Bar]:
    longest = max(each.number for each in distribution)
    return [Bar(_label(each), each.number, 100 * each.number / longest, _direction(each)) for each in distribution]


def _label(each: Bin) -> str:
    if each.least == each.most:
        return f"{each.least:+,}" if each.least else "0"
    return f"{each.least:+,} to {each.most:+,}"


def _direction(each: Bin) -> str:
    if each.most < 0:
        return "fewer"
    return "more" if each.least > 0 else "same"
