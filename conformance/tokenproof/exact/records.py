"""A model's right counts, as cases/recorded/ holds them. Nothing here needs a tokenizer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..files import decoded, read_bytes, shown
from ..model.exchange import encode
from ..model.model_id import ModelId
from ..schemas import CASES
from .digest import digest
from .questions import Cause, Expected, Question, exact_probes, framed, framed_name, framed_probes
from .readings import Choices, Kind, departures, points

FOLDER = CASES / "recorded"
MAX_BYTES = 8 << 20


class Entry(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One probe's count. A choice is written `point=reading`."""

    of: str
    """The digest of the probe that was counted."""
    count: int
    plus: dict[str, int] = {}
    """What a choice adds; and what two, joined by a space, add beyond their sum."""
    refused: list[str] = []
    """The choices under which the files refuse it."""
    open: list[str] = []
    """The choices under which servers may still differ on it."""

    def under(self, choices: list[str]) -> int | None:
        if any(choice in self.refused for choice in choices):
            return None
        terms = (*choices, *map(" ".join, combinations(choices, 2)))
        return self.count + sum(self.plus.get(term, 0) for term in terms)


class RecordedCause(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    kind: Kind
    says: str
    plus: dict[str, int | None]
    """What the mistake adds, by probe. Null where it makes the files refuse."""
    also_breaks: str = ""
    advice: str = ""


class Record(msgspec.Struct, forbid_unknown_fields=True):
    model: str
    repo: str
    revision: str
    made_from: dict[str, str]
    """For the tokenizer and the template: which file was counted with."""
    readings: str
    """The digest of the open points."""
    texts: dict[str, Entry]
    chats: dict[str, Entry]
    causes: list[RecordedCause]


def spelt(choices: Choices) -> list[str]:
    return [f"{point}={reading}" for point, reading in departures(choices).items()]


@cache
def readings_digest() -> str:
    return digest(encode([(name, each.probe.input, each.readings, each.models) for name, each in points().items()]))


@cache
def probe_digests() -> dict[str, str]:
    inputs = {probe.id: probe.input for probe in (*exact_probes("texts"), *exact_probes("chats"))}
    inputs |= {framed_name(probe): framed(str(probe.input)) for probe in framed_probes()}
    return {name: digest(encode(counted))[:8] for name, counted in inputs.items()}


@dataclass(eq=False)
class RecordedCounts:
    model: ModelId
    record: Record
    by: str = "recorded counts"

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Those that still describe today's probes and open points."""
        usable = self.record.texts | self.record.chats
        if self.record.readings != readings_digest():
            usable = {name: entry for name, entry in self.record.texts.items() if not (entry.plus or entry.open)}
        return {name: entry for name, entry in usable.items() if probe_digests().get(name) == entry.of}

    def outdated(self, kind: Kind) -> list[str]:
        return [name for name in getattr(self.record, kind) if name not in self.entries]

    def knows(self, question: Question) -> bool:
        return question.name in self.entries

    def expect(self, question: Question, choices: Choices) -> Expected | None:
        entry = self.entries.get(question.name)
        count = entry.under(_spelt_once(*choices.items())) if entry else None
        return None if count is None else Expected(count)

    def is_open(self, question: Question, choices: Choices) -> bool:
        return any(choice in self.entries[question.name].open for choice in _spelt_once(*choices.items()))

    def causes(self, kind: Kind) -> Iterator[Cause]:
        for cause in self.record.causes:
            if cause.kind == kind:
                yield Cause(cause.says, partial(self._expect_with, cause), cause.also_breaks, advice=cause.advice)
        for other in recorded_models():
            if kind == "texts" and other != self.model and (counts := recorded_counts(other)):
                says = f"the counts are those of {other}'s tokenizer"
                yield Cause(says, partial(self._expect_of, counts), "count.own-tokenizer")

    def _expect_with(self, cause: RecordedCause, question: Question, choices: Choices) -> Expected | None:
        expected, added = self.expect(question, choices), cause.plus.get(question.name, 0)
        return None if expected is None or added is None else Expected(expected.total + added)

    def _expect_of(self, other: RecordedCounts, question: Question, choices: Choices) -> Expected | None:
        return (other if other.knows(question) else self).expect(question, choices)

    def origin(self) -> str:
        return (
            f"Compared with counts recorded for {self.record.repo} at {self.record.revision[:12]}. "
            f"If your build's files differ on purpose, give them with --tokenizer={self.model}=FOLDER."
        )


@cache
def _spelt_once(*choices: tuple[str, str]) -> list[str]:
    return spelt(dict(choices))


@cache
def recorded_models() -> dict[ModelId, Path]:
    return {ModelId(path.stem): path for path in sorted(FOLDER.glob("*.json"))}


@cache
def recorded_counts(model: ModelId) -> RecordedCounts | None:
    if (path := recorded_models().get(model)) is None:
        return None
    try:
        record = msgspec.json.decode(decoded(read_bytes(path, MAX_BYTES), shown(path)), type=Record)
    except msgspec.DecodeError as error:
        raise SetupError(f"{shown(path)} is damaged ({error}): make it again with `tokenproof record`") from None
    return RecordedCounts(ModelId(record.model), record)
