"""Counts that differ from the exact ones, and the failed relations that are the same mistake."""

from ...spec import features
from .cause import Cause, Sighting, grouped

TOKENIZER, TEMPLATE = "count.own-tokenizer", "count.own-template"


def exact_causes(inexact: list[Sighting]) -> list[Cause]:
    """Failures of one rule are one cause if they name the same mistake, or are about the same model."""
    causes: list[Cause] = []
    for group in sorted(grouped(inexact, lambda each: each.failure), key=lambda group: not group[0].failure.cause):
        new = Cause.of(group)
        if known := next((cause for cause in causes if _is_the_same(cause, new)), None):
            known.absorb(new)
        else:
            causes.append(new)
    wrong_tokenizers = [cause for cause in causes if cause.rule == TOKENIZER and cause.lead.is_must]
    for cause in [cause for cause in causes if cause.rule == TEMPLATE]:
        # A wrong tokenizer spoils the counts of chats too, unless they show a mistake of their own.
        alike = (other for other in wrong_tokenizers if cause.lead.failure.cause in ("", other.lead.failure.cause))
        if spoiling := next((other for other in alike if cause.models <= other.models), None):
            spoiling.waiting += cause.sightings
            causes.remove(cause)
    return causes


def _is_the_same(cause: Cause, new: Cause) -> bool:
    first, other = cause.lead.failure, new.lead.failure
    if first.rule != other.rule or (new.lead.is_must and not cause.lead.is_must):
        return False
    if first.rule == TOKENIZER and cause.models & new.models:
        return True
    if first.cause and other.cause:  # where several causes fit, a failure names them all
        return first.cause.lower() in other.cause.lower() or other.cause.lower() in first.cause.lower()
    return not first.cause or bool(cause.models & new.models)


def joined_with_relations(exact: list[Cause], relations: list[Cause]) -> list[Cause]:
    """Of two causes that are one mistake, the one that says more leads."""
    for cause in list(exact):
        failure = cause.lead.failure
        same = [other for other in relations if cause.models & other.models and _explains(cause, other)]
        same = [other for other in same if other.lead.is_must == cause.lead.is_must]
        if not same:
            if failure.also_breaks and failure.rule == TOKENIZER:
                cause.name_the_rule(failure.also_breaks)
            continue
        rules = failure.also_breaks, failure.rule
        first = next((other for rule in rules for other in same if other.rule == rule), None)
        if first is None and not failure.cause:
            first = same[0]
        if first is None:
            if failure.also_breaks:
                cause.name_the_rule(failure.also_breaks)
            first = cause
        else:
            first.absorb(cause)
            exact.remove(cause)
            if failure.cause:
                first.headline = cause.headline
                first.lead = cause.lead if first.rule == failure.rule else first.lead
        for other in same if failure.cause else ():
            if other is not first:
                first.absorb(other)
                relations.remove(other)
    return relations + exact


def _explains(exact: Cause, relation: Cause) -> bool:
    failure = exact.lead.failure
    if exact.lead.compares_routes and relation.rule == failure.rule:
        return relation.features <= exact.lead.features
    if relation.rule in (failure.rule, failure.also_breaks):
        return True
    if failure.rule == TOKENIZER:  # it moves the counts of texts, and any sum that had to come out even
        is_slight = all(each.failure.mismatch and each.failure.mismatch.is_near for each in relation.sightings)
        return is_slight or (features.TEXT in relation.lead.subject and not failure.cause)
    about = (relation.features or relation.lead.subject) - {features.CHAT, features.USER}
    return bool(about & exact.lead.features) or relation.is_everywhere
