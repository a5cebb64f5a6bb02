"""A cause as the problem that a report shows."""

import math

import yaml

from ..checks.causes import Cause
from ..checks.causes.cause import confined_to
from ..checks.session import Session
from ..checks.template_limits import losses
from ..client.evidence import evidence, hide_secrets
from ..model.report import Finding, Problem, Severity
from ..spec.plan import Plan
from ..text import printable, some

SEVERITIES: tuple[Severity, ...] = ("broken", "known failure", "warning")
MAX_EVIDENCE = 2


def severity(plan: Plan, cause: Cause, excuse: str) -> Severity:
    if cause.lead.failure.fatal:
        return "broken"
    if excuse:
        return "known failure"
    is_must = any(sighting.is_must for sighting in cause.sightings)
    return "broken" if is_must or plan.settings.level == "should" else "warning"


def problem(session: Session, cause: Cause, excuse: str) -> Problem:
    lead, plan = cause.lead, session.plan
    failure, everywhere = lead.failure, [lead, *cause.sightings, *cause.waiting]
    broken = [rule for each in (lead, *cause.sightings) for rule in (each.failure.rule, each.failure.also_breaks)]
    is_about_its_case = failure.rule == lead.check.case.rule and not failure.blocks
    waiting = {each.check for each in cause.waiting if each.checker.outcome == "not checked"}
    return Problem(
        _finding(session, cause),
        severity(plan, cause, excuse),
        source=lead.check.case.source if is_about_its_case else "",
        says=lead.check.case.says.strip() if is_about_its_case else "",
        excuse=printable(excuse),
        checks=list(dict.fromkeys(each.check.id for each in everywhere)),
        models=_models(cause),
        rules=[rule for rule in dict.fromkeys(broken) if rule == failure.rule or rule in plan.in_profile],
        waiting=len(waiting),
    )


def problem_of_the_run(summary: str, source: str = "") -> Problem:
    return Problem(Finding("", printable(summary), fatal=True), "broken", source)


def _models(cause: Cause) -> list[str]:
    """Those that it is known to be about: a check that picks its own model says nothing of the others."""
    named = [each.model for each in cause.sightings + cause.waiting if each.check.model or each.failure.model]
    return list(dict.fromkeys(named))


def _finding(session: Session, cause: Cause) -> Finding:
    failure, target = cause.lead.failure, session.target
    shown = list(failure.exchanges.items())[:MAX_EVIDENCE]
    # That two routes disagree does not say which of them is wrong.
    on_one_route = [each for each in cause.sightings + cause.waiting if not each.compares_routes]
    routes = {each.failure.route or each.place[0] for each in on_one_route or cause.sightings + cause.waiting}
    return Finding(
        rule=failure.rule,
        summary=printable(hide_secrets(target, cause.headline + _scope(session, cause, routes))),
        expected=str(failure.expected),
        actual=failure.actual,
        evidence=[evidence(target, name, exchange) for name, exchange in shown],
        detail="\n".join(filter(None, (failure.detail, _advice(session, cause)))),
        cause=failure.cause,
        level=failure.level,
        also_breaks=failure.also_breaks,
        model=str(failure.model),
        endpoint=min(routes) if len(routes) == 1 else "",
        only=failure.only,
        blocks=failure.blocks or bool(cause.waiting),
        fatal=failure.fatal,
    )


def _scope(session: Session, cause: Cause, routes: set[str]) -> str:
    """Names the route or the models, if it showed on only some of those that were checked."""
    if cause.lead.failure.fatal:
        return ""
    scope, models = [], confined_to(cause.sightings + cause.waiting, session.plan)
    route = session.routes.get(min(routes)) if len(routes) == 1 else None
    if route and route.path not in cause.headline and len(session.plan.profile.routes) > 1:
        scope.append(f"on {route.path}")
    if models and models[0] not in cause.headline:
        scope.append(f"for {some(models, 2)}")
    return f" ({', '.join(scope)})" if scope else ""


def _advice(session: Session, cause: Cause) -> str:
    """For tools, calls or results that are lost or refused altogether, which a model's template may do by design."""
    lost = losses(session)
    if lost.failures.isdisjoint(cause.lead.checker.failures):
        return ""
    # A config holds the key once, so each such finding gives the same whole line.
    entries = [dict(entry) for entry in session.settings.not_applicable]
    for model in session.plan.models:
        for rule in sorted(lost.rules.get(model, ())):
            entries.append({"rule": rule, "model": str(model), "reason": "not in its template"})
    line = yaml.safe_dump(entries, default_flow_style=True, sort_keys=False, width=math.inf).strip()
    advice = "If the model's own template does this, give --tokenizer, or put this line in the config:"
    return f"{advice}\n  not_applicable: {line}"
