"""What a run saw, as its report."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path

from ..checks import exact
from ..checks.causes import Cause
from ..checks.checker import Checker
from ..checks.session import Session
from ..checks.tokenizer_names import counts_like
from ..model.report import REPORT_VERSION, Colour, Problem, Report, Result, RuleReport, RuleStatus, Verified
from ..spec.api import matches
from ..text import counted, printable
from ..version import __version__
from .excuses import apply_excuses, entry_for, stale_entries
from .known_failures import Entry, KnownFailures
from .problems import SEVERITIES, problem, problem_of_the_run
from .rule_status import NOT_SELECTED, STOPPED, rule_reports

FAILED, INTERRUPTED, NOTHING_CHECKED = 1, 2, 5  # as pytest numbers them


class Ending(Enum):
    WHOLE = "whole"
    STOPPED = "stopped at a failure"
    INTERRUPTED = "interrupted"


@dataclass
class Run:
    session: Session
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    checkers: list[Checker] = field(default_factory=list)
    """Those that have ended."""
    causes: list[Cause] = field(default_factory=list)
    ending: Ending = Ending.WHOLE
    has_other_models: bool = False
    """Whether the target counts models that the run left out."""


def conclude(run: Run, known: KnownFailures) -> Report:
    session, plan, settings = run.session, run.session.plan, run.session.plan.settings
    weighed, used = apply_excuses(known, run.causes)
    for cause, _ in weighed:
        _let_checks_wait(cause)
    by_cause = {cause: problem(session, cause, excuse) for cause, excuse in weighed}
    order = {rule: position for position, rule in enumerate(plan.rules)}
    by_cause = dict(sorted(by_cause.items(), key=lambda pair: (*_urgency(pair[1]), order.get(pair[0].rule, 0))))
    rules = rule_reports(plan, run.checkers, by_cause, NOT_SELECTED if run.ending is Ending.WHOLE else STOPPED)
    problems = [*by_cause.values(), *_unmet_requirements(settings.require, rules)]
    is_sound = run.ending is Ending.WHOLE and not any(cause.lead.failure.fatal for cause in by_cause)
    stale = stale_entries(known, used, plan, run.checkers, run.has_other_models) if is_sound else {}
    if settings.write_known_failures:
        session.note(_write_known_failures(run, known, set(stale), by_cause, is_sound))
    else:
        problems += [
            problem_of_the_run(f"The known failure {e.name} {why}: remove it", e.source) for e, why in stale.items()
        ]
    problems.sort(key=lambda problem: SEVERITIES.index(problem.status))
    verified = exact.verified(session)
    for model in verified:
        model.counts_like = counts_like(session, model.model)
    tally = Counter(rule.status for rule in rules if rule.id in plan.in_profile)
    word, exit_status, colour = _outcome(run, problems, tally, verified)
    positions = {check: position for position, check in enumerate(plan.checks)}
    return Report(
        version=REPORT_VERSION,
        suite_version=__version__,
        seed=settings.seed,
        target=settings.target or "the bundled reference",
        profile=settings.profile,
        level=settings.level,
        models=list(map(str, plan.models)),
        verdict=f"{word}. {_tally(tally)} {what_was_verified(verified)}",
        exit_status=exit_status,
        rules=rules,
        problems=problems,
        results=[
            _result(each) for each in sorted(run.checkers, key=lambda each: positions[each.check]) if each.outcome
        ],
        notes=list(session.notes),
        verified=verified,
        colour=colour,
        started=run.started.isoformat(timespec="seconds"),
        seconds=round((datetime.now(UTC) - run.started).total_seconds(), 1),
    )


def _let_checks_wait(cause: Cause) -> None:
    judged = {sighting.checker for sighting in cause.sightings if sighting.failure.rule == sighting.check.case.rule}
    for sighting in cause.waiting:
        if sighting.checker not in judged:
            sighting.checker.outcome, sighting.checker.reason = "not checked", f"waits on: {cause.headline}"


def _urgency(problem: Problem) -> tuple[int, bool, int]:
    """What blocks or spoils the most checks comes first. A wrong wording or shape blocks none."""
    spoils_checks = not problem.finding.only and problem.finding.rule != "errors.shape"
    return SEVERITIES.index(problem.status), not problem.finding.fatal, -len(problem.checks) if spoils_checks else 0


def _unmet_requirements(required: list[str], rules: list[RuleReport]) -> list[Problem]:
    return [
        problem_of_the_run(f"{rule.id} is required, but {rule.status}: {rule.reason}")
        for rule in rules
        if matches(rule.id, required) and rule.status in ("not checked", "partly checked")
    ]


def _write_known_failures(
    run: Run, known: KnownFailures, stale: set[Entry], problems: dict[Cause, Problem], is_sound: bool
) -> str:
    plan = run.session.plan
    path = Path(plan.settings.write_known_failures)
    if not is_sound:
        return f"{printable(str(path))} was not written, as the run was cut short."
    added = [entry_for(cause, plan) for cause, problem in problems.items() if problem.status == "broken"]
    known.write(path, stale, added)
    return f"Wrote {printable(str(path))}: {counted(len(added), 'known failure')} added, {len(stale)} removed."


def _outcome(
    run: Run, problems: list[Problem], tally: Counter[RuleStatus], verified: list[Verified]
) -> tuple[str, int, Colour]:
    if run.ending is Ending.INTERRUPTED:
        return "INTERRUPTED", INTERRUPTED, "red"
    if any(problem.status == "broken" for problem in problems):
        return "FAILED", FAILED, "red"
    if not problems and not any(checker.outcome == "passed" for checker in run.checkers):
        return "NOTHING WAS CHECKED", NOTHING_CHECKED, "red"
    if tally["known failure"]:
        return "NO NEW FAILURE", 0, "yellow"
    return "NOTHING BROKEN", 0, "green" if any(model.tokenizer or model.template for model in verified) else "yellow"


def _tally(tally: Counter[RuleStatus]) -> str:
    statuses: tuple[RuleStatus, ...] = (*SEVERITIES, "passed", "partly checked", "not checked", "not applicable")
    counts = ", ".join(f"{tally[status]} {status}" for status in statuses if tally[status])
    return f"Of {counted(tally.total(), 'rule')}: {counts}."


def what_was_verified(verified: list[Verified]) -> str:
    means = dict.fromkeys(way for model in verified for way in (model.tokenizer, model.template) if way)
    if not means:
        return "No model's tokenizer or template was verified."
    tokenizers, templates = (
        sum(bool(model.tokenizer) for model in verified),
        sum(bool(model.template) for model in verified),
    )
    models = counted(len(verified), "model")
    return (
        f"Verified by {' and '.join(means)}: the tokenizer of {tokenizers} and the template of {templates} of {models}."
    )


def _result(checker: Checker) -> Result:
    check = checker.check
    assert checker.outcome
    reason = printable(checker.reason)
    return Result(check.id, check.case.id, check.case.rule, check.endpoint, str(check.model), checker.outcome, reason)
