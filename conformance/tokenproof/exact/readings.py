"""Finds which reading of each open point a target takes."""

from dataclasses import dataclass, replace
from functools import cache

from ..errors import SetupError
from ..http.exchange import Exchange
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
    return flow.determines(exchange.request) and flow.count(exchange.request) not in (None, exchange.count)


def calibrate(flow: Flow, open_: list[Point], probes: dict[str, Exchange], samples: list[Exchange]) -> dict[str, str]:
    """The reading of each point. Where several give the probe's answer, the samples decide among them."""
    taken = {point.name: point.usual for point in open_}
    for position, point in enumerate(open_):
        if point.name not in probes:
            if point.name == "last-assistant" and "other" in point.readings:  # the target refused the probe
                taken[point.name] = "other"
            continue
        # Two points may share a probe, which then needs the right reading of both.
        partner = next((other for other in open_[position + 1 :] if other.probe.input == point.probe.input), None)
        options = [
            {point.name: name, **({partner.name: second} if partner else {})}
            for name in point.readings
            for second in (partner.readings if partner else [""])
        ]
        flows = [(option, under(flow, open_, taken | option)) for option in options]
        fitting = [(option, f) for option, f in flows if not misses(f, probes[point.name])]
        # A reading that skips fits anything, so it is the last resort.
        fitting = [pair for pair in fitting if "skips" not in point.readings[pair[0][point.name]]] or fitting
        if len(fitting) > 1 and any(misses(fitting[0][1], sample) for sample in samples):
            fitting.sort(key=lambda pair: sum(misses(pair[1], sample) for sample in samples))
        taken |= fitting[0][0] if fitting else {}
    return taken
