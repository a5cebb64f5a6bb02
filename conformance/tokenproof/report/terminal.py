"""The report as lines of text."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator

from ..errors import SetupError
from ..files import WORK_FOLDER, write_atomically
from ..model.report import Evidence, Problem, Report
from ..text import counted, printable, some
from .rule_status import NOT_SELECTED

Line = tuple[str, str]
"""A text and its colour."""

MAX_COMMAND_CHARACTERS = 600
MAX_IN_FULL = 12
MAX_DETAIL_LINES = 8
_COLOURS = {"passed": "green", "broken": "red"}


def short_command(proof: Evidence) -> str:
    """A long command is saved as a script, if the folder can be written."""
    if len(proof.curl) <= MAX_COMMAND_CHARACTERS:
        return proof.curl
    path = WORK_FOLDER / "requests" / f"{hashlib.sha256(proof.curl.encode()).hexdigest()[:12]}.sh"
    try:
        write_atomically(path, f"{proof.curl}\n")
        write_atomically(WORK_FOLDER / ".gitignore", "*\n")
    except SetupError:
        return "(the command is too long to show; --report=FILE.html has it)"
    return f"sh {path}"


def finding_lines(
    problem: Problem, command: Callable[[Evidence], str] = lambda proof: proof.curl, verbose: bool = True
) -> list[str]:
    """All that stands under a finding's headline."""
    finding = problem.finding
    fields = [("case", problem.says), ("expected", finding.expected), ("actual", finding.actual)]
    fields += [("excused", problem.excuse), ("seen in", seen_in(problem))]
    lines = [f"{name:<9} {printable(text)}" for name, text in fields if text]
    for proof in finding.evidence:
        if proof.curl:
            label = f"  # {printable(proof.name)}" if len(finding.evidence) > 1 else ""
            lines.append(command(proof) + label)
    detail = [printable(line) for line in finding.detail.split("\n") if line]
    if not verbose and len(detail) > MAX_DETAIL_LINES + 1 and not finding.rule.startswith("baseline."):
        detail[MAX_DETAIL_LINES:] = [f"… {len(detail) - MAX_DETAIL_LINES} more lines with -v"]
    return lines + detail


def seen_in(problem: Problem) -> str:
    parts = []
    if problem.checks:
        others = len(problem.checks) - 1 - problem.waiting
        parts.append(problem.checks[0] + (f" and {counted(others, 'other check')}" if others > 0 else ""))
    if problem.source:
        parts.append(f"at {problem.source}")
    if len(problem.rules) > 1:
        parts.append(f"also breaks {some(problem.rules[1:], 3)}")
    return "; ".join(parts)


def title(problem: Problem) -> str:
    waiting = f" ({counted(problem.waiting, 'check')} must wait for this)" if problem.waiting else ""
    return f"{problem.status.upper()} {problem.finding.rule or 'run'}: {problem.finding.summary}{waiting}"


def problem_lines(report: Report, verbose: bool) -> Iterator[Line]:
    shown = [problem for problem in report.problems if verbose or problem.status != "known failure"]
    if any(problem.finding.evidence for problem in shown):
        yield "The commands take the key from TOKENPROOF_API_KEY.", ""
    for number, problem in enumerate(shown, 1):
        in_full = verbose or number <= MAX_IN_FULL
        if in_full:
            yield "", ""
        elif number == MAX_IN_FULL + 1:
            yield "\nIn brief (-v or a report shows these in full):", ""
        yield f"{number}. {title(problem)}", _COLOURS.get(problem.status, "yellow")
        if in_full:
            yield from ((f"   {line}", "") for line in finding_lines(problem, short_command, verbose))


def rule_lines(report: Report, verbose: bool) -> Iterator[Line]:
    """With `verbose`, a line a rule. Otherwise rules share a line where their status and its reason are the same."""
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    width = max(len(rule.id) for rule in report.rules)
    for rule in report.rules:
        if verbose and rule.reason != NOT_SELECTED:
            line = f"{rule.id:<{width}}  {rule.level:<6}  {rule.status:<14}  {rule.reason}"
            yield line.rstrip(), _COLOURS.get(rule.status, "yellow")
        elif rule.status in ("broken", "warning", "known failure", "passed"):
            alike[rule.status, ""].append(rule.id)
        else:
            waits = "waits on a finding" if rule.reason.startswith("waits on") else rule.reason
            alike[rule.status, waits].append(rule.id)
    for (status, reason), names in sorted(alike.items()):
        listed = counted(len(names), "rule") if status == "passed" else some(names, 5 if reason else 50)
        yield f"{status:<15} {listed}" + (f": {reason}" if reason else ""), _COLOURS.get(status, "yellow")


def closing_lines(report: Report) -> Iterator[Line]:
    yield from ((printable(note), "") for note in report.notes)
    alike: dict[str, list[str]] = defaultdict(list)
    for model in report.verified:
        if model.counts_like:
            alike[model.counts_like].append(model.model)
    yield from ((printable(f"{some(models, 3)}: {sentence}"), "") for sentence, models in alike.items())
    yield report.verdict, report.colour
