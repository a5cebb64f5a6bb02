"""Reports side by side: two runs of one server, or several servers."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from ..model.model_id import distinct
from ..model.report import Colour, Report, RuleStatus
from ..text import counted
from . import outline
from .run_changes import Change, Kind, changes_between, judged_by_both, judged_only_by_the_first

NOTHING_COMPARED = 5


class Column(Struct, frozen=True):
    """One report."""

    name: str
    target: str
    profile: str
    date: str
    suite_version: str
    verdict: str
    verified: str


class Row(Struct, frozen=True):
    rule: str
    statement: str
    statuses: list[RuleStatus]
    reasons: list[str]


class Comparison(Struct, frozen=True):
    verdict: str
    colour: Colour | None
    """None for several servers, where nothing passes or fails."""
    exit_status: int
    columns: list[Column]
    rows: list[Row]
    changes: list[Change] = []
    notes: list[str] = []

    def changes_by_kind(self) -> dict[Kind, list[Change]]:
        groups: dict[Kind, list[Change]] = {}
        for change in self.changes:
            groups.setdefault(change.kind, []).append(change)
        return groups


def compare(paths: list[str], reports: list[Report], as_servers: bool = False) -> Comparison:
    columns = [_column(name, report) for name, report in zip(_names(paths), reports, strict=True)]
    rows, unchecked = _rows(reports)
    notes = [f"Left out, as no report checked them: {counted(unchecked, 'rule')}."] if unchecked else []
    if as_servers or len(reports) != 2 or _are_two_servers(*reports):
        differing = sum(1 for row in rows if len(set(row.statuses)) > 1)
        verdict = f"{len(reports)} servers side by side. They differ on {differing} of {counted(len(rows), 'rule')}."
        return Comparison(verdict, None, 0, columns, rows, notes=notes)
    changes = changes_between(*reports)
    verdict, colour, exit_status = _verdict(changes, *reports)
    return Comparison(verdict, colour, exit_status, columns, rows, changes, [*_differences(*reports), *notes])


def _are_two_servers(first: Report, second: Report) -> bool:
    """Another address is not enough: a test server gets a new port in each run."""
    shares_a_model = not set(distinct(first.models)).isdisjoint(distinct(second.models))
    return first.target != second.target and (first.profile != second.profile or not shares_a_model)


def _verdict(changes: list[Change], first: Report, second: Report) -> tuple[str, Colour, int]:
    tally = Counter(change.kind for change in changes)
    findings = ", ".join(f"{number} {kind}" for kind, number in tally.items()) or "none in either run"
    compared, dropped = judged_by_both(first, second), judged_only_by_the_first(first, second)
    rest = f"Findings: {findings}. {counted(compared, 'check')} compared"
    rest += f"; {dropped:,} of the first run not checked again." if dropped else "."
    if tally[Kind.NEWLY_BROKEN]:
        return f"NEWLY BROKEN. {rest}", "red", 1
    if not compared and not tally[Kind.FIXED]:
        return f"NOTHING WAS COMPARED. {rest}", "yellow", NOTHING_COMPARED
    is_clean = second.colour == "green" and not dropped and tally.keys() <= {Kind.FIXED}
    return f"NOTHING NEWLY BROKEN. {rest}", "green" if is_clean else "yellow", 0


def _differences(first: Report, second: Report) -> list[str]:
    """What could explain a change, besides the server."""
    pairs = {
        "profile": (first.profile, second.profile),
        "level": (first.level, second.level),
        "seed": (first.seed, second.seed),
        "version of tokenproof": (first.suite_version, second.suite_version),
    }
    notes = [f"The runs differ in their {name}: {old}, then {new}." for name, (old, new) in pairs.items() if old != new]
    if first.target != second.target:
        notes.append("The targets differ, and are taken as one server, before and after. For two, add --servers.")
    if first.started > second.started > "":
        notes.append("The first report is the later one. Give the earlier one first.")
    return notes


def _names(paths: list[str]) -> list[str]:
    """The shortest that tell the files apart."""
    stems, folders = [Path(path).stem for path in paths], [Path(path).resolve().parent.name for path in paths]
    return next((names for names in (stems, folders) if len(set(names)) == len(paths)), paths)


def _column(name: str, report: Report) -> Column:
    tokenizers, templates = outline.verified_shares(report)
    verified = f"tokenizer for {tokenizers}, template for {templates}" if report.verified else "not recorded"
    verdict = outline.verdict_parts(report.verdict)[0]
    return Column(name, report.target, report.profile, outline.date_of(report), report.suite_version, verdict, verified)


def _rows(reports: list[Report]) -> tuple[list[Row], int]:
    """And how many rules no report checked."""
    by_id = [{rule.id: rule for rule in report.rules} for report in reports]
    statements = {rule.id: rule.statement for report in reports for rule in report.rules}
    rows = []
    for name, statement in statements.items():
        statuses: list[RuleStatus] = [rules[name].status if name in rules else "not checked" for rules in by_id]
        if set(statuses) != {"not checked"}:
            rows.append(
                Row(name, statement, statuses, [rules[name].reason if name in rules else "" for rules in by_id])
            )
    return rows, len(statements) - len(rows)
