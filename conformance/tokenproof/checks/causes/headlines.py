"""One sentence on a wrong count: what it is about, and what happened."""

from ...spec import features
from ..checker import Checker
from .cause import Cause, Sighting
from .image_formulas import image_formula


def headline(cause: Cause, checkers: list[Checker], counted: features.Features = frozenset()) -> str:
    """`counted` has the features that other checks found to be counted."""
    if cause.rule == "image.patches" and (formula := image_formula(cause, checkers)):
        return formula
    sentence = _of_one(cause.lead, _subject(cause, counted))
    return sentence[0].upper() + sentence[1:]


def _subject(cause: Cause, counted: features.Features) -> features.Features:
    """What the lead has in common with the other failures of its rule, unless that is counted elsewhere."""
    lead = cause.lead
    if explaining := cause.features & lead.subject:
        return explaining
    plain = [each.subject for each in cause.sightings if each.failure.rule == cause.rule and not each.is_variation]
    own = lead.subject & lead.features
    common = own.intersection(*plain)
    if common <= counted and own - counted:
        return own - counted
    return common or lead.subject


def _of_one(sighting: Sighting, about: features.Features) -> str:
    failure, mismatch = sighting.failure, sighting.failure.mismatch
    assert mismatch
    compared = [failure.exchanges[name] for name in mismatch.compared]
    first, last = compared[0].count or 0, compared[-1].count or 0
    subject = _named(about)
    if len(compared) == 1:
        return f"{subject} counts {last:,}, and should count {mismatch.wanted}"
    if mismatch.wanted and first == last:
        return f"nothing is counted for {subject}: 0 tokens in place of {mismatch.wanted}"
    if mismatch.wanted:
        amount = "too much" if mismatch.excess > 0 else "too little"
        return f"{amount} is counted for {subject}: {last - first:,} tokens in place of {mismatch.wanted}"
    if first == last:
        return f"different texts of one length all count {last:,}, in {subject}"
    routes = [sighting.checker.session.routes[exchange.request.route] for exchange in compared]
    if routes[0].purpose != routes[1].purpose:
        return f"a request counts {first:,}, and {routes[1].path} bills {last:,} for it"
    if routes[0] != routes[1]:
        held = _named(about if len(about) == 1 else _broadest(sighting.features))
        return f"a conversation with {held} counts {first:,} on {routes[0].path}, and {last:,} on {routes[1].path}"
    before, after = (features.features(exchange.request) for exchange in compared)
    if after - before:
        otherwise = f"with {_named(_broadest(before - after))}" if before - after else "without it"
        of_its_rule = frozenset(f for f in after - before if failure.rule in features.RULES_OF_FEATURES.get(f, ()))
        held = _named(of_its_rule or _broadest(after - before))
        return f"a request with {held} counts {last:,}; the same {otherwise} counts {first:,}"
    names = mismatch.compared
    return f'two requests that should count alike count {first:,} ("{names[0]}") and {last:,} ("{names[1]}")'


def _broadest(found: features.Features) -> features.Features:
    """A tool or an image that one request has and another lacks is named as that, not by a detail of it."""
    return found & {features.TOOLS, features.CALL, features.IMAGE} or found


def _named(found: features.Features) -> str:
    """The most telling feature, with its place if it does not name one."""
    first, *others = features.narrowest(found) or ["the request"]
    places = [
        place for place in (features.SYSTEM, features.ASSISTANT, features.RESULT, features.TEXT) if place in others
    ]
    if first == "an empty text" and places == [features.TEXT]:
        return first
    return f"{first} in {places[0]}" if places and " in " not in first and first not in places else first
