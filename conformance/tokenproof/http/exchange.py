"""A request, its answer, and the count in it."""

import json
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ..schemas import Json

PATHS = {
    "tokenize": "/v1/tokenize",
    "count_tokens": "/v1/messages/count_tokens",
    "models": "/v1/models",
    "chat": "/v1/chat/completions",
    "responses": "/v1/responses",
    "messages": "/v1/messages",
}
COUNTING = ("tokenize", "count_tokens")
GENERATING = ("chat", "responses", "messages")
COUNT_FIELDS = {"tokenize": "tokens", "count_tokens": "input_tokens", "chat": "prompt_tokens"}
COUNT_FIELDS |= dict.fromkeys(("responses", "messages"), "input_tokens")


def encode(value: Any, escaped: bool = False) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() if escaped else msgspec.json.encode(value)


@dataclass(frozen=True, slots=True)
class Request:
    endpoint: str
    """A key of PATHS, or a whole URL. Without a body, `models` and a URL are fetched with GET."""
    body: bytes = b""
    headers: tuple[tuple[str, str | None], ...] = ()
    """Replace the usual ones; None removes one. `{key}` stands for the API key."""
    query: str = ""
    chunked: bool = False
    waits_out_503: bool = True
    value: Json | None = field(default=None, compare=False)

    @classmethod
    def of(cls, endpoint: str, value: Json, **details: Any) -> "Request":
        return cls(endpoint, encode(value), value=value, **details)

    @property
    def method(self) -> str:
        return "POST" if self.endpoint in COUNT_FIELDS else "GET"

    @property
    def model(self) -> Any:
        return (self.value or {}).get("model")


def smoke(endpoint: str, model: str) -> Request:
    """The simplest request that the endpoint must count."""
    counted = {"text": "Hello"} if endpoint == "tokenize" else {"messages": [{"role": "user", "content": "Hello"}]}
    return Request.of(endpoint, {"model": model, **counted})


@dataclass(frozen=True, slots=True)
class Answer:
    status: int = 0
    text: str = ""
    json: Any = None
    media_type: str = ""
    location: str = ""
    retry_after: float = 0
    failure: str = ""
    """Why there is no status: unreachable, tls, timeout, dropped or endless. `text` has the details."""

    @property
    def error(self) -> Json:
        inner = self.json.get("error") if isinstance(self.json, dict) else None
        return inner if isinstance(inner, dict) else {}


@dataclass(frozen=True, slots=True)
class Exchange:
    request: Request
    answer: Answer

    @property
    def count(self) -> int | None:
        """Read leniently, so that a count in the wrong form can still be judged by the other rules."""
        reply, endpoint = self.answer.json, self.request.endpoint
        try:
            if not 200 <= self.answer.status < 300:
                return None
            fields = reply["usage"] if endpoint in GENERATING else reply
            cached = fields.get("cache_read_input_tokens") or 0 if endpoint == "messages" else 0
            count = float(fields[COUNT_FIELDS[endpoint]]) + cached
        except (TypeError, LookupError, ValueError, AttributeError, OverflowError):
            return None
        return int(count) if count.is_integer() else None
