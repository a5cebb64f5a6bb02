"""A side of a comparison that can be asked: a live target, or a model's files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ..exact.digest import digest
from ..model.exchange import encode
from ..model.model_id import ModelId
from ..model.progress import Progress
from ..routes import Route
from ..text import printable
from .questions import Question, Questions
from .record import Count, Record

BATCH = 1024


class Reply(Struct, frozen=True):
    count: Count
    ids: str = ""
    """A digest of the token ids, where the route gives them."""


def digest_of_ids(ids: list[int] | None) -> str:
    return "" if ids is None else digest(encode(ids))


class Side(ABC):
    def __init__(self, model: ModelId, profile: str, name: str = "") -> None:
        self.model, self.name = model, printable(name or model)
        self._profile = Path(profile).name

    @property
    @abstractmethod
    def routes(self) -> Sequence[Route]:
        """The counting routes that it has."""

    @abstractmethod
    def replies(self, asked: list[Question]) -> list[Reply | None]:
        """None where the side has no means to count the request."""

    def record(self, asked: Questions, progress: Progress) -> Record:
        text_routes = [route.name for route in self.routes if "text" in route.takes]
        record = Record(profile=self._profile, text_routes=text_routes)
        progress.stage(f"Counting {self.name}", len(asked))
        built_in = [key for key, question in asked.items() if not question.probe.private]
        own = [key for key, question in asked.items() if question.probe.private]
        # Never in one batch: once the user's text has been sent, no answer is shown.
        batches = [keys[at : at + BATCH] for keys in (built_in, own) for at in range(0, len(keys), BATCH)]
        for batch in batches:
            for key, reply in zip(batch, self.replies([asked[key] for key in batch]), strict=True):
                if reply is None:
                    continue
                record.counts[key] = reply.count
                if reply.ids:
                    record.ids[key] = reply.ids
            progress.advance(len(batch))
        return record
