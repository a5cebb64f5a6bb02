"""Which probe goes to which route."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from ..errors import SetupError
from ..model.exchange import Request
from ..routes import NotOnRoute, Route
from ..spec.corpus import Probe, corpus
from ..spec.entries import Place
from .own_corpus import OwnCorpus
from .record import key_for

BLOCK = 0x2000


class Question(NamedTuple):
    probe: Probe
    route: Route
    request: Request
    place: Place | None = None
    """Of one of the user's entries."""


Questions = dict[str, Question]
"""By the key that a record keeps the answer under."""


@cache
def built_in_probes() -> list[Probe]:
    return [*corpus("texts"), *corpus("chats"), *map(_characters, range(0, 0x20000, BLOCK))]


def _characters(first: int) -> Probe:
    """A block of Unicode, assigned or not: it shows a change in the handling of any one character."""
    points = (point for point in range(first, first + BLOCK) if not 0xD800 <= point < 0xE000)
    return Probe(f"characters/{first:05X}", " ".join(map(chr, points)))


def questions(
    model: str, routes: Sequence[Route], probes: list[Probe], own: OwnCorpus, recorded: Collection[str] = ()
) -> Questions:
    """A built-in chat goes to each route that takes it. Any other probe goes to one: where it is `recorded`, if it is.

    The user's own come last, as no answer is shown once they have been sent.
    """
    for_texts = sorted(routes, key=lambda route: "text" not in route.takes)
    asked: Questions = {}
    for probe in (*probes, *own.probes.values()):
        is_text, place = isinstance(probe.input, str), own.first_places.get(probe.id)
        goes_to_one = is_text or probe.private
        earlier = [route for route in routes if goes_to_one and key_for(probe.id, route.name) in recorded]
        reasons = []
        for route in (*earlier, *(for_texts if is_text else routes)):
            request = _request(probe, route, model)
            if isinstance(request, str):
                reasons.append(request)
                continue
            asked[key_for(probe.id, route.name)] = Question(probe, route, request, place)
            if goes_to_one:
                break
        else:
            if probe.private:
                raise SetupError(f"{place}: no route takes this request: {'; '.join(dict.fromkeys(reasons))}")
    return asked


def _request(probe: Probe, route: Route, model: str) -> Request | str:
    """Or else why the route does not take it, without any of the probe's text."""
    try:
        return probe.request(route, str(model))
    except NotOnRoute as error:
        if route.format != "responses":
            return str(error)
    except ValueError, LookupError, TypeError, RecursionError:
        pass
    return f"it has no form that {route.path} takes"
