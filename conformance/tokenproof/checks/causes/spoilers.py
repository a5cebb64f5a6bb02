"""Mistakes that spoil counts of every kind. Each takes all the wrong counts that it would explain."""

from collections import Counter
from collections.abc import Callable

from ...spec import features
from ...spec.relations import Count, Varies
from .cause import Cause, Sighting, plainest

TOKENIZER = "count.own-tokenizer"
MIN_ALIKE = 4
"""So many requests of different sizes do not get one count by chance."""
_PARTS_OF_A_PROMPT = frozenset({features.TOOLS, features.CALL, features.RESULT, features.SYSTEM, features.IMAGE})


def spoilers(wrong: list[Sighting]) -> tuple[list[Cause], list[Sighting]]:
    """The causes, and the failures that they leave."""
    causes = []
    for find in _one_count, _cap, _floor, _estimate, _cache, _added_to_texts, _slightly_off:
        if wrong and (cause := find(wrong)):
            causes.append(cause)
            taken = {*cause.sightings, *cause.waiting}
            wrong = [sighting for sighting in wrong if sighting not in taken]
    return causes, wrong


def _counts(sighting: Sighting) -> list[int | None]:
    return [exchange.count for exchange in sighting.failure.exchanges.values()]


def _sizes_by_count(wrong: list[Sighting]) -> Counter[int]:
    exchanges = (exchange for sighting in wrong for exchange in sighting.failure.exchanges.values())
    return Counter(count for count, _ in {(each.count or 0, each.request.size // 100) for each in exchanges})


def _spoiling(own: list[Sighting], rule: str, headline: str = "", shown: list[Sighting] | None = None) -> Cause:
    lead = plainest(shown or [each for each in own if each.failure.rule == rule] or own)
    cause = Cause(lead, own, headline=headline)
    if cause.rule != rule:
        cause.name_the_rule(rule)
    return cause


def _at_the_places_of(found: list[Sighting], wrong: list[Sighting], test: Callable[[Sighting], bool]) -> list[Sighting]:
    """Cases that no model bears on run on only some, so the routes and the models are taken apart."""
    routes, models = ({sighting.place[side] for sighting in found} for side in (0, 1))
    return [
        each
        for each in wrong
        if each.model in models
        and test(each)
        and any(e.request.route in routes for e in each.failure.exchanges.values())
    ]


def _expects(sighting: Sighting, kind: type) -> bool:
    expanded = sighting.checker.expanded
    return expanded is not None and isinstance(expanded.relations[0], kind)


def _one_count(wrong: list[Sighting]) -> Cause | None:
    sizes = _sizes_by_count(wrong)
    varies_a_plain_turn = any(
        each.subject == {features.CHAT, features.USER} or features.TEXT in each.subject for each in wrong
    )
    if len(sizes) > 1 or sizes.total() < 2 * MIN_ALIKE or not varies_a_plain_turn or min(sizes) >= 256:
        return None
    return _spoiling(wrong, TOKENIZER, f"Every request counts {min(sizes):,}")


def _cap(wrong: list[Sighting]) -> Cause | None:
    short = [each for each in wrong if each.failure.mismatch and each.failure.mismatch.excess < 0]
    long = [each for each in short if each.failure.rule == "count.whole" and features.LONG in each.features]
    caps = [(count, sizes) for count, sizes in _sizes_by_count(short).most_common() if count >= 256]
    for cap, sizes in caps[:3]:
        if sizes >= MIN_ALIKE and (
            capped := [each for each in long if max(filter(None, _counts(each)), default=0) == cap]
        ):
            own = [each for each in wrong if cap in _counts(each)]
            return _spoiling(own, "count.whole", f"Counts stop at {cap:,}, however long the input", capped)
    return None


def _floor(wrong: list[Sighting]) -> Cause | None:
    texts = [each for each in wrong if features.TEXT in each.features]
    fixed = [
        each for each in texts if _expects(each, Count) and each.failure.mismatch and each.failure.mismatch.excess > 0
    ]
    floors = {each.failure.exchanges[name].count for each in fixed for name in each.failure.exchanges}
    if len(fixed) < 2 or len(floors) > 1 or not (floor := floors.pop()) or _sizes_by_count(texts)[floor] < MIN_ALIKE:
        return None
    own = [each for each in wrong if floor in _counts(each)]
    return _spoiling(own, "text.empty", f"No text counts less than {floor:,}: it is padded")


def _estimate(wrong: list[Sighting]) -> Cause | None:
    """The same letters in another order count the same, even in a short and plain request."""
    shuffled = [
        each
        for each in wrong
        if each.failure.rule == TOKENIZER and _expects(each, Varies) and not each.subject & _PARTS_OF_A_PROMPT
    ]
    short = [each for each in shuffled if features.LONG not in each.features]
    if not short:
        return None
    cause = _spoiling(_at_the_places_of(short, wrong, lambda _: True), TOKENIZER, shown=short)
    if all(features.TEXT in each.features for each in short):
        cause.sightings = [
            each for each in cause.sightings if features.TEXT in each.features or each.failure.rule == TOKENIZER
        ]
    cause.headline = f"The count is an estimate: three orders of the same letters all count {_counts(cause.lead)[0]:,}"
    return cause


def _cache(wrong: list[Sighting]) -> Cause | None:
    """A plain request got the count of an earlier one."""
    stale = [
        each
        for each in wrong
        if each.failure.rule == "count.repeatable" and not each.is_variation and not each.subject & _PARTS_OF_A_PROMPT
    ]
    stale = [each for each in stale if each.failure.mismatch and not each.failure.mismatch.wanted]
    if not stale:
        return None
    only_texts = all(features.TEXT in each.features for each in stale)
    own = _at_the_places_of(stale, wrong, lambda each: not only_texts or features.TEXT in each.features)
    cause = _spoiling(own, "count.repeatable", shown=stale)
    if _expects(cause.lead, Varies):
        cause.headline = "Long texts that differ only in the middle get one count: a cache or a cut would each do this"
    return cause


def _added_to_texts(wrong: list[Sighting]) -> Cause | None:
    """If one letter is not one token, no count of a text can be right."""
    letters = [each for each in wrong if each.failure.rule == "text.as-sent" and _expects(each, Count)]
    letters = [each for each in letters if each.failure.mismatch and each.failure.mismatch.excess > 0]
    if not letters:
        return None

    def holds_a_text(sighting: Sighting) -> bool:
        return any(features.TEXT in features.features(each.request) for each in sighting.failure.exchanges.values())

    cause = _spoiling(_at_the_places_of(letters, wrong, holds_a_text), "text.as-sent", shown=letters)
    cause.headline = f"Something is added to every text: one letter counts {_counts(cause.lead)[0]:,}"
    return cause


def _slightly_off(wrong: list[Sighting]) -> Cause | None:
    """Plain words add a little more or less than they do elsewhere."""

    def is_slight(sighting: Sighting) -> bool:
        mismatch, highest = sighting.failure.mismatch, max(filter(None, _counts(sighting)), default=0)
        return (
            mismatch is not None and bool(mismatch.wanted) and (mismatch.is_near or 10 * abs(mismatch.excess) < highest)
        )

    near = [each for each in wrong if each.failure.mismatch and each.failure.mismatch.is_near]
    plain = [each for each in near if not each.subject & _PARTS_OF_A_PROMPT and not each.is_variation]
    if len({each.failure.rule for each in plain}) < 2:
        return None
    cause = _spoiling(_at_the_places_of(plain, wrong, is_slight), TOKENIZER, shown=plain)
    cause.headline = "The same words add different amounts in different places: counts are scaled, or made in pieces"
    return cause
