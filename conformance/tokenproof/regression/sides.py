"""Asks a side, a live target or a model's files, for the counts of probes."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

from tqdm import tqdm

from ..errors import SetupError
from ..model.exchange import COUNTING, Request
from ..spec.corpus import Probe, corpus
from ..text import printable
from .baseline import Count

Questions = dict[str, tuple[Probe, str]]
"""A probe and an endpoint, by the key that a baseline stores the count under."""

BATCH = 256
BLOCK = 0x2000


class Side(Protocol):
    model: str

    @property
    def endpoints(self) -> Sequence[str]: ...

    def counts(self, requests: list[Request]) -> list[Count | None]:
        """None where the side has no means to count the request."""


@cache
def built_in_probes() -> list[Probe]:
    return [*corpus("texts"), *corpus("chats"), *map(_characters, range(0, 0x20000, BLOCK))]


def _characters(first: int) -> Probe:
    """A block of Unicode, assigned or not: it shows a change in the handling of any one character."""
    points = (point for point in range(first, first + BLOCK) if not 0xD800 <= point < 0xE000)
    return Probe(f"characters/{first:05X}", " ".join(map(chr, points)))


def questions(probes: list[Probe], endpoints: Sequence[str], recorded: Sequence[str] = ()) -> Questions:
    """A text goes to the first endpoint, a chat to each; and whatever is `recorded` goes where it went before."""
    known, asked = set(recorded), {}
    for probe in probes:
        on_each = not isinstance(probe.input, str) and not probe.id.startswith("your-")
        usual = ["count_tokens"] if probe.anthropic else endpoints if on_each else endpoints[:1]
        earlier = [endpoint for endpoint in COUNTING if f"{probe.id} {endpoint}" in known]
        if probe.anthropic and "count_tokens" not in endpoints:
            raise SetupError("the corpus has requests in the Messages format, and the target has no count_tokens")
        for endpoint in usual if on_each or not earlier else earlier:
            if endpoint in endpoints:
                asked[f"{probe.id} {endpoint}"] = probe, endpoint
    return asked


def ask(side: Side, asked: Questions, progress: bool = False) -> dict[str, Count]:
    keys = list(asked)
    counts: dict[str, Count] = {}
    with tqdm(
        desc=printable(side.model), total=len(keys), leave=False, delay=1, disable=None if progress else True
    ) as bar:
        for at in range(0, len(keys), BATCH):
            batch = keys[at : at + BATCH]
            answers = side.counts([_request(*asked[key], side.model) for key in batch])
            counts |= {key: count for key, count in zip(batch, answers, strict=True) if count is not None}
            bar.update(len(batch))
    return counts


def _request(probe: Probe, endpoint: str, model: str) -> Request:
    try:
        return probe.request(endpoint, model)
    except (ValueError, LookupError, TypeError) as error:
        raise SetupError(f"the request {probe.id} has no form in the Messages format: {error!r}") from None
