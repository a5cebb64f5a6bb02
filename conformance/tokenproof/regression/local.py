"""A model's files under the reference counter, as a side of a comparison."""

from collections.abc import Sequence
from functools import cached_property

from tokenproof_reference import PINS, ApiError, Catalog, Conversation, Model, locate, parse

from ..exact.model_files import ModelFiles
from ..model.exchange import Request, encode
from ..model.model_id import ModelId
from ..model.progress import Progress
from ..routes import Route
from ..settings import Settings
from ..spec.profiles import load_profile
from .questions import Question, Questions
from .record import REFUSED, Record
from .side import Reply, Side, digest_of_ids


class Local(Side):
    """Has every route of the profile."""

    def __init__(self, model: ModelId, source: str | None, profile: str = Settings.profile, name: str = "") -> None:
        super().__init__(model, profile, name)
        self._routes = load_profile(profile).routes
        self._catalog = Catalog({str(model): source} if source else {}, only=[str(model)])
        self._id = self._catalog.ids[0]
        self._loading = self._catalog.load(self._id)

    @property
    def routes(self) -> Sequence[Route]:
        return self._routes

    @cached_property
    def loaded(self) -> Model:
        return self._loading.result()

    @cached_property
    def files(self) -> ModelFiles:
        self._loading.result()  # its errors name the cause
        return ModelFiles(locate(self._catalog.sources[self._id] or PINS[self._id]))

    def replies(self, asked: list[Question]) -> list[Reply | None]:
        return [self._reply(question) for question in asked]

    def record(self, asked: Questions, progress: Progress) -> Record:
        record = super().record(asked, progress)
        record.files = self.files.summary
        record.mark_what_varies()
        return record

    def prompt(self, request: Request) -> str:
        """For a request that the template refuses, its reason."""
        try:
            counted = _parsed(request)
            return counted if isinstance(counted, str) else "".join(text for text, _ in self.loaded.prompt(counted))
        except ApiError as error:
            return f"({error.message})"

    def _reply(self, question: Question) -> Reply | None:
        try:
            counted = _parsed(question.request)
            if not isinstance(counted, str) and self.loaded.layout is None:
                return None
            ids = self.loaded.ids(counted) if question.route.ids else None
            return Reply(self.loaded.count(counted), digest_of_ids(ids))
        except ApiError:
            return Reply(REFUSED)


def _parsed(request: Request) -> str | Conversation:
    counted = parse(request.endpoint, encode(request.value)).input  # type: ignore[arg-type]
    assert counted is not None
    return counted
