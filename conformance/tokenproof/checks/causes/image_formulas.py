"""The formula by which the target really weighs images, if one fits every size that was tried."""

from collections.abc import Callable, Iterator
from math import ceil

from ...spec.api import api
from ...spec.relations import Adds
from ..checker import Checker
from .cause import Cause

Size = tuple[int, int]
Formula = Callable[[int, int], int]
MIN_SIZES = 4


def image_formula(cause: Cause, checkers: list[Checker]) -> str:
    weights = dict(_weights(checkers, cause.lead.check.endpoint, {each.model for each in cause.sightings}))
    patch = api().image["patch"]
    if len(weights) < MIN_SIZES:
        return ""

    def fits(formula: Formula) -> bool:
        return all(formula(*size) - formula(patch, patch) == added for size, added in weights.items())

    if fits(_by_sides(lambda side: ceil(side / patch))):
        return ""
    fitting = [says for says, formula in _formulas(patch) if fits(formula)]
    return f"Images {', or '.join(fitting)}" if fitting else ""


def _weights(checkers: list[Checker], route: str, models: set[str]) -> Iterator[tuple[Size, int]]:
    """What a plain image of each size adds, in place of one patch."""
    for checker in checkers:
        if checker.case.family == "images/size" and checker.check.endpoint == route and str(checker.model) in models:
            counts = {
                name: exchange.count for name, exchange in checker.exchanges.items() if exchange.count is not None
            }
            relation = checker.expanded.relations[0] if checker.expanded else None
            if isinstance(relation, Adds) and {relation.before, relation.after} <= counts.keys():
                width, height = checker.case.let["size"]
                yield (width, height), counts[relation.after] - counts[relation.before]


def _by_sides(patches: Callable[[int], int]) -> Formula:
    return lambda width, height: patches(width) * patches(height)


def _of_side(other: int) -> Formula:
    return _by_sides(lambda side: ceil(side / other))


def _formulas(patch: int) -> Iterator[tuple[str, Formula]]:
    yield "weigh the same whatever their size, or nothing at all", lambda width, height: 0
    yield (
        f"weigh one row and column too many when a side is a multiple of {patch}",
        _by_sides(lambda side: side // patch + 1),
    )
    for least, keeping in (0, ""), (1, ", to at least one patch"):
        for verb, rounded in ("down", int), ("to the nearest patch", round):
            sides = _by_sides(lambda side, least=least, rounded=rounded: max(least, rounded(side / patch)))  # type: ignore[misc]
            yield f"have their sides rounded {verb}{keeping}; they must be rounded up", sides
    yield "are weighed by their area; each side must be rounded up first", lambda w, h: ceil(w * h / patch**2)
    yield "weigh their area / 750", lambda width, height: ceil(width * height / 750)
    yield "weigh rows plus columns; it must be rows times columns", lambda w, h: ceil(w / patch) + ceil(h / patch)
    for other in 14, 16, 24, 30, 32, 56:
        yield f"are cut into patches of {other} pixels; it must be {patch}", _of_side(other)
