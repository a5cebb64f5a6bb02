"""The relations between counts that a case can expect."""

from collections.abc import Mapping
from typing import NamedTuple

from ..schemas import Json
from ..spec.trial import Relation
from ..text import some


class Mismatch(NamedTuple):
    summary: str
    expected: str
    actual: str
    near: bool = False
    """A `like` that is off by less than half: what was added is counted, and once, but not exactly."""


def mismatch(relation: Relation, counts: Mapping[str, int]) -> Mismatch | None:
    terms, names = relation.terms, relation.names
    match relation.kind:
        case "equal" if odd := [name for name in names if counts[name] != counts[names[0]]]:
            return Mismatch(f"{some(odd, 3)} must count as {names[0]} does", "one count for all", _each(names, counts))
        case "varies" if len({counts[name] for name in names}) == 1:
            summary = "different texts get one count, as from an estimate or a cache"
            return Mismatch(summary, "counts that are not all the same", _each(names, counts))
        case "among" if all(counts[name] != counts[terms["of"]] for name in terms["in"]):
            summary = f"{terms['of']} must count as {' or '.join(terms['in'])} does"
            return Mismatch(summary, "one of those counts", _each(names, counts))
        case "count" if wanted := _unmet_bound(terms, counts[terms["of"]]):
            return Mismatch("the count is wrong", f"{terms['of']} counts {wanted}", _each(names, counts))
        case "adds":
            return _wrong_addition(relation, counts)
    return None


def _wrong_addition(relation: Relation, counts: Mapping[str, int]) -> Mismatch | None:
    terms = relation.terms
    added, difference = counts[terms["to"]] - counts[terms["from"]], f"{terms['to']} − {terms['from']}"
    wanted, near = _unmet_bound(terms, added), False
    due = terms.get("exactly", terms.get("at_most", terms.get("at_least", 0)))
    too_much = added > due and ("exactly" in terms or "at_most" in terms)
    if not wanted and "like" in terms:
        (start, end), times = terms["like"], terms.get("times", 1)
        if added != (due := times * (counts[end] - counts[start])):
            wanted = f"{due:,}, which is {f'{times:,} × ' if times != 1 else ''}({end} − {start})"
            near, too_much = 2 * abs(added - due) < due, added > due
    if not wanted:
        return None
    verdict = "counts too much" if too_much else "counts too little" if added else "is not counted"
    actual = f"{difference} = {added:,}  ({_each(relation.names, counts)})"
    return Mismatch(f"what the case adds {verdict}", f"{difference} = {wanted}", actual, near)


def _each(names: list[str], counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {counts[name]:,}" for name in dict.fromkeys(names))


def _unmet_bound(terms: Json, value: int) -> str:
    if value != terms.get("exactly", value):
        return f"{terms['exactly']:,}"
    if value < terms.get("at_least", value):
        return f"at least {terms['at_least']:,}"
    return f"at most {terms['at_most']:,}" if value > terms.get("at_most", value) else ""
