"""An entry of the catalogue."""

from dataclasses import dataclass, replace

from ..kit import Subject


@dataclass(frozen=True)
class Fault(Subject):
    """`sources()` gives the true files, whatever the server makes of them.

    `needs` holds what a run must have to see the fault: "exact" (the model's files), "paid" (the generation
    endpoints), "balance", "minute" (time for a rate limit to act) or "kimi" (the real files of Kimi-K3).
    `cause` is what a diagnosis of the wrong exact count should name.
    """

    rule: str = ""
    cause: str | None = None


def exact(name, change, cause=None):
    return Fault(name, change, frozenset({"exact"}), cause=cause)


def under(rule, *faults, needs=()):
    return [replace(fault, rule=rule, needs=fault.needs.union(needs)) for fault in faults]
