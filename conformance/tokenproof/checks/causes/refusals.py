"""Valid requests that got no count: what sets each refusal off."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ...client.evidence import describe
from ...client.sender import GaveUp
from ...model.exchange import Exchange
from ...routes import NotOnRoute
from ...spec import features
from ...spec.api import shared
from ...spec.corpus import Probe, expanded
from ...spec.features import Features
from ..answers import what_it_got
from ..checker import Checker
from ..session import Session
from .cause import Cause, Sighting, grouped, most_affected_rule, plainest

Place = tuple[str, str]


class _Step(NamedTuple):
    """The simplest request that holds some feature, and the rules that it falls under."""

    probe: Probe
    rules: list[str]


@cache
def _steps() -> list[_Step]:
    return [_Step(Probe(name, expanded(step["request"])), step["rules"]) for name, step in shared("steps").items()]


def refusal_causes(session: Session, checkers: list[Checker], refused: list[Sighting], may_ask: bool) -> list[Cause]:
    places = {sighting.place for sighting in refused}
    steps = {place: _take_steps(session, place) if may_ask else [] for place in places}
    counted: dict[Place, set[Features]] = defaultdict(set)
    for checker in checkers if refused else ():
        for each in checker.examples or [checker]:
            for exchange in each.exchanges.values():
                if exchange.count is not None and (place := (exchange.request.route, str(each.model))) in places:
                    counted[place].add(features.features(exchange.request))
    for place, taken in steps.items():
        counted[place] |= {features.features(exchange.request) for _, exchange in taken if exchange.count is not None}
    causes: list[Cause] = []
    for same_status in grouped(refused, lambda sighting: (_refusal(sighting).answer.status, sighting.failure.fatal)):
        causes += _joined(session, _by_trigger(same_status, counted, steps))
    return causes


def _refusal(sighting: Sighting) -> Exchange:
    return next(iter(sighting.failure.exchanges.values()))


def _take_steps(session: Session, place: Place) -> list[tuple[_Step, Exchange]]:
    route, requests = session.routes[place[0]], {}
    for position, step in enumerate(_steps()):
        if isinstance(step.probe.input, str) and "text" not in route.takes:
            continue
        with suppress(NotOnRoute):
            requests[position] = step.probe.request(route, place[1])
    with suppress(GaveUp):
        exchanges = session.target.ask_all(requests.values())
        return [(_steps()[position], exchange) for position, exchange in zip(requests, exchanges, strict=True)]
    return []


def _by_trigger(
    refused: list[Sighting], counted: dict[Place, set[Features]], steps: dict[Place, list[tuple[_Step, Exchange]]]
) -> list[Cause]:
    causes, unexplained = [], []
    while refused:
        first = plainest(refused)
        if trigger := _trigger(first, refused, counted[first.place]):
            causes.append(cause := _cause([each for each in refused if trigger <= each.features], trigger))
            _lead_with_a_step(cause, steps[first.place])
            refused = [each for each in refused if not trigger <= each.features]
        else:
            unexplained += [each for each in refused if each.features == first.features]
            refused = [each for each in refused if each.features != first.features]
    return causes + [_cause(group, frozenset()) for group in grouped(unexplained, _words)]


def _cause(refused: list[Sighting], trigger: Features) -> Cause:
    gravest = [each for each in refused if each.is_must] or refused
    rule = most_affected_rule([each for each in gravest if not each.check.case.procedure] or gravest, trigger)
    return Cause(plainest(each for each in gravest if each.failure.rule == rule), refused, features=trigger)


def _words(sighting: Sighting) -> str:
    """The server's message, without the numbers and the model id that change from request to request."""
    exchange = _refusal(sighting)
    message = sighting.checker.session.routes[exchange.request.route].error_message(exchange.answer)
    return re.sub(r"\d+", "", message.replace(str(exchange.request.model), ""))


def _trigger(first: Sighting, refused: list[Sighting], counted: set[Features]) -> Features:
    """One or two of its features that no counted request has, and as many refused ones as can be."""
    plainest_first = features.narrowest(first.features)[::-1]
    for size in 1, 2:
        candidates = [frozenset(some) for some in combinations(plainest_first, size)]
        if never_counted := [each for each in candidates if not any(each <= other for other in counted)]:
            return max(never_counted, key=lambda trigger: sum(trigger <= other.features for other in refused))
    return frozenset()


def _lead_with_a_step(cause: Cause, steps: list[tuple[_Step, Exchange]]) -> None:
    """If the simplest request with the trigger is refused alike, it is the evidence, and its rule is the one broken."""
    lead = cause.lead
    for step, exchange in steps:
        if exchange.answer.status == _refusal(lead).answer.status and cause.features <= features.features(
            exchange.request
        ):
            met = {each.failure.rule for each in cause.sightings}
            rule = next((rule for rule in step.rules if rule in met), step.rules[0])
            if own := [each for each in cause.sightings if each.failure.rule == rule]:
                cause.lead = plainest(own)
            elif not lead.is_must or rule not in lead.checker.session.plan.in_profile:
                return
            actual = describe(lead.checker.target, exchange.answer)
            shown = replace(cause.lead.failure, rule=rule, actual=actual, exchanges={step.probe.id: exchange})
            cause.lead_with(replace(shown, blocks=not own))
            return


def _joined(session: Session, causes: list[Cause]) -> list[Cause]:
    """One refusal in the same words is one mistake. A crash has no words of its own, so its rule tells."""
    alike: dict[tuple[str, str], list[Cause]] = defaultdict(list)
    for cause in causes:
        alike[_words(cause.lead), cause.rule if _refusal(cause.lead).answer.is_crash else ""].append(cause)
    joined = []
    for group in alike.values():
        first, *others = sorted(group, key=lambda cause: (not cause.lead.is_must, -len(cause.sightings)))
        triggers = [" and ".join(features.narrowest(cause.features)) for cause in (first, *others) if cause.features]
        for other in others:
            first.sightings += other.sightings
        if others and not first.lead.failure.blocks and first.features.isdisjoint(features.RULES_OF_FEATURES):
            first.lead = _cause(first.sightings, frozenset()).lead
        first.headline = _headline(session, first, triggers, is_whole=len(triggers) == len(group))
        first.waiting = [each for each in first.sightings if each.failure.rule != first.rule]
        first.sightings = [each for each in first.sightings if each.failure.rule == first.rule]
        joined.append(first)
    return joined


def _headline(session: Session, cause: Cause, triggers: list[str], is_whole: bool) -> str:
    got = what_it_got(session.target, _refusal(cause.lead))
    if not triggers:
        return f"A valid request with {features.narrowest(cause.lead.features or frozenset({'a body'}))[0]} {got}"
    if is_whole and len(triggers) <= 2:
        return f"Every request with {', or '.join(triggers)} {got}"
    return f"Every request with {triggers[0]}, and some others, {got}"
