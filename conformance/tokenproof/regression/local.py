"""A model's files under the reference counter, as a side of a comparison."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tokenproof_reference import ApiError, Catalog, Counter
from tokenproof_reference.files import locate
from tokenproof_reference.model import Model
from tokenproof_reference.registry import PINS

from ..model.exchange import COUNTING, Request
from .baseline import Count
from .model_files import ModelFiles


class Local:
    endpoints: Sequence[str] = COUNTING

    def __init__(self, model: str, source: str | None) -> None:
        self._counter = Counter(Catalog({model: source} if source else {}, only=[model]))
        self.model = self._counter.catalog.ids[0]
        self._loading = self._counter.catalog.load(self.model)

    @property
    def loaded(self) -> Model:
        return self._loading.result()

    @cached_property
    def files(self) -> ModelFiles:
        self._loading.result()  # its errors name the cause
        return ModelFiles(locate(self._counter.catalog.sources[self.model] or PINS[self.model]))

    def counts(self, requests: list[Request]) -> list[Count | None]:
        return [self._count(request) for request in requests]

    def prompt(self, request: Request) -> str:
        try:
            counted = self._parse(request)
            return counted if isinstance(counted, str) else "".join(text for text, _ in self.loaded.prompt(counted))
        except ApiError as error:
            return f"({error.message})"

    def _parse(self, request: Request) -> Any:
        return self._counter.parse("tokenize" if request.endpoint == "tokenize" else "count_tokens", request.body).input

    def _count(self, request: Request) -> Count | None:
        try:
            counted = self._parse(request)
            return self.loaded.count(counted) if isinstance(counted, str) or self.loaded.layout else None
        except ApiError:
            return "refused"
