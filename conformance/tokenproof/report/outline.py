"""What the Markdown and HTML reports both say, as plain text."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from ..model.report import Problem, Report, RuleReport, Verified
from ..text import counted


class VerifiedRow(NamedTuple):
    models: list[str]
    tokenizer: str
    template: str
    counts_like: str


def verdict_parts(verdict: str) -> tuple[str, str]:
    """Its first sentence, as a heading, and the rest."""
    heading, _, rest = verdict.partition(". ")
    return heading, rest


def run_facts(report: Report) -> dict[str, str]:
    facts = {
        "Target": report.target,
        "Date": date_of(report),
        "Duration": _duration(report.seconds) if report.seconds else "",
        "Profile": f"{report.profile}, level {report.level}",
        "Suite": f"tokenproof {report.suite_version}, seed {report.seed}",
    }
    return {name: text for name, text in facts.items() if text}


def date_of(report: Report) -> str:
    try:
        return f"{datetime.fromisoformat(report.started).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    except ValueError:
        return report.started


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def verified_rows(report: Report) -> list[VerifiedRow]:
    """Models of which the same is known share a row."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for entry in report.verified or map(Verified, report.models):
        groups.setdefault((entry.tokenizer, entry.template, entry.counts_like), []).append(entry.model)
    return [VerifiedRow(models, *known) for known, models in groups.items()]


def verified_shares(report: Report) -> tuple[str, str]:
    """For the tokenizer and the template, such as "8 of 12 models"."""

    def share(means: Callable[[Verified], str]) -> str:
        number = sum(1 for entry in report.verified if means(entry))
        return f"{number} of {counted(len(report.verified or report.models), 'model')}"

    return share(lambda entry: entry.tokenizer), share(lambda entry: entry.template)


def rules_of(problem: Problem) -> list[str]:
    named = (problem.finding.rule, *problem.rules, problem.finding.also_breaks)
    return list(dict.fromkeys(filter(None, named)))


def waiting_on(problem: Problem) -> str:
    if not problem.waiting:
        return ""
    return f"{counted(problem.waiting, 'check')} {'waits' if problem.waiting == 1 else 'wait'} on this"


def split_rules(report: Report) -> tuple[list[RuleReport], dict[str, list[RuleReport]]]:
    """The rules that the run took up, and by their reason those that it left out."""
    with_results = {result.rule for result in report.results}
    taken_up: list[RuleReport] = []
    left_out: dict[str, list[RuleReport]] = {}
    for rule in report.rules:
        if rule.status == "not checked" and rule.id not in with_results:
            left_out.setdefault(rule.reason, []).append(rule)
        else:
            taken_up.append(rule)
    return taken_up, left_out
