"""The points that the API leaves open, and the readings that it allows for each."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from ..errors import SetupError
from ..model.exchange import Json
from ..settings import Settings
from ..spec.api import matches, shared
from ..spec.corpus import Probe, expanded
from ..text import printable

Kind = Literal["texts", "chats"]
Choices = dict[str, str]
"""The reading that a target takes, by point. For a point that is left out, it is the reference's."""


@dataclass(frozen=True)
class Point:
    name: str
    probe: Probe
    readings: dict[str, Json]
    """What each changes in the reference's flow. The first is tried first."""
    says: dict[str, str]
    models: str
    moves: list[Kind]
    by_format: bool

    @property
    def first(self) -> str:
        return next(iter(self.readings))

    def skips(self, reading: str) -> bool:
        return "skips" in self.readings[reading]


@cache
def points() -> dict[str, Point]:
    return {name: _point(name, fields) for name, fields in shared("readings").items()}


def _point(name: str, fields: Json) -> Point:
    body, readings = expanded(fields["probe"]), fields["readings"]
    return Point(
        name,
        Probe(f"readings/{name}", body.get("text", body)),
        {reading: {key: own[key] for key in own if key != "says"} for reading, own in readings.items()},
        {reading: own["says"] for reading, own in readings.items()},
        fields.get("models", "*"),
        fields.get("moves", ["chats"]),
        fields.get("by_format", False),
    )


def open_points(settings: Settings, model: str) -> list[Point]:
    """The model's points. One that the config states has only that reading."""
    stated = {"thinking": "default"} if stated_options(settings, model) else {}
    for glob, readings in settings.readings.items():
        for name, reading in readings.items():
            _check_names(name, reading)
        if matches(model, [glob]):
            stated |= readings
    return [
        replace(point, readings={stated[name]: point.readings[stated[name]]}) if name in stated else point
        for name, point in points().items()
        if name in stated or matches(model, [point.models])
    ]


def _check_names(point: str, reading: str) -> None:
    if point not in points():
        raise SetupError(f"readings: no point is called {printable(point)}; choose from {', '.join(points())}")
    if reading not in points()[point].readings:
        raise SetupError(f"readings: {point} takes {', '.join(points()[point].readings)}, not {printable(reading)}")


def stated_options(settings: Settings, model: str) -> Json:
    tables = (options for glob, options in settings.template_options.items() if matches(model, [glob]))
    return {name: value for options in tables for name, value in options.items()}


def departures(choices: Choices) -> Choices:
    """Those that are not the reference's, in the order of the points."""
    return {name: choices[name] for name, point in points().items() if choices.get(name, point.first) != point.first}
