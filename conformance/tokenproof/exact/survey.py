"""One route's counts of the texts or the chats, and the choices that they show."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from .questions import Expect, RightCounts, Sample
from .readings import Choices, Kind, Point

_SUSPECTS = 8


@dataclass(frozen=True)
class Survey:
    right: RightCounts
    kind: Kind
    points: list[Point]
    samples: list[Sample]

    @cached_property
    def by_name(self) -> dict[str, Sample]:
        return {sample.question.name: sample for sample in self.samples}

    @property
    def choices(self) -> Choices:
        return self._best_fit[0]

    @property
    def wrong(self) -> list[Sample]:
        """The smallest first."""
        return self._best_fit[1]

    def misses(self, sample: Sample, choices: Choices, expect: Expect | None = None) -> bool:
        """A choice under which the files refuse the request fits nothing."""
        expected = (expect or self.right.expect)(sample.question, choices)
        return not sample.fits(expected) and not self.right.is_open(sample.question, choices)

    def choices_under(self, expect: Expect) -> Choices | None:
        """The choices that the probes show, if the target counts like `expect`. None if some probe fits no choice."""
        choices = self._first_choices()
        for points, probe in self._probed_points():
            if (fitting := self._fitting(points, probe, choices, expect)) is None:
                return None
            choices = fitting
        return choices

    def constant_of(self, point: Point) -> int:
        """What the target's choice adds to every count alike, against the first reading; 0 if it varies."""
        first = self.choices | {point.name: point.first}
        differences = set()
        for sample in self.samples if first != self.choices else ():
            if not self.right.is_open(sample.question, self.choices):
                expected = self.right.expect(sample.question, first)
                differences.add(sample.count - expected.total if expected else 0)
        return differences.pop() if len(differences) == 1 else 0

    def allows(self, sample: Sample) -> bool:
        """For a request beyond the corpus. Choices can agree on all of that and part only here, several at once."""
        question, expect = sample.question, self.right.expect
        expected = expect(question, self.choices)

        def rivals(point: Point) -> Iterator[str]:
            yield self.choices[point.name]
            for other in self._other_choices(point, self.choices):
                moves = expect(question, other) != expected or self.right.is_open(question, other)
                if moves and self._fits_all(self.samples, other):
                    yield other[point.name]

        names = [point.name for point in self.points]
        combined = (dict(zip(names, each, strict=True)) for each in product(*map(rivals, self.points)))
        return any(self._fits_all([sample, *self.samples], choices) for choices in combined)

    @cached_property
    def _best_fit(self) -> tuple[Choices, list[Sample]]:
        choices = self._first_choices()
        if not self._missed(choices):
            return choices, []
        for points, probe in self._probed_points():
            choices = self._fitting(points, probe, choices, self.right.expect) or choices
        wrong = self._missed(choices)
        # Where several readings give a probe's count, or the route cannot take the probe, the corpus decides.
        while wrong and (better := self._better(choices, wrong)):
            choices, wrong = better
        return choices, sorted(wrong, key=lambda sample: len(sample.exchange.request.body))

    def _first_choices(self) -> Choices:
        return {point.name: point.first for point in self.points}

    def _probed_points(self) -> Iterator[tuple[list[Point], Sample]]:
        """Two points may share a probe, which then needs the right reading of both."""
        for point in self.points:
            sharing = [other for other in self.points if other.probe.input == point.probe.input]
            if point is sharing[0] and point.probe.id in self.by_name:
                yield sharing, self.by_name[point.probe.id]

    def _fitting(self, points: list[Point], probe: Sample, choices: Choices, expect: Expect) -> Choices | None:
        for readings in product(*(point.readings for point in points)):
            candidate = choices | {point.name: reading for point, reading in zip(points, readings, strict=True)}
            if not self.misses(probe, candidate, expect):
                return candidate
        return None

    def _better(self, choices: Choices, wrong: list[Sample]) -> tuple[Choices, list[Sample]] | None:
        suspects = wrong[:_SUSPECTS]
        for point in self.points:
            for other in self._other_choices(point, choices):
                mends = any(not self.misses(sample, other) for sample in suspects)
                if mends and len(still_wrong := self._missed(other)) < len(wrong):
                    return other, still_wrong
        return None

    def _other_choices(self, point: Point, choices: Choices) -> Iterator[Choices]:
        """With another reading that fits the point's probe. One that skips would fit anything, so it is not tried."""
        probe = self.by_name.get(point.probe.id)
        for reading in point.readings:
            other = choices | {point.name: reading}
            if other != choices and not point.skips(reading) and not (probe and self.misses(probe, other)):
                yield other

    def _missed(self, choices: Choices) -> list[Sample]:
        return [sample for sample in self.samples if self.misses(sample, choices)]

    def _fits_all(self, samples: Iterable[Sample], choices: Choices) -> bool:
        return not any(self.misses(sample, choices) for sample in samples)
