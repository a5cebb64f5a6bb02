"""Kimi-K3's prompt: tagged elements, in which each tag name, attribute piece and text is encoded on its own.

Options: `thinking` (true), `thinking_effort` ("max"; null for no notice), `add_generation_prompt` (true).
"""

from itertools import groupby

import msgspec

from ..conversation import Conversation, Json, Prompt, Segment, texts_of
from ..errors import refused_by_template
from .printing import to_json

_OPEN, _CLOSE, _SEP, _END = map(Segment, ("<|open|>", "<|close|>", "<|sep|>", "<|end_of_msg|>"))
_TOOLS = "# Tools\nHere are the available tools, described in JSONSchema.\n\n```json\n{}\n```"
_EFFORT = (
    "`thinking_effort` guides on how much to think in your thinking channel (not including the response channel), "
    "supported values include `low`, `medium`, `high`, and `max`.\nNow the system is invoked with `thinking_effort={}`."
)
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def render(conversation: Conversation, options: Json) -> Prompt:
    thinking, effort = options.get("thinking", True), options.get("thinking_effort", "max")
    writer, prompt = _Writer(thinking), []
    if conversation.tools:
        tools = to_json(conversation.tools, separators=(",", ":"), sort_keys=True)
        prompt += writer.message(_plain(_TOOLS.format(tools)), role="system", type="tool-declare")
    if thinking and effort:
        prompt += writer.message(_plain(_EFFORT.format(effort)), role="system", type="thinking-effort")
    for role, run in groupby(conversation.messages, lambda message: message["role"]):
        if role == "tool":
            prompt += writer.results(list(run))
            continue
        for message in run:
            body = writer.reply(message) if role == "assistant" else _plain(*texts_of(message))
            prompt += writer.message(body, role=role, **({"name": message["name"]} if "name" in message else {}))
    if options.get("add_generation_prompt", True):
        prompt += writer.tag("message", role="assistant") + writer.tag("think" if thinking else "response")
    return prompt


def _plain(*texts: str) -> Prompt:
    return [Segment(text, True) for text in texts if text]


class _Writer:
    """Writes one prompt. Each piece of a tag is made once and shared, as tags are most of the segments."""

    def __init__(self, thinking: bool) -> None:
        self._thinking = thinking
        self._words: dict[str, Segment] = {}
        self._attributes: dict[tuple[str, object], Prompt] = {}
        self._calls: list[Json] = []
        self._positions: dict[str, int] = {}

    def tag(self, name: str, /, **attributes: object) -> Prompt:
        if name not in self._words:
            self._words[name] = Segment(name, True)
        tag = [_OPEN, self._words[name]]
        for attribute in attributes.items():
            if attribute not in self._attributes:
                value = str(attribute[1]).replace("&", "&amp;").replace('"', "&quot;")
                self._attributes[attribute] = _plain(f" {attribute[0]}", '="', value, '"')
            tag += self._attributes[attribute]
        return [*tag, _SEP]

    def element(self, name: str, body: Prompt, /, **attributes: object) -> Prompt:
        return [*self.tag(name, **attributes), *body, _CLOSE, self._words[name], _SEP]

    def message(self, body: Prompt, /, **attributes: object) -> Prompt:
        return [*self.element("message", body, **attributes), _END]

    def reply(self, message: Json) -> Prompt:
        self._calls = message.get("tool_calls", [])
        self._positions = {call["id"]: at for at, call in reversed(list(enumerate(self._calls)))}
        body = self.element("think", _plain(message.get("reasoning_content", ""))) if self._thinking else []
        body += self.element("response", _plain(*texts_of(message)))
        calls: Prompt = []
        for index, call in enumerate(self._calls, 1):
            function = call["function"]
            calls += self.element("call", self._arguments(function["arguments"]), tool=function["name"], index=index)
        return body + self.element("tools", calls) if calls else body

    def _arguments(self, arguments: Json | str) -> Prompt:
        literals: dict[str, msgspec.Raw] = {}
        if isinstance(arguments, str):
            try:
                literals = msgspec.json.decode(arguments, type=dict[str, msgspec.Raw])
                arguments = {key: msgspec.json.decode(literal) for key, literal in literals.items()}
            except msgspec.DecodeError, RecursionError:
                return self.element("json", _plain(str(arguments)), type="object")
        prompt: Prompt = []
        for key, value in arguments.items():
            text = value if isinstance(value, str) else bytes(literals[key]).decode() if literals else to_json(value)
            prompt += self.element("argument", _plain(text), key=key, type=_JSON_TYPES.get(type(value), "null"))
        return prompt

    def results(self, results: list[Json]) -> Prompt:
        """Results follow the order of the calls if every id is known, and are matched by position otherwise."""
        matched = all(result.get("tool_call_id") in self._positions for result in results)
        if matched:
            results.sort(key=lambda result: self._positions[result["tool_call_id"]])
        prompt: Prompt = []
        for at, result in enumerate(results):
            if not matched and "name" in result:
                name = result["name"]
            elif matched or at < len(self._calls):
                name = self._calls[self._positions[result["tool_call_id"]] if matched else at]["function"]["name"]
            else:
                raise refused_by_template("a tool result answers no call")
            prompt += self.message(_plain(*texts_of(result)), role="tool", tool=name, index=at + 1)
        return prompt
