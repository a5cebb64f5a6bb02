"""The counting flow. Each method is a stage, which a subclass may replace."""

from typing import Any

from .catalog import Catalog
from .conversation import Conversation, Endpoint, Request
from .errors import ApiError
from .model import Model
from .registry import similar_ids
from .vocabulary import Token
from .wire import parse

MAX_TEXT_BYTES = 4_000_000


class Counter:
    def __init__(self, catalog: Catalog | None = None) -> None:
        self.catalog = catalog or Catalog()

    def tokenize(self, body: Any) -> int:
        """Count a body of /v1/tokenize, as bytes or decoded. Raises ApiError or LoadError."""
        return self._count_body("tokenize", body)

    def count_tokens(self, body: Any) -> int:
        """Count a body of /v1/messages/count_tokens, as bytes or decoded. Raises ApiError or LoadError."""
        return self._count_body("count_tokens", body)

    def tokens(self, body: Any, endpoint: Endpoint = "tokenize") -> list[Token]:
        """The tokens of a body's text or prompt. Images add to a count, but have no tokens."""
        request, model = self._read(endpoint, body)
        assert request.input is not None
        return model.tokens(request.input)

    def _count_body(self, endpoint: Endpoint, body: Any) -> int:
        return self.count(*self._read(endpoint, body))

    def _read(self, endpoint: Endpoint, body: Any) -> tuple[Request, Model]:
        request = self.parse(endpoint, body)
        try:
            model_id = self.resolve(request)
        except ApiError as error:
            # The API fixes the message, so the hint goes where only a traceback shows it.
            if not self.catalog.find(request.model) and (similar := similar_ids(request.model, self.catalog.ids)):
                error.add_note(f"Did you mean {' or '.join(similar)}?")
            raise
        return request, self.catalog.load(model_id).result()

    def parse(self, endpoint: Endpoint, body: Any) -> Request:
        return parse(endpoint, body)

    def resolve(self, request: Request) -> str:
        """The published id of the request's model, for a request that has something to count."""
        model_id = self.catalog.find(request.model)
        if model_id is None:
            message = f"{request.endpoint} is available for the hosted open models; unknown model: {request.model}"
            raise ApiError(400, message)
        if request.input is None:
            raise ApiError(400, "send `text` or `messages`")
        if isinstance(request.input, str) and _too_long(request.input):
            raise ApiError(413, "text too long")
        return model_id

    def count(self, request: Request, model: Model) -> int:
        assert isinstance(request.input, str | Conversation)
        return model.count(request.input)


def _too_long(text: str) -> bool:
    return len(text) > MAX_TEXT_BYTES or (not text.isascii() and len(text.encode(errors="replace")) > MAX_TEXT_BYTES)
