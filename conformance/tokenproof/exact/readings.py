"""Finds which reading of each open point a target takes."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from ..errors import SetupError
from ..model.exchange import Exchange
from ..schemas import Json
from ..settings import Settings
from ..spec.api import matches, shared
from ..spec.corpus import Probe, expanded
from ..text import printable
from .flow import Flow


@dataclass(frozen=True)
class Point:
    name: str
    probe: Probe
    readings: dict[str, Json]
    models: str

    @property
    def usual(self) -> str:
        return next(iter(self.readings))


@cache
def points() -> dict[str, Point]:
    def probe(name: str, body: Json) -> Probe:
        return Probe(f"readings/{name}", body.get("text", body))

    return {
        name: Point(name, probe(name, expanded(point["probe"])), point["readings"], point.get("models", "*"))
        for name, point in shared("readings").items()
    }


def open_points(settings: Settings, model: str) -> list[Point]:
    """The model's points. One that the config states has only that reading."""
    stated = {"thinking": "default"} if stated_options(settings, model) else {}
    for glob, readings in settings.readings.items():
        for name, reading in readings.items():
            if name not in points():
                raise SetupError(f"readings: no point is called {printable(name)}; choose from {', '.join(points())}")
            if reading not in points()[name].readings:
                raise SetupError(
                    f"readings: {name} takes {', '.join(points()[name].readings)}, not {printable(reading)}"
                )
        stated |= readings if matches(model, [glob]) else {}
    return [
        replace(point, readings={stated[name]: point.readings[stated[name]]}) if name in stated else point
        for name, point in points().items()
        if name in stated or matches(model, [point.models])
    ]


def stated_options(settings: Settings, model: str) -> Json:
    tables = (options for glob, options in settings.template_options.items() if matches(model, [glob]))
    return {name: value for options in tables for name, value in options.items()}


def under(flow: Flow, open_: list[Point], taken: dict[str, str]) -> Flow:
    reading = flow.reading
    for point in open_:
        reading = reading.extended(point.readings[taken.get(point.name, point.usual)])
    return replace(flow, reading=reading)


def misses(flow: Flow, exchange: Exchange) -> bool:
    return flow.count(exchange.request) not in (None, exchange.count) and flow.determines(exchange.request)


def calibrate(flow: Flow, open_: list[Point], probes: dict[str, Exchange], samples: list[Exchange]) -> dict[str, str]:
    """The reading of each point. Where several give the probe's answer, the samples decide among them."""
    taken = {point.name: point.usual for point in open_}
    for point in open_:
        if (probe := probes.get(point.name)) is None:
            continue
        # Two points may share a probe, which then needs the right reading of both.
        sharing = [other for other in open_ if other.probe.input == point.probe.input]
        if point is not sharing[0]:
            continue
        choices = [
            dict(zip((p.name for p in sharing), names, strict=True))
            for names in product(*(p.readings for p in sharing))
        ]
        flows = ((choice, under(flow, open_, taken | choice)) for choice in choices)
        fitting = ((choice, candidate) for choice, candidate in flows if not misses(candidate, probe))
        if (best := next(fitting, None)) is None:
            continue
        if suspects := [sample for sample in samples if misses(best[1], sample)]:
            # A reading that skips fits anything, so it stays the last resort.
            rivals = [best, *(pair for pair in fitting if "skips" not in point.readings[pair[0][point.name]])]
            best = min(rivals, key=lambda pair: sum(misses(pair[1], s) for s in suspects)) if len(rivals) > 1 else best
        taken |= best[0]
    return taken
