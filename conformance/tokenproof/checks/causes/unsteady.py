"""Whether the target gives one request different counts. If it does, no other count proves anything."""

from contextlib import suppress
from dataclasses import replace

from ...client.sender import GaveUp
from ...model.exchange import Exchange
from ...model.failure import Failure, Symptom
from ..session import Session
from .cause import Cause, Sighting, grouped, plainest

RULE = "count.repeatable"
FAILURES_TRIED = 12
REPEATS = 6
MAX_BYTES = 400_000


def unsteady_cause(session: Session, seen: list[Sighting], wrong: list[Sighting], may_ask: bool) -> Cause | None:
    """`seen` are the failures that show it themselves; `wrong` are all other wrong counts."""
    found = _repeated(session, wrong) if may_ask and RULE in session.plan.in_profile else None
    if found and not seen:
        seen = [found]
    if not seen:
        return None
    cause = Cause.of(seen)
    cause.sightings = seen + [each for each in wrong if each.failure.rule == RULE]
    cause.waiting = [each for each in wrong if each.failure.rule != RULE]
    return cause


def _repeated(session: Session, wrong: list[Sighting]) -> Sighting | None:
    """Sends the requests of some failures again, one at a time and each on a new connection, to meet every replica."""
    small = (each for each in wrong if each.failure.exchanges and each.request.size < MAX_BYTES)
    by_rule = grouped(small, lambda sighting: sighting.failure.rule)
    candidates = [
        *map(plainest, by_rule),
        *(group[-1] for group in by_rule),
        *(group[len(group) // 2] for group in by_rule),
    ]
    with suppress(GaveUp):
        for sighting in list(dict.fromkeys(candidates))[:FAILURES_TRIED]:
            for name, first in list(sighting.failure.exchanges.items())[:4]:
                if failure := _differs_when_repeated(session, name, first):
                    return replace(sighting, failure=failure)
    return None


def _differs_when_repeated(session: Session, name: str, first: Exchange) -> Failure | None:
    if first.count is None or first.request.private or session.routes[first.request.route].purpose != "counting":
        return None
    again = replace(first.request, headers=(*first.request.headers, ("connection", "close")))
    pending = session.target.queue_in_order([again] * REPEATS)
    session.target.flush()
    counts = [first.count, *(count for each in pending if (count := each.result().count) is not None)]
    if len(set(counts)) == 1:
        return None
    summary = f"The same request counts {' and '.join(f'{count:,}' for count in list(dict.fromkeys(counts))[:2])}"
    detail = "A cache, state that other requests leave, or replicas that differ would each do this."
    actual = ", then ".join(f"{count:,}" for count in counts)
    return Failure(RULE, summary, "one count every time", actual, {name: first}, detail, Symptom.UNSTEADY, blocks=True)
