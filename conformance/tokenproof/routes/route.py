"""One route of a server."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, Literal

import msgspec

from ..model.exchange import Answer, Exchange, Json, Request, encode
from ..schemas import CASES
from ..yaml_files import read_yaml
from .messages_format import to_messages_format
from .responses_format import to_responses_format

ENDPOINTS = {"chat": "tokenize", "responses": "tokenize", "messages": "count_tokens"}
"""By request format: the provider's endpoint whose cases a counting route runs."""
MODEL_LIST = "models"
SIMPLEST_TEXT = "Hello"

Input = Literal["text", "chat", "tools", "images"]
_BLOCK_INPUTS: dict[str, Input] = {
    "image": "images",
    "image_url": "images",
    "tool_use": "tools",
    "tool_result": "tools",
}


class NotOnRoute(Exception):
    """The route has no way to take the request."""


class Route(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    path: str
    purpose: Literal["counting", "billing", "listing"] = "counting"
    format: Literal["chat", "messages", "responses"] = "chat"
    takes: frozenset[Input] = frozenset({"text", "chat", "tools", "images"})
    fields: dict[str, str | None] = {}
    fixed: Json = {}
    headers: dict[str, str] = {}
    count: str = ""
    plus: list[str] = []
    """Further places whose numbers are added to the count, if they are there."""
    ids: str = ""
    error: str = "error.message"
    optional: bool = False
    if_refused: dict[str, str] = {}
    """Other names for fields, to try once after a 400 or 422."""
    states_strict: bool = False
    """A paid route in the Responses format gets `strict` on each tool, as a counting route in that format does."""
    schemas: str = ""
    """Set on the provider's own counting routes: the stem of their request and reply schemas."""

    @property
    def endpoint(self) -> str:
        return ENDPOINTS[self.format]

    @property
    def method(self) -> str:
        return "GET" if self.purpose == "listing" else "POST"

    @property
    def is_anthropic(self) -> bool:
        return self.format == "messages"

    def request(self, value: Json, escaped: bool = False, **details: Any) -> Request:
        """`value` is a body for the provider's endpoint. Raises NotOnRoute."""
        return Request(self.name, encode(self._spelt(value), escaped), value=value, endpoint=self.endpoint, **details)

    def request_for(self, model: str, counted: str | Json, **details: Any) -> Request:
        """For a text, or a Chat Completions body. Where the route takes no bare text, a text is a user's turn."""
        if isinstance(counted, str):
            counted = (
                {"text": counted} if "text" in self.takes else {"messages": [{"role": "user", "content": counted}]}
            )
        return self.request({"model": model, **self.translated(counted)}, **details)

    def simplest_request(self, model: str) -> Request:
        return self.request_for(model, SIMPLEST_TEXT)

    def translated(self, chat: Json) -> Json:
        """A Chat Completions body as a body for the provider's endpoint."""
        return to_messages_format(chat) if self.is_anthropic else chat

    def _spelt(self, value: Json) -> Json:
        if self.states_strict and "tools" in value:
            return value | {"tools": [{**tool, "strict": tool.get("strict", False)} for tool in value["tools"]]}
        if self.schemas or self.purpose != "counting":
            return value
        if lacking := set(_inputs(value)) - self.takes:
            raise NotOnRoute(f"{self.path} takes no {min(lacking)}")
        try:
            body = to_responses_format(value) if self.format == "responses" else value
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise NotOnRoute(f"the request has no form in the Responses format: {error}") from None
        renamed = {self.fields.get(name, name): item for name, item in body.items()}
        return {name: item for name, item in renamed.items() if name} | self.fixed

    def read(self, request: Request, answer: Answer) -> Exchange:
        """Reads leniently, so that a count in the wrong form can still be judged by the other rules."""
        exchange = Exchange(request, answer)
        if not answer.succeeded:
            return exchange
        if self.ids and isinstance(ids := value_at(answer.json, self.ids), list):
            exchange.ids = ids
        count = value_at(answer.json, self.count) if self.count else None
        if not self.count and exchange.ids is not None:
            count = len(exchange.ids)
        if type(count) is not int:
            count = _whole_number(count)
        if count is not None:
            exchange.count = count + sum(_whole_number(value_at(answer.json, place)) or 0 for place in self.plus)
        return exchange

    def error_message(self, answer: Answer) -> str:
        """The server's own words, or else all that it answered. Frameworks put their errors in places of their own."""
        messages = (
            value_at(answer.json, place) for place in (self.error, "error.message", "message", "detail", "error")
        )
        return next((message for message in messages if isinstance(message, str)), answer.text.strip())

    def is_missing(self, answer: Answer) -> bool:
        """Some servers answer 404 for a model that they do not know; then a required route is there."""
        about_model = not self.optional and "model" in str(value_at(answer.json, self.error)).lower()
        page = answer.status == 200 and "html" in answer.media_type and answer.json is None
        return (answer.status in (404, 405, 501) and not about_model) or 300 <= answer.status < 400 or page


def value_at(value: Any, place: str) -> Any:
    """What stands at a dotted place such as `usage.prompt_tokens`, or None."""
    try:
        for key in place.split("."):
            value = value[int(key) if isinstance(value, list) else key]
    except LookupError, TypeError, ValueError:
        return None
    return value


def _whole_number(value: Any) -> int | None:
    with suppress(TypeError, ValueError, OverflowError):
        if float(value).is_integer():
            return int(float(value))
    return None


def _inputs(holder: Any) -> Iterator[Input]:
    """What a body, a message or a block needs a route to take."""
    if not isinstance(holder, dict):
        return
    if "model" in holder and "text" in holder:
        yield "text"
    if "messages" in holder:
        yield "chat"
    if holder.get("tools") or holder.get("tool_calls") or holder.get("role") == "tool":
        yield "tools"
    if str(holder.get("type")) in _BLOCK_INPUTS:
        yield _BLOCK_INPUTS[holder["type"]]
    for inner in holder.get("messages"), holder.get("content"):
        for item in inner if isinstance(inner, list) else ():
            yield from _inputs(item)


@cache
def provider_routes() -> dict[str, Route]:
    described = read_yaml(CASES / "shared" / "routes.yaml").value
    return {name: msgspec.convert({"name": name, **fields}, Route) for name, fields in described.items()}
