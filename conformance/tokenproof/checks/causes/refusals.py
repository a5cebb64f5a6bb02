"""Valid requests that got no count: what sets each refusal off."""

import re
from collections import Counter, defaultdict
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
    for alike in grouped(refused, _answer):
        found = _by_trigger(alike, counted)
        for cause in found:
            _lead_with_a_step(cause, steps[cause.lead.place])
        # One refusal in the same words is one mistake. A crash has no words of its own, so its rule tells.
        is_crash = _refusal(alike[0]).answer.is_crash
        for rule in dict.fromkeys(cause.rule if is_crash else "" for cause in found):
            causes.append(_joined(session, [cause for cause in found if rule in ("", cause.rule)], counted))
    return _without_repeats(causes)


def _without_repeats(causes: list[Cause]) -> list[Cause]:
    """A validator words one refusal in many ways, so those with one rule, status and trigger are joined."""
    kept: dict[object, Cause] = {}
    for cause in causes:
        trigger = features.narrowest(cause.features)[0] if cause.features else cause
        first = kept.setdefault((cause.rule, cause.lead.is_must, _refusal(cause.lead).answer.status, trigger), cause)
        if first is not cause:
            first.sightings += cause.sightings
            first.waiting += cause.waiting
    return list(kept.values())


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


def _answer(sighting: Sighting) -> tuple[int, str, bool]:
    """Its status and words, without the numbers, places, model id and route, which vary with the request."""
    exchange = _refusal(sighting)
    message = sighting.checker.session.routes[exchange.request.route].error_message(exchange.answer)
    for name in str(exchange.request.model), exchange.request.route:
        message = message.replace(name, "")
    words = re.sub(r"\S*[\d\[]\S*", "", message)
    return exchange.answer.status, words, sighting.failure.fatal


def _by_trigger(refused: list[Sighting], counted: dict[Place, set[Features]]) -> list[Cause]:
    causes, unexplained, left = [], [], refused
    while left:
        first = plainest(left)
        trigger = _trigger(first, left, counted[first.place])
        taken = {each for each in left if (trigger <= each.features if trigger else each.features == first.features)}
        if trigger:
            causes.append(_cause([each for each in left if each in taken], trigger))
        else:
            unexplained += [each for each in left if each in taken]
        left = [each for each in left if each not in taken]
    # Many narrow triggers are a sign that none is the true one.
    if (unexplained or len(causes) > 2) and (likeliest := _likeliest(refused, counted)):
        return [_cause(refused, likeliest)]
    return [*causes, _cause(unexplained, _likeliest(unexplained, counted))] if unexplained else causes


def _likeliest(refused: list[Sighting], counted: dict[Place, set[Features]]) -> Features:
    """Of the features that all of them hold, the one that the fewest counted requests hold too."""
    common = frozenset.intersection(*(each.features for each in refused)) - {features.CHAT, features.USER}
    others = frozenset().union(*(counted[each.place] for each in refused))
    rarest = sorted(features.narrowest(common), key=lambda feature: sum(feature in other for other in others))
    return frozenset(rarest[:1])


def _cause(refused: list[Sighting], trigger: Features) -> Cause:
    gravest = [each for each in refused if each.is_must] or refused
    rule = most_affected_rule([each for each in gravest if not each.check.case.procedure] or gravest, trigger)
    return Cause(plainest(each for each in gravest if each.failure.rule == rule), refused, features=trigger)


def _trigger(first: Sighting, refused: list[Sighting], counted: set[Features]) -> Features:
    """One or two of its features that no counted request has, and as many refused ones as can be."""
    plainest_first = features.narrowest(first.features)[::-1]
    candidates = [frozenset(some) for size in (1, 2) for some in combinations(plainest_first, size)]
    never_counted = [each for each in candidates if not any(each <= other for other in counted)]
    held = Counter(each.features for each in refused)

    def reach(trigger: Features) -> int:
        return sum(number for found, number in held.items() if trigger <= found)

    return max(never_counted, key=reach, default=frozenset())


def _lead_with_a_step(cause: Cause, steps: list[tuple[_Step, Exchange]]) -> None:
    """If the simplest request with the trigger is refused alike, it is the evidence, and its rule is the one broken."""
    lead = cause.lead
    for step, exchange in steps if cause.features else ():
        held = features.features(exchange.request)
        is_simpler = all(part in lead.features for part in (features.CALL, features.IMAGE) if part in held)
        if exchange.answer.status == _refusal(lead).answer.status and cause.features <= held and is_simpler:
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


def _joined(session: Session, causes: list[Cause], counted: dict[Place, set[Features]]) -> Cause:
    first, *others = sorted(causes, key=lambda cause: (not cause.lead.is_must, -len(cause.sightings)))
    got = what_it_got(session.target, _refusal(first.lead))
    certain = [
        " and ".join(features.narrowest(cause.features)[:2])
        for cause in (first, *others)
        if cause.features and not any(cause.features <= other for other in counted[cause.lead.place])
    ]
    if len(certain) == len(causes) <= 2:
        first.headline = f"Every request with {', or '.join(certain)} {got}"
    else:
        held = features.narrowest(first.features)
        first.headline = f"A valid request with {held[0]} {got}" if held else f"A valid request {got}"
        if any(first.features <= other for other in counted[first.lead.place]):
            first.features = frozenset()  # other requests that hold them are counted, so they set nothing off
    everywhere = [sighting for cause in causes for sighting in cause.sightings]
    first.waiting = [each for each in everywhere if each.failure.rule != first.rule]
    first.sightings = [each for each in everywhere if each.failure.rule == first.rule]
    return first
