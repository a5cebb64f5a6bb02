"""Finds the known cause that explains a target's wrong counts."""

from collections.abc import Iterable

from ..model.exchange import Exchange
from .causes import Cause
from .readings import calibrate, under
from .survey import Survey

_ANAGRAMS = {"texts": ("anagrams/in-order", "anagrams/scrambled"), "chats": ("plain/in-order", "plain/scrambled")}


def diagnose(survey: Survey, kind: str, wrong: list[Exchange], candidates: Iterable[Cause]) -> tuple[Cause | None, int]:
    """A cause, and how many of the wrong counts it explains: all, or failing that more than half."""
    best: tuple[Cause | None, int] = None, len(wrong) // 2
    right = [exchange for exchange in survey.counted(kind) if exchange not in wrong]
    for cause in candidates:
        if (explained := _explained(cause, survey, wrong, right)) > best[1]:
            best = cause, explained
        if explained == len(wrong):
            return best
    pair = [exchange for name in _ANAGRAMS[kind] if (exchange := survey.samples[kind].get(name))]
    if len({exchange.count for exchange in pair}) < len({survey.flow.count(exchange.request) for exchange in pair}):
        says = "the count is an estimate: it stays the same when letters are shuffled"
        return Cause(says, survey.bare, "count.own-tokenizer"), len(wrong)
    return best


def _explained(cause: Cause, survey: Survey, wrong: list[Exchange], right: list[Exchange]) -> int:
    """0 if the cause would make a right count wrong."""
    flow = under(cause.flow, survey.points, survey.taken)

    def moves(exchanges: Iterable[Exchange]) -> bool:
        return any(flow.count(exchange.request) != survey.flow.count(exchange.request) for exchange in exchanges)

    def fits(exchange: Exchange) -> bool:
        return flow.count(exchange.request) == exchange.count or not flow.determines(exchange.request)

    if not moves(wrong):
        return 0
    if moves(survey.probes.values()):  # the mistake may have hidden the target's readings
        flow = under(cause.flow, survey.points, calibrate(cause.flow, survey.points, survey.probes, []))
    explained = sum(map(fits, wrong))
    return explained if 2 * explained > len(wrong) and all(map(fits, right)) else 0
