"""One endpoint's answers to the probes and the corpus, and the readings that they show."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from ..model.exchange import Exchange, Request
from ..client.target import Target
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
        """Readings can agree on the probes and on the whole corpus, and part only on this request, several at once."""
        seen, expected = [*self.counted("chats"), *self.counted("texts")], self.flow.count(exchange.request)

        def flow_with(other: dict[str, str]) -> Flow:
            return under(self.bare, self.points, self.taken | other)

        def fits(flow: Flow, exchanges: list[Exchange]) -> bool:
            return not any(misses(flow, each) for each in exchanges)

        def rivals(point: Point) -> list[str]:
            flows = {name: flow_with({point.name: name}) for name, own in point.readings.items() if "skips" not in own}
            moving = (
                n
                for n, f in flows.items()
                if f.count(exchange.request) != expected or not f.determines(exchange.request)
            )
            return [self.taken[point.name], *(name for name in moving if fits(flows[name], seen))]

        choices = (dict(zip(self.taken, names, strict=True)) for names in product(*map(rivals, self.points)))
        return any(fits(flow_with(choice), [exchange, *seen]) for choice in choices)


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
