"""Wrong counts: which of them one mistake explains."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...model.failure import Symptom
from ...spec import features
from ...spec.features import Features
from ...spec.relations import Adds, Varies
from ..checker import Checker
from .cause import Cause, Sighting, grouped, plainest
from .headlines import headline

EXPLAINS = 0.75
"""A feature explains failures if at least this share of the cases that vary it fail."""
EVERYTHING = "everything"
TOKENIZER, TEMPLATE = "count.own-tokenizer", "count.own-template"

_RULES_OF_FEATURES = {
    EVERYTHING: [TOKENIZER],
    features.TOOLS: ["tools.definitions"],
    features.CALL: ["tools.history"],
    features.RESULT: ["tools.history"],
    features.SYSTEM: ["system.forms", "roles.counted"],
    features.USER: ["roles.counted"],
    features.ASSISTANT: ["roles.counted"],
    features.PARTS: ["roles.counted"],
    features.IMAGE: ["image.patches"],
    features.LONG: ["count.whole"],
}
_AREAS = (features.IMAGE, features.TOOLS, features.CALL, features.RESULT, features.LONG, features.TEXT, features.SYSTEM)


class _Held(NamedTuple):
    """A comparison that would have failed, had its subject not been counted."""

    case: str
    rule: str
    place: tuple[str, str]
    subject: Features


def wrong_count_causes(checkers: list[Checker], wrong: list[Sighting], inexact: list[Sighting]) -> list[Cause]:
    causes = _of_relations(checkers, wrong) if wrong else []
    return _with_exact_counts(causes, inexact)


def _of_relations(checkers: list[Checker], wrong: list[Sighting]) -> list[Cause]:
    held = list(_held(checkers, {sighting.place for sighting in wrong}))
    across_routes = [sighting for sighting in wrong if _compares_routes(sighting)]
    on_one_route = [sighting for sighting in wrong if not _compares_routes(sighting)]
    causes = _by_feature([sighting for sighting in on_one_route if not sighting.is_variation], held)
    left = [sighting for sighting in on_one_route if sighting.is_variation and not _join(sighting, causes)]
    causes += [_cause(group, held) for group in grouped(left, _area)]
    left = [sighting for sighting in across_routes if not _join_what_it_holds(sighting, causes)]
    causes = _merged(causes + [_cause(group, held) for group in grouped(left, lambda each: each.failure.rule[:5])])
    for cause in causes:
        cause.headline = headline(cause, checkers)
    return causes


def _held(checkers: list[Checker], places: set[tuple[str, str]]) -> Iterator[_Held]:
    for checker in checkers:
        place = checker.check.endpoint, str(checker.model)
        if checker.failures or checker.outcome != "passed" or not checker.exchanges or place not in places:
            continue
        for relation in checker.expanded.relations if checker.expanded else ():
            if isinstance(relation, Adds | Varies):
                before, after = (checker.exchanges[name].request for name in relation.names[:2])
                yield _Held(checker.case.id, checker.case.rule, place, features.differing(before, after) | {EVERYTHING})
                break


def _by_feature(wrong: list[Sighting], held: list[_Held]) -> list[Cause]:
    """First the feature that explains the most; what no feature explains is joined by the part of a request it is in."""
    causes = []
    while feature := _most_explaining(wrong, held):
        explained = [each for each in wrong if feature in each.subject or feature == EVERYTHING]
        causes.append(_cause(explained, held, feature))
        wrong = [each for each in wrong if not (feature in each.subject or feature == EVERYTHING)]
    left = [sighting for sighting in wrong if not _join(sighting, causes)]
    return causes + [_cause(group, held) for group in grouped(left, _area)]


def _most_explaining(wrong: list[Sighting], held: list[_Held]) -> str:
    failed: dict[str, set[tuple[str, tuple[str, str]]]] = defaultdict(set)
    for sighting in wrong:
        for feature in (*sighting.subject, EVERYTHING):
            failed[feature].add((sighting.check.case.id, sighting.place))
    plainest_first = [EVERYTHING, *features.narrowest(frozenset(failed) - {EVERYTHING})[::-1]]
    for feature in sorted(filter(failed.get, plainest_first), key=lambda feature: -len(failed[feature])):
        places = {place for _, place in failed[feature]}
        passed = sum(feature in each.subject and each.place in places for each in held)
        if len(failed[feature]) >= EXPLAINS * (len(failed[feature]) + passed) and len(failed[feature]) > 1:
            is_too_broad = feature in (EVERYTHING, features.CHAT) and len({each.failure.rule for each in wrong}) < 5
            if not is_too_broad:
                return feature
    return ""


def _area(sighting: Sighting) -> str:
    return next((area for area in _AREAS if area in sighting.subject), features.CHAT)


def _join(sighting: Sighting, causes: list[Cause]) -> bool:
    """Adds it to a cause whose feature it varies, or else to one of its own rule or area."""
    fitting = [cause for cause in causes if cause.features & {*sighting.subject, EVERYTHING}]
    fitting += [cause for cause in causes if cause.rule == sighting.failure.rule]
    fitting += [cause for cause in causes if _area(cause.lead) == _area(sighting)]
    # A should does not stand in for a must.
    fitting = [cause for cause in fitting if cause.lead.is_must or not sighting.is_must]
    if fitting:
        fitting[0].sightings.append(sighting)
    return bool(fitting)


def _compares_routes(sighting: Sighting) -> bool:
    return len({exchange.request.route for exchange in sighting.failure.exchanges.values()}) > 1


def _join_what_it_holds(sighting: Sighting, causes: list[Cause]) -> bool:
    """Two routes disagree on any conversation that one of them miscounts."""
    for cause in causes:
        if (cause.features or {_area(cause.lead)}) & {*sighting.features, EVERYTHING}:
            if cause.lead.is_must or not sighting.is_must:
                cause.sightings.append(sighting)
                return True
    return False


def _cause(sightings: list[Sighting], held: list[_Held], feature: str = "") -> Cause:
    gravest = [each for each in sightings if each.is_must] or sightings
    cases = Counter(rule for rule, _ in {(each.failure.rule, each.check.case.id) for each in gravest})
    owners = [rule for rule in _RULES_OF_FEATURES.get(feature, ()) if rule in cases]
    rule = owners[0] if owners else max(sorted(cases), key=cases.__getitem__)
    lead = plainest(each for each in gravest if each.failure.rule == rule)
    return Cause(lead, sightings, features=frozenset({feature} - {""}))


def _merged(causes: list[Cause]) -> list[Cause]:
    by_rule: dict[tuple[str, bool], Cause] = {}
    for cause in causes:
        if (first := by_rule.setdefault((cause.rule, cause.lead.is_must), cause)) is not cause:
            first.absorb(cause)
    return list(by_rule.values())


def _with_exact_counts(causes: list[Cause], inexact: list[Sighting]) -> list[Cause]:
    """A wrong tokenizer spoils every other count of its model. A broken relation explains exact counts that hold its subject."""
    wrong_tokenizers = {each.model for each in inexact if each.failure.rule == TOKENIZER and each.is_must}
    own = [each for each in inexact if each.failure.rule != TEMPLATE or each.model not in wrong_tokenizers]
    exact = [
        Cause.of(group) for group in grouped(own, lambda each: (each.failure.rule, each.failure.cause, each.is_must))
    ]
    for sighting in (each for each in inexact if each not in own):
        first = next(cause for cause in exact if cause.rule == TOKENIZER and sighting.model in _models(cause))
        first.waiting.append(sighting)
    for cause in list(exact):
        failure = cause.lead.failure
        for other in causes:
            names_its_rule = failure.cause and other.rule in (failure.rule, failure.also_breaks)
            holds_its_subject = (other.features or {_area(other.lead)}) - {features.CHAT} & {
                *cause.lead.features,
                EVERYTHING,
            }
            if not _models(cause) & _models(other) or not (names_its_rule or holds_its_subject):
                continue
            if cause.lead.is_must and not other.lead.is_must:
                continue
            other.absorb(cause)
            if failure.cause and failure.symptom is Symptom.INEXACT and cause.lead.is_must:
                other.headline = cause.headline
                if other.rule == failure.rule:
                    other.lead = cause.lead
            exact.remove(cause)
            break
    return causes + exact


def _models(cause: Cause) -> set[str]:
    return {sighting.model for sighting in cause.sightings}
