"""Each rule's status, overall and by model."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ..checks.causes import Cause
from ..checks.checker import Checker
from ..model.report import Problem, RuleReport, RuleStatus, Severity
from ..spec.api import BASELINE_RULE, rules
from ..spec.plan import Check, Plan
from ..text import counted, printable, some
from .problems import SEVERITIES

NOT_SELECTED = "not selected"
STOPPED = "the run stopped early"


class _Breach(NamedTuple):
    model: str
    severity: Severity
    headline: str


def rule_reports(
    plan: Plan, checkers: list[Checker], problems: dict[Cause, Problem], why_not_run: str
) -> list[RuleReport]:
    outcomes = {checker.check: checker for checker in checkers}
    checks: dict[str, list[Check]] = defaultdict(list)
    for check in plan.checks:
        # A check that its route cannot take is no part of the run.
        if check not in outcomes or outcomes[check].outcome:
            checks[check.case.rule].append(check)
    breaches = _breaches(plan, problems)
    reports = []
    for name, rule in plan.rules.items():
        if name == BASELINE_RULE and not plan.settings.baseline:
            continue
        own, by_model = checks[name], {}
        status: RuleStatus = "not checked"
        reason = rule.unchecked or f"not in the profile {plan.settings.profile}"
        if name not in rules() and not any(check.case.rule == name for check in plan.checks):
            reason = "its cases are for no model or route of this run"
        elif name in plan.in_profile:
            status, reason = _status([outcomes.get(check) for check in own], breaches[name], why_not_run)
            on_models: dict[str, list[Checker | None]] = defaultdict(list)
            for check in own:
                on_models[str(check.model)].append(outcomes.get(check))
            for model, on_model in on_models.items():
                found = [breach for breach in breaches[name] if breach.model == model]
                by_model[model] = _status(on_model, found, why_not_run)[0]
        reports.append(RuleReport(name, rule.level, rule.says, status, printable(reason), by_model))
    return reports


def _breaches(plan: Plan, problems: dict[Cause, Problem]) -> dict[str, list[_Breach]]:
    breaches: dict[str, list[_Breach]] = defaultdict(list)
    for cause, problem in problems.items():
        for sighting in cause.sightings:
            failure = sighting.failure
            for rule in filter(None, (failure.rule, failure.also_breaks)):
                is_must = plan.rules[rule].level == "must" and not failure.level
                only_warns = problem.status == "broken" and plan.settings.level == "must" and not is_must
                severity = "warning" if only_warns and not failure.fatal else problem.status
                breaches[rule].append(
                    _Breach(str(failure.model or sighting.check.model), severity, problem.finding.summary)
                )
    return breaches


def _status(checkers: list[Checker | None], breaches: list[_Breach], why_not_run: str) -> tuple[RuleStatus, str]:
    for severity in SEVERITIES:
        if headlines := list(dict.fromkeys(breach.headline for breach in breaches if breach.severity == severity)):
            return severity, some(headlines, 1)
    if not checkers:
        return "not applicable", "the profile's routes take none of its cases"
    unjudged = [checker for checker in checkers if not checker or checker.outcome in ("not checked", "failed")]
    if unjudged:
        reasons = Counter(checker.reason if checker else why_not_run for checker in unjudged)
        saw_nothing = len(unjudged) == len(checkers) and not any(checker and checker.is_partial for checker in unjudged)
        # What was left out on purpose is the least news.
        first, *others = sorted(reasons, key=lambda why: (why == NOT_SELECTED, -reasons[why]))
        more = f" (and {counted(len(others), 'other reason')})" if others else ""
        return "not checked" if saw_nothing else "partly checked", first + more
    void = [checker.reason for checker in checkers if checker and checker.outcome == "not applicable"]
    if len(void) == len(checkers):
        return "not applicable", void[0]
    # A template that drops tools passes a check such as "no tools add nothing"; that is no reason for green.
    if 2 * len(void) > len(checkers):
        return "not applicable", f"in {len(void)} of {len(checkers)} checks: {void[0]}"
    return "passed", f"not applicable in {len(void)} of {len(checkers)} checks: {void[0]}" if void else ""
