"""A comparison of reports for the terminal, and as a file."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from ..files import write_atomically
from ..text import excerpt, printable, some
from ..version import __version__
from . import outline
from .comparison import Column, Comparison
from .files import format_of
from .html_report import render_page
from .markdown import LIGHTS, MARKER, at_most, code, inline, table
from .run_changes import Change, Kind

LISTED_OF_A_KIND = 12
MAX_TABLE_ROWS = 60
_COLOURS = {Kind.NEWLY_BROKEN: "red", Kind.FIXED: "green"}


def comparison_lines(comparison: Comparison, verbose: bool = False) -> Iterator[tuple[str, str]]:
    """Each line with its colour."""
    for column in comparison.columns:
        yield printable(f"{column.name}: {_about(column)}"), ""
        yield printable(f"  {column.verdict}; verified: {column.verified}"), ""
    yield from ((line, "") for line in _table_lines(comparison, verbose))
    for kind, changes in comparison.changes_by_kind().items():
        yield "", ""
        yield f"{kind.capitalize()} ({len(changes)}):", _COLOURS.get(kind, "yellow")
        listed = changes if verbose else changes[:LISTED_OF_A_KIND]
        for change in listed:
            rule = change.problem.finding.rule or "run"
            yield f"  {printable(rule)}: {_described(change)}", ""
        if len(listed) < len(changes):
            yield f"  and {len(changes) - len(listed)} more, which -v lists", ""
    yield "", ""
    yield from ((printable(note), "") for note in comparison.notes)
    yield comparison.verdict, comparison.colour or ""


def _about(column: Column) -> str:
    facts = (column.target, f"profile {column.profile}", column.date, f"tokenproof {column.suite_version}")
    return ", ".join(filter(None, facts))


def _described(change: Change) -> str:
    problem = change.problem
    status = "" if problem.status == "broken" else problem.status
    asides = "; ".join(filter(None, (status, change.extent or some(problem.checks, 1))))
    summary = excerpt(problem.finding.summary, 200)
    return f"{summary} - {excerpt(asides, 200)}" if asides else summary


def _table_lines(comparison: Comparison, verbose: bool) -> list[str]:
    """For two runs of one server, only the rules that moved."""
    shows_all = verbose or comparison.colour is None
    rows = [[row.rule, *row.statuses] for row in comparison.rows if shows_all or len(set(row.statuses)) > 1]
    if not rows:
        return []
    cells = [list(map(printable, row)) for row in (["rule", *(column.name for column in comparison.columns)], *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["", *("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)]


def _as_markdown(comparison: Comparison) -> str:
    heading, rest = outline.verdict_parts(comparison.verdict)
    light = f"{LIGHTS[comparison.colour]} " if comparison.colour else ""
    lines = [f"## tokenproof compare: {heading}", MARKER, "", f"{light}{rest}", ""]
    about = ([column.name, _about(column), column.verdict, column.verified] for column in comparison.columns)
    lines += table(["Report", "Run", "Verdict", "Verified"], (list(map(inline, row)) for row in about), 12)
    for kind, changes in comparison.changes_by_kind().items():
        listed = [f"- {code(each.problem.finding.rule or 'run')}: {inline(_described(each))}" for each in changes]
        lines += ["", f"### {kind.capitalize()} ({len(changes)})", "", *at_most(listed, LISTED_OF_A_KIND)]
    rows = (
        [code(row.rule), *(f"**{status}**" if status == "broken" else status for status in row.statuses)]
        for row in comparison.rows
    )
    heads = ["Rule", *(inline(column.name) for column in comparison.columns)]
    lines += ["", "### Rules", "", *table(heads, rows, MAX_TABLE_ROWS), ""]
    return "\n".join([*lines, *(f"- {inline(note)}" for note in comparison.notes)]).rstrip() + "\n"


def _as_html(comparison: Comparison) -> str:
    return render_page("comparison.html", comparison=comparison)


def _as_json(comparison: Comparison) -> str:
    header = {"format": "tokenproof-compare", "version": 1, "suite_version": __version__}
    return msgspec.json.format(msgspec.json.encode(header | msgspec.to_builtins(comparison))).decode() + "\n"


def write_comparison(path: str, comparison: Comparison) -> None:
    writers = {"json": _as_json, "markdown": _as_markdown, "html": _as_html}
    write_atomically(Path(path), writers[format_of(path)](comparison))
