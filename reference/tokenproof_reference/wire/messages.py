"""The body of /v1/messages/count_tokens: a conversation in the Anthropic Messages format."""

from typing import Any

from msgspec import Struct

from ..conversation import Conversation, Json, Request
from ..errors import wrong_fields
from . import chat
from .body import typed
from .turns import Message, add_message, add_messages


class _Tool(Struct):
    name: str
    description: str | None = None
    input_schema: Json | None = None
    defer_loading: bool | None = None


class _Body(Struct):
    messages: list[Message]
    model: str | None = None
    system: str | list[Json] | None = None
    tools: list[Json] | None = None


def parse(value: Any) -> Request:
    body = typed(value, _Body)
    for index, message in enumerate(body.messages):
        if message.content is None and not message.tool_calls:
            raise wrong_fields(f"Expected `str | array` at $.messages[{index}].content")
    conversation = Conversation(tools=[_tool(tool, f"$.tools[{at}]") for at, tool in enumerate(body.tools or ())])
    if body.system:
        add_message(conversation, Message("system", body.system), "$.system")
    add_messages(conversation, body.messages)
    return Request("count_tokens", body.model or "", conversation)


def _tool(sent: Json, place: str) -> Json:
    if "function" in sent and "name" not in sent:
        typed(sent, chat.Tool, place)
        return chat.without_nulls(sent)
    tool = typed(sent, _Tool, place)
    function = {
        "name": tool.name,
        "description": tool.description,
        "parameters": {"type": "object", "properties": {}} if tool.input_schema is None else tool.input_schema,
        "defer_loading": tool.defer_loading,
    }
    return {"type": "function", "function": {key: value for key, value in function.items() if value is not None}}
