"""A request, its answer, and the count in it."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import msgspec

Json = dict[str, Any]
Headers = tuple[tuple[str, str | None], ...]

_ENCODER = msgspec.json.Encoder(enc_hook=str)  # the hook is for ModelId


def encode(value: Any, escaped: bool = False) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() if escaped else _ENCODER.encode(value)


@dataclass(frozen=True, slots=True)
class Request:
    route: str
    """The name of the route that it goes to."""
    body: bytes = b""
    headers: Headers = ()
    """Replace the usual ones; None removes one. `{key}` stands for the API key."""
    query: str = ""
    chunked: bool = False
    padding: int = 0
    """So many spaces are sent before the body's last byte."""
    waits_out_503: bool = True
    private: bool = False
    """It holds the user's own text, which nothing may show."""
    value: Json | None = field(default=None, compare=False)
    """What it asks, before the route respelt it: a body for the provider's `endpoint`."""
    endpoint: str = field(default="", compare=False)
    model_in_other_case: bool = field(default=False, compare=False)

    @property
    def model(self) -> Any:
        return (self.value or {}).get("model")

    @property
    def size(self) -> int:
        return len(self.body) + self.padding

    def padded_body(self) -> bytes:
        return b"".join((self.body[:-1], b" " * self.padding, self.body[-1:]))


class Breakdown(StrEnum):
    """Why a request got no status."""

    UNREACHABLE = "unreachable"
    TLS = "tls"
    TIMEOUT = "timeout"
    DROPPED = "dropped"
    ENDLESS = "endless"


@dataclass(slots=True)
class Answer:
    status: int = 0
    text: str = ""
    """The start of the body, or the details of a breakdown."""
    json: Any = None
    media_type: str = ""
    location: str = ""
    retry_after: float = 0
    breakdown: Breakdown | None = None

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_refusal(self) -> bool:
        return 400 <= self.status < 500

    @property
    def is_crash(self) -> bool:
        return self.breakdown is not None or (self.status >= 500 and self.status != 503)

    @property
    def error(self) -> Json:
        inner = self.json.get("error") if isinstance(self.json, dict) else None
        return inner if isinstance(inner, dict) else {}


@dataclass(slots=True, eq=False)
class Exchange:
    request: Request
    answer: Answer
    count: int | None = None
    ids: list[int] | None = None
    """The token ids, on a route that gives them."""
