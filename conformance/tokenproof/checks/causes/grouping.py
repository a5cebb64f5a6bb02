"""Sorts failures by symptom, finds the causes of each kind, and joins the causes that explain each other."""

from collections import defaultdict
from contextlib import suppress

from ...client.sender import GaveUp
from ...model.failure import Symptom
from ...spec.api import api
from ..checker import Checker
from ..session import Session
from .cause import Cause, Sighting, grouped, plainest, sightings_of
from .refusals import refusal_causes
from .unsteady import unsteady_cause
from .wrong_counts import wrong_count_causes
lazy from ..properties.search import shrunk


def find_causes(session: Session, checkers: list[Checker], may_ask: bool) -> list[Cause]:
    """With `may_ask`, further requests tell causes apart and shrink generated cases."""
    selected = session.plan.selected
    by_symptom: dict[Symptom, list[Sighting]] = defaultdict(list)
    for sighting in sightings_of(checkers):
        failure = sighting.failure
        is_named_cause = failure.symptom is Symptom.INEXACT and failure.also_breaks in selected
        if failure.blocks or failure.rule in selected or is_named_cause:
            by_symptom[failure.symptom].append(sighting)
    if not by_symptom:
        return []
    causes = [_named_cause(group) for group in grouped(by_symptom[Symptom.OTHER], _name)]
    refusals = refusal_causes(session, checkers, by_symptom[Symptom.NOT_COUNTED], may_ask)
    crashes = [crash for crash in by_symptom[Symptom.CRASH] if not _follows(crash, refusals)]
    causes += refusals + [Cause.of(group) for group in grouped(crashes, _name)]
    not_refused = [each for each in by_symptom[Symptom.NOT_REFUSED] if not _follows(each, refusals)]
    causes += map(_missing_refusal, grouped(not_refused, _name))
    off = by_symptom[Symptom.WRONG_COUNT] + by_symptom[Symptom.INEXACT]
    if unsteady := unsteady_cause(session, by_symptom[Symptom.UNSTEADY], off, may_ask):
        causes.append(unsteady)
    else:
        causes += wrong_count_causes(checkers, by_symptom[Symptom.WRONG_COUNT], by_symptom[Symptom.INEXACT])
    for cause in causes:
        if may_ask and any(cause.lead.failure in example.failures for example in cause.lead.checker.examples):
            _shrink(cause)
    return causes


def _name(sighting: Sighting) -> tuple[str, bool]:
    return sighting.failure.cause or sighting.failure.summary, sighting.failure.fatal


def _named_cause(sightings: list[Sighting]) -> Cause:
    cause = Cause.of(sightings)
    if seen_first_hand := [each for each in sightings if not each.failure.blocks and each.is_must]:
        cause = Cause(plainest(seen_first_hand), sightings, headline=plainest(seen_first_hand).failure.summary)
    cause.waiting = [each for each in sightings if each.failure.blocks and each.checker.outcome == "not checked"]
    return cause


def _follows(sighting: Sighting, refusals: list[Cause]) -> bool:
    """Adds it to the refusal whose trigger its request holds, and whose answer it got."""
    status = next(iter(sighting.failure.exchanges.values())).answer.status
    for cause in refusals:
        same_answer = next(iter(cause.lead.failure.exchanges.values())).answer.status == status
        if same_answer and cause.features and cause.features <= sighting.features:
            cause.waiting.append(sighting)
            return True
    return False


def _missing_refusal(sightings: list[Sighting]) -> Cause:
    """A request that is counted breaks the rule that forbids it; one with another error breaks the error's rule."""
    cause, rules_of_errors = Cause.of(sightings), {error.rule for error in api().errors.values()}
    is_counted = any(exchange.answer.succeeded for exchange in cause.lead.failure.exchanges.values())
    fitting = [each for each in sightings if (each.failure.rule in rules_of_errors) != is_counted and each.is_must]
    # A single case of another rule, beside many of the error's own, is only one more example of that error.
    if fitting and (not is_counted or 4 * len(fitting) >= len(sightings)):
        cause.lead = plainest(fitting)
    elif others := [each for each in sightings if each not in fitting]:
        cause.lead = plainest(others)
    cause.headline = cause.lead.failure.summary
    return cause


def _shrink(cause: Cause) -> None:
    with suppress(GaveUp):
        cause.lead_with(shrunk(cause.lead.checker, cause.lead.failure))
