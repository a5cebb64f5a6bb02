"""What a target is asked for exact counts, and what tells the right answers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from ..model.exchange import Exchange, Request
from ..model.model_id import ModelId
from ..routes import NotOnRoute, Route
from ..spec.api import matches
from ..spec.corpus import Probe, about, corpus
from .readings import Choices, Kind, points

FRAMED = "framed"
_FRAME = "Start here: {} and so it ends."
"""With words on both sides, no template trims a text, and none of its tokens joins the template's."""


@dataclass(frozen=True, eq=False, slots=True)
class Question:
    name: str
    """Its probe's id. Empty for a request of some other case."""
    request: Request
    frame: Request | None = None
    """For a text that is sent as a user's turn: the turn without it. Only the difference is judged."""
    wants_ids: bool = False


class Expected(NamedTuple):
    total: int
    ids: list[int] | None = None


Expect = Callable[[Question, Choices], Expected | None]
"""Gives None where the model's files refuse the request under those choices."""


@dataclass(frozen=True, eq=False, slots=True)
class Sample:
    """A question that the target has counted."""

    question: Question
    exchange: Exchange
    count: int
    """Less that of the frame."""

    def fits(self, expected: Expected | None) -> bool:
        if expected is None or expected.total != self.count:
            return False
        return expected.ids is None or self.exchange.ids is None or expected.ids == self.exchange.ids


@dataclass(frozen=True)
class Cause:
    """A known mistake, and the counts of a server that makes it."""

    says: str
    expect: Expect
    also_breaks: str = ""
    name: str = ""
    """Set where `says` holds a figure: the same mistake in words that fit every model."""
    advice: str = ""


class RightCounts(Protocol):
    """One model's right counts: from its files, or as they were recorded."""

    model: ModelId
    by: str
    """Ends the sentence "Verified by …"."""

    def knows(self, question: Question) -> bool:
        """Whether the request has one right count once the choices are known, and that count is at hand."""

    def expect(self, question: Question, choices: Choices) -> Expected | None: ...

    def is_open(self, question: Question, choices: Choices) -> bool:
        """Whether correct servers with these choices may still differ on it."""

    def causes(self, kind: Kind) -> Iterator[Cause]:
        """The likelier first."""

    def origin(self) -> str:
        """Sentences on what the target was compared with."""


def framed_name(probe: Probe) -> str:
    return f"{FRAMED}/{probe.id}"


def framed(text: str) -> str:
    return _FRAME.format(text)


@cache
def exact_probes(kind: Kind) -> list[Probe]:
    """The corpus, after the probes that show a target's choices."""
    own = [point.probe for point in points().values() if isinstance(point.probe.input, str) == (kind == "texts")]
    return own + [probe for probe in corpus(kind) if not matches(probe.id, about()["not_exact"])]


@cache
def framed_probes(only_a_few: bool = False) -> list[Probe]:
    """The texts for a route that takes only chats."""
    wanted = about()["on_every_route"] if only_a_few else ["*"]
    usable = (probe for probe in exact_probes("texts") if not matches(probe.id, about()["not_framed"]))
    return [probe for probe in usable if matches(probe.id, wanted)]


def questions(probes: Iterable[Probe], route: Route, model: str) -> Iterator[Question]:
    """Those that the route can take."""
    frame = None if "text" in route.takes else route.request_for(model, framed(""))
    for probe in probes:
        with suppress(NotOnRoute):
            if frame and isinstance(probe.input, str):
                yield Question(framed_name(probe), route.request_for(model, framed(probe.input)), frame)
            else:
                yield Question(probe.id, probe.request(route, model), wants_ids=bool(route.ids))
