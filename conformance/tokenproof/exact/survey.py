"""One endpoint's answers to the probes and the corpus, and the readings that they show."""

from dataclasses import dataclass
from functools import cached_property

from ..http.exchange import Exchange, Request
from ..http.target import Target
from ..spec.api import matches
from ..spec.corpus import Probe, corpus
from .flow import Flow, parsed
from .readings import Point, calibrate, misses, under

KINDS = ("texts", "chats")


def kind_of(request: Request) -> str:
    return "texts" if isinstance(parsed(request), str) else "chats"


@dataclass(frozen=True)
class Survey:
    bare: Flow
    """The model's flow before any reading."""
    points: list[Point]
    probes: dict[str, Exchange]
    """By point."""
    samples: dict[str, dict[str, Exchange]]
    """By kind, then by probe id."""

    @cached_property
    def taken(self) -> dict[str, str]:
        return calibrate(self.bare, self.points, self.probes, self.counted("chats"))

    @cached_property
    def flow(self) -> Flow:
        return under(self.bare, self.points, self.taken)

    def counted(self, kind: str) -> list[Exchange]:
        return [exchange for exchange in self.samples[kind].values() if exchange.count is not None]

    def allows(self, exchange: Exchange) -> bool:
        """Two readings can agree on the probes and on the whole corpus, and part only on this request."""
        seen = [exchange, *self.counted("chats"), *self.counted("texts")]
        others = (
            {point.name: name} for point in self.points for name, own in point.readings.items() if "skips" not in own
        )
        flows = (under(self.bare, self.points, self.taken | other) for other in others)
        return any(not any(misses(flow, each) for each in seen) for flow in flows)


def take_survey(target: Target, endpoint: str, bare: Flow, points: list[Point], left_out: list[str]) -> Survey:
    usual = under(bare, points, {})

    def asked(probes: list[Probe]) -> dict[str, Exchange]:
        requests = {probe.id: probe.request(endpoint, bare.model.id) for probe in probes}
        usable = {name: r for name, r in requests.items() if usual.determines(r) and usual.count(r) is not None}
        return dict(zip(usable, target.ask_all(list(usable.values())), strict=True))

    samples = {kind: asked([probe for probe in corpus(kind) if not matches(probe.id, left_out)]) for kind in KINDS}
    own = [point.probe for point in points if endpoint == "tokenize" or not isinstance(point.probe.input, str)]
    probes = {name: exchange for name, exchange in asked(own).items() if exchange.count is not None}
    for name, exchange in probes.items():
        samples[kind_of(exchange.request)][name] = exchange
    return Survey(bare, points, {name.partition("/")[2]: exchange for name, exchange in probes.items()}, samples)
