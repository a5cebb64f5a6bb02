"""Kimi-K3's prompt: tagged elements, in which each tag name, attribute piece and text is encoded on its own.

Options: `thinking` (true), `thinking_effort` ("max"; null for no notice), `add_generation_prompt` (true).
"""

from collections.abc import Iterator
from itertools import groupby

import msgspec

from ..conversation import Conversation, Json, Prompt, Segment, texts_of
from ..errors import refused_by_template
from .sandbox import to_json

_OPEN, _CLOSE, _SEP, _END = map(Segment, ("<|open|>", "<|close|>", "<|sep|>", "<|end_of_msg|>"))
_TOOLS = "# Tools\nHere are the available tools, described in JSONSchema.\n\n```json\n{}\n```"
_EFFORT = (
    "`thinking_effort` guides on how much to think in your thinking channel (not including the response channel), "
    "supported values include `low`, `medium`, `high`, and `max`.\nNow the system is invoked with `thinking_effort={}`."
)
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def render(conversation: Conversation, options: Json) -> Prompt:
    thinking, effort = options.get("thinking", True), options.get("thinking_effort", "max")
    prompt: Prompt = []
    if conversation.tools:
        tools = to_json(conversation.tools, separators=(",", ":"), sort_keys=True)
        prompt += _message(_plain(_TOOLS.format(tools)), role="system", type="tool-declare")
    if thinking and effort:
        prompt += _message(_plain(_EFFORT.format(effort)), role="system", type="thinking-effort")
    calls: list[Json] = []
    for role, run in groupby(conversation.messages, lambda message: message["role"]):
        if role == "tool":
            prompt += _results(list(run), calls)
            continue
        for message in run:
            body = _plain(*texts_of(message))
            if role == "assistant":
                calls = message.get("tool_calls", [])
                body = _reply(message, body, thinking)
            prompt += _message(body, role=role, **({"name": message["name"]} if "name" in message else {}))
    if options.get("add_generation_prompt", True):
        prompt += _tag("message", role="assistant") + _tag("think" if thinking else "response")
    return prompt


def _plain(*texts: str) -> Prompt:
    return [Segment(text, True) for text in texts if text]


def _tag(name: str, /, **attributes: object) -> Prompt:
    texts = [name]
    for key, value in attributes.items():
        texts += f" {key}", '="', str(value).replace("&", "&amp;").replace('"', "&quot;"), '"'
    return [_OPEN, *_plain(*texts), _SEP]


def _element(name: str, body: Prompt, /, **attributes: object) -> Prompt:
    return [*_tag(name, **attributes), *body, _CLOSE, Segment(name, True), _SEP]


def _message(body: Prompt, /, **attributes: object) -> Prompt:
    return [*_element("message", body, **attributes), _END]


def _reply(message: Json, content: Prompt, thinking: bool) -> Prompt:
    body = _element("think", _plain(message.get("reasoning_content", ""))) if thinking else []
    body += _element("response", content)
    calls: Prompt = []
    for index, call in enumerate(message.get("tool_calls", ()), 1):
        function = call["function"]
        calls += _element("call", list(_arguments(function["arguments"])), tool=function["name"], index=index)
    return body + _element("tools", calls) if calls else body


def _arguments(arguments: Json | str) -> Iterator[Segment]:
    literals: dict[str, msgspec.Raw] = {}
    if isinstance(arguments, str):
        try:
            literals = msgspec.json.decode(arguments, type=dict[str, msgspec.Raw])
            arguments = {key: msgspec.json.decode(literal) for key, literal in literals.items()}
        except (msgspec.DecodeError, RecursionError):
            yield from _element("json", _plain(str(arguments)), type="object")
            return
    for key, value in arguments.items():
        text = value if isinstance(value, str) else bytes(literals[key]).decode() if literals else to_json(value)
        yield from _element("argument", _plain(text), key=key, type=_JSON_TYPES.get(type(value), "null"))


def _results(results: list[Json], calls: list[Json]) -> Iterator[Segment]:
    """Results follow the order of the calls if every id is known, and are matched by position otherwise."""
    positions = {call["id"]: at for at, call in reversed(list(enumerate(calls)))}
    matched = all(result.get("tool_call_id") in positions for result in results)
    if matched:
        results.sort(key=lambda result: positions[result["tool_call_id"]])
    for at, result in enumerate(results):
        if not matched and "name" in result:
            name = result["name"]
        elif matched or at < len(calls):
            name = calls[positions[result["tool_call_id"]] if matched else at]["function"]["name"]
        else:
            raise refused_by_template("a tool result answers no call")
        yield from _message(_plain(*texts_of(result)), role="tool", tool=name, index=at + 1)
