"""The relations between counts that a case can expect."""

from collections.abc import Mapping
from typing import NamedTuple

from ..schemas import Json
from ..spec.trial import Relation


class Mismatch(NamedTuple):
    expected: str
    actual: str
    near: bool = False
    """A `like` that is off by less than half: what was added is counted, and once, but not exactly."""


def mismatch(relation: Relation, counts: Mapping[str, int]) -> Mismatch | None:
    terms, names = relation.terms, relation.names

    def each(listed: list[str]) -> str:
        return ", ".join(f"{name} = {counts[name]:,}" for name in listed)

    match relation.kind:
        case "equal" if len({counts[name] for name in names}) > 1:
            return Mismatch("one count for all", each(names))
        case "varies" if len({counts[name] for name in names}) == 1:
            return Mismatch("counts that are not all the same", each(names))
        case "among" if all(counts[name] != counts[terms["of"]] for name in terms["in"]):
            return Mismatch(f"{terms['of']} counts as {' or '.join(terms['in'])}", each(names))
        case "count" if wanted := _unmet_bound(terms, counts[terms["of"]]):
            return Mismatch(f"{terms['of']} counts {wanted}", each(names))
        case "adds":
            added = counts[terms["to"]] - counts[terms["from"]]
            wanted, near = _unmet_bound(terms, added), False
            if not wanted and "like" in terms:
                (start, end), times = terms["like"], terms.get("times", 1)
                if added != (model := times * (counts[end] - counts[start])):
                    wanted = f"{model:,}, which is {f'{times:,} × ' if times != 1 else ''}({end} − {start})"
                    near = 2 * abs(added - model) < model
            if wanted:
                difference = f"{terms['to']} − {terms['from']}"
                actual = f"{difference} = {added:,}  ({each(list(dict.fromkeys(names)))})"
                return Mismatch(f"{difference} = {wanted}", actual, near)
    return None


def _unmet_bound(terms: Json, value: int) -> str:
    if value != terms.get("exactly", value):
        return f"{terms['exactly']:,}"
    if value < terms.get("at_least", value):
        return f"at least {terms['at_least']:,}"
    return f"at most {terms['at_most']:,}" if value > terms.get("at_most", value) else ""
