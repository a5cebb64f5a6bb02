"""The body of /v1/tokenize: a text, or a conversation in the Chat Completions format."""

from typing import Any

from msgspec import Struct

from ..conversation import Conversation, Json, Request
from .body import typed
from .turns import Message, add_messages


class _Definition(Struct):
    name: str
    description: str | None = None
    parameters: Json | None = None


class Tool(Struct):
    function: _Definition
    type: str | None = None


class _Body(Struct):
    model: str
    text: str | None = None
    messages: list[Message] | None = None
    tools: list[Tool] | None = None


def parse(value: Any) -> Request:
    body = typed(value, _Body)
    if body.text is not None or body.messages is None:
        return Request("tokenize", body.model, body.text)
    # Templates print tools whole, so they are taken as sent: key order and further keys included.
    conversation = Conversation(tools=[without_nulls(tool) for tool in value.get("tools") or ()])
    add_messages(conversation, body.messages)
    return Request("tokenize", body.model, conversation)


def without_nulls(tool: Json) -> Json:
    function = {key: value for key, value in tool["function"].items() if value is not None}
    tool = {key: value for key, value in tool.items() if value is not None} | {"function": function}
    return tool if "type" in tool else {"type": "function", **tool}
