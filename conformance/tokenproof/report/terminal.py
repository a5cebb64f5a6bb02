"""The report as lines of text."""

from collections.abc import Iterator
from itertools import groupby

from ..spec.api import rules
from ..text import printable, some
from .model import Finding, Problem, Report
from .verdict import NOT_SELECTED

Line = tuple[str, str]
"""A text and its colour."""

COLOURS = {"passed": "green", "broken": "red"}
IN_FULL_PER_RULE = 2
LISTED_PER_RULE = 12


def finding_lines(finding: Finding, source: str, says: str = "") -> list[str]:
    lines = [f"{finding.rule or 'run'}: {finding.summary}"]
    fields = [("rule", rules()[finding.rule].says if finding.rule else ""), ("case", says.strip()), ("at", source)]
    fields += [("expected", finding.expected), ("actual", finding.actual)]
    lines += [f"  {name:<9} {printable(text)}" for name, text in fields if text]
    for proof in finding.evidence:
        answer = "" if proof.answer == finding.actual else f": {proof.answer}"
        lines += [f"  # {printable(proof.name)}{answer}", f"  {proof.curl}"]
    return lines + [f"  {printable(line)}" for line in finding.detail.split("\n") if line]


def problem_lines(report: Report, verbose: bool) -> Iterator[Line]:
    shown = [problem for problem in report.problems if verbose or problem.status != "known failure"]
    if any(problem.finding.evidence for problem in shown):
        yield "The curl commands take the key from TOKENPROOF_API_KEY.\n", ""
    for _, group in groupby(shown, lambda problem: (problem.status, problem.finding.rule)):
        brief: list[Problem] = []
        for position, problem in enumerate(group):
            if (
                position >= IN_FULL_PER_RULE
                and problem.finding.rule
                and not (verbose or problem.finding.blocks or problem.finding.detail)
            ):
                brief.append(problem)
                continue
            title, *rest = finding_lines(problem.finding, problem.source, problem.says)
            yield f"{problem.status.upper()} {title}", COLOURS.get(problem.status, "yellow")
            yield from ((line, "") for line in rest)
            if problem.checks:
                yield f"  {'seen in':<9} {printable(seen_in(problem))}", ""
            yield "", ""
        if brief:
            yield f"Also under {brief[0].finding.rule} (-v or a report shows each in full):", "yellow"
            for problem in brief[:LISTED_PER_RULE]:
                yield (
                    f"  {printable(problem.checks[0])}: {_in_brief(problem.finding)}",
                    "",
                )
            yield f"  and {len(brief) - LISTED_PER_RULE} more\n" if len(brief) > LISTED_PER_RULE else "", ""


def _in_brief(finding: Finding) -> str:
    return printable(f"expected {finding.expected}; got {finding.actual[:90]}" if finding.expected else finding.summary)


def seen_in(problem: Problem) -> str:
    return some(problem.checks, 1) + (f", on {some(problem.models, 3)}" if len(problem.models) > 1 else "")


def rule_lines(report: Report) -> Iterator[Line]:
    width = max(len(rule.id) for rule in report.rules)
    left_out: dict[str, list[str]] = {}
    for rule in report.rules:
        if rule.status == "not checked" and rule.reason.startswith((NOT_SELECTED, "not in the profile")):
            left_out.setdefault(rule.reason, []).append(rule.id)
        else:
            yield (
                f"{rule.id:<{width}}  {rule.level:<6}  {rule.status:<14}  {rule.reason}".rstrip(),
                COLOURS.get(rule.status, "yellow"),
            )
    for reason, names in left_out.items():
        yield f"not checked, as {printable(reason)}: {some(names, 5)}", "yellow"
    for note in report.notes:
        yield printable(note), ""
    yield "", ""
    yield (
        report.verdict,
        "red" if report.exit_status else "green" if report.verdict.startswith("NOTHING BROKEN") else "yellow",
    )
