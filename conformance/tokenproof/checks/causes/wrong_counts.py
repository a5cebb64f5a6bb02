"""Wrong counts: which of them one mistake explains."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...spec import features
from ...spec.features import Features
from ...spec.relations import Adds, Varies
from ..checker import Checker
from .cause import Cause, Sighting, grouped, most_affected_rule, plainest
from .exact_counts import exact_causes, joined_with_relations
from .headlines import headline
from .spoilers import spoilers

EXPLAINS = 0.75
"""A feature explains failures if at least this share of the comparisons that vary it fail."""

_AREAS = (features.IMAGE, features.TOOLS, features.CALL, features.RESULT, features.LONG, features.TEXT, features.SYSTEM)
_IN_EVERY_CHAT = frozenset({features.CHAT, features.USER})
_TAKE_THEIR_SUBJECT_FOR_GRANTED = ("count.own-tokenizer", "count.repeatable")


class _Held(NamedTuple):
    """A comparison that would have failed, had its subject not been counted."""

    place: tuple[str, str]
    subject: Features


def wrong_count_causes(checkers: list[Checker], wrong: list[Sighting], inexact: list[Sighting]) -> list[Cause]:
    held = list(_held(checkers, {sighting.place for sighting in wrong}))
    spoiling, wrong = spoilers(wrong)
    for cause in spoiling:
        cause.is_everywhere = True
    on_one_route = [sighting for sighting in wrong if not sighting.compares_routes]
    causes = spoiling + _of_parts(held, on_one_route)
    for cause in causes:
        counted = frozenset().union(*(each.subject for each in held if each.place == cause.lead.place))
        cause.headline = cause.headline or headline(cause, checkers, counted)
    causes = joined_with_relations(exact_causes(inexact), causes)
    left = [each for each in wrong if each.compares_routes and not _join_what_it_holds(each, causes)]
    for group in grouped(left, lambda sighting: "paid" in sighting.check.case.tags):
        for cause in _between_routes(checkers, group):
            cause.headline = headline(cause, checkers)
            causes.append(cause)
    return causes


def _between_routes(checkers: list[Checker], wrong: list[Sighting]) -> list[Cause]:
    """The disagreements that one feature explains, and the others."""
    held = []
    for checker in checkers:
        requests = [exchange.request for exchange in checker.exchanges.values()]
        if checker.outcome == "passed" and checker.case.rule == wrong[0].failure.rule and requests:
            held.append(_Held((requests[-1].route, str(checker.model)), features.features(requests[0])))
    if not held:
        return [_cause(wrong)]
    explaining = _most_explaining(wrong, held)
    causes = []
    for group in grouped(wrong, lambda sighting: explaining in sighting.subject):
        common = features.narrowest(frozenset.intersection(*(each.subject for each in group)))
        rarest = min(common, key=lambda feature: sum(feature in each.subject for each in held), default="")
        causes.append(_cause(group, explaining if explaining in common else rarest))
    return causes


def _of_parts(held: list[_Held], wrong: list[Sighting]) -> list[Cause]:
    """First the feature that explains the most. What none explains is joined by the part of a request it is in."""
    causes, plain = [], [sighting for sighting in wrong if not sighting.is_variation]
    while feature := _most_explaining(plain, held):
        causes.append(_cause([each for each in plain if feature in each.subject], feature))
        plain = [each for each in plain if feature not in each.subject]
    for left in plain, [sighting for sighting in wrong if sighting.is_variation]:
        unexplained = [sighting for sighting in left if not _join(sighting, causes)]
        causes += map(_cause, grouped(unexplained, _area))
    by_rule: dict[tuple[str, bool], Cause] = {}
    for cause in sorted(causes, key=lambda cause: not cause.lead.is_must):
        # Whatever misweighs a PNG image misweighs a GIF image too.
        key = ("image.patches", True) if cause.rule == "image.forms" else (cause.rule, cause.lead.is_must)
        if (first := by_rule.get(key) or by_rule.setdefault((cause.rule, cause.lead.is_must), cause)) is not cause:
            first.absorb(cause)
    for cause in by_rule.values():
        _let_wait(cause)
    return list(by_rule.values())


def _held(checkers: list[Checker], places: set[tuple[str, str]]) -> Iterator[_Held]:
    for checker in checkers:
        place = checker.check.endpoint, str(checker.model)
        if checker.outcome != "passed" or place not in places or not (checker.expanded and checker.exchanges):
            continue
        if "variations" not in checker.case.tags and isinstance(first := checker.expanded.relations[0], Adds | Varies):
            yield _Held(place, features.differing(*(checker.exchanges[name].request for name in first.names[:2])))


def _most_explaining(wrong: list[Sighting], held: list[_Held]) -> str:
    failed: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in wrong:
        for feature in sighting.subject - _IN_EVERY_CHAT:
            failed[feature].append(sighting)
    plainest_first = features.narrowest(frozenset(failed))[::-1]
    for feature in sorted(plainest_first, key=lambda feature: -len(failed[feature])):
        places, failures = {sighting.place for sighting in failed[feature]}, len(failed[feature])
        passed = sum(feature in each.subject and each.place in places for each in held)
        if failures > 1 and failures >= EXPLAINS * (failures + passed):
            return feature
    return ""


def _area(sighting: Sighting) -> str:
    return next((area for area in _AREAS if area in sighting.subject), features.CHAT)


def _join(sighting: Sighting, causes: list[Cause]) -> bool:
    """Adds it to a cause whose feature it varies, or else to one of its own rule or area."""
    fitting = [cause for cause in causes if cause.features & sighting.subject]
    fitting += [cause for cause in causes if cause.rule == sighting.failure.rule]
    fitting += [cause for cause in causes if _area(cause.lead) == _area(sighting)]
    return _add_to_the_first(sighting, fitting)


def _join_what_it_holds(sighting: Sighting, causes: list[Cause]) -> bool:
    """Two routes disagree on any conversation that one of them miscounts."""

    def is_about(cause: Cause) -> Features:
        if cause.lead.failure.mismatch:
            return cause.features | {_area(cause.lead)} if cause.lead.is_must else cause.features
        return _IN_EVERY_CHAT if sighting.model in cause.models else frozenset()

    fitting = [cause for cause in causes if cause.is_everywhere or is_about(cause) & sighting.features]
    return _add_to_the_first(sighting, fitting)


def _add_to_the_first(sighting: Sighting, causes: list[Cause]) -> bool:
    for cause in causes:
        if cause.lead.is_must or not sighting.is_must:  # a should does not stand in for a must
            cause.sightings.append(sighting)
            return True
    return False


def _cause(sightings: list[Sighting], feature: str = "") -> Cause:
    gravest = [each for each in sightings if each.is_must] or sightings
    plain = [each for each in gravest if not each.is_variation] or gravest
    rule = most_affected_rule(gravest, frozenset.intersection(*(each.subject for each in plain)))
    lead = plainest(each for each in gravest if each.failure.rule == rule)
    return Cause(lead, sightings, features=frozenset({feature} - {""}))


def _let_wait(cause: Cause) -> None:
    """That a lost tool result counts the same in any order of its letters says nothing of the tokenizer."""
    for sighting in list(cause.sightings):
        rule = sighting.failure.rule
        is_image_in_a_lost_part = rule.startswith("image.") and cause.features & {features.RESULT, features.PARTS}
        if rule != cause.rule and (rule in _TAKE_THEIR_SUBJECT_FOR_GRANTED or is_image_in_a_lost_part):
            cause.sightings.remove(sighting)
            cause.waiting.append(sighting)
