"""The body of /v1/tokenize: a text, or a conversation in the Chat Completions format."""

from typing import Any, Literal

from msgspec import Struct

from ..conversation import Conversation, Image, Json, Request, tool_call
from ..errors import ApiError
from .body import decode, typed


class _Function(Struct):
    name: str
    arguments: str | Json | None = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _ImageUrl(Struct):
    url: str


class _Part(Struct):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: str | _ImageUrl | None = None


class _Message(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[_Part] | None = None
    name: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


class _Definition(Struct):
    name: str
    description: str | None = None
    parameters: Json | None = None


class _Tool(Struct):
    function: _Definition
    type: str | None = None


class _Body(Struct):
    model: str
    text: str | None = None
    messages: list[_Message] | None = None
    tools: list[_Tool] | None = None


def parse(value: Any) -> Request:
    body = typed(value, _Body)
    if body.text is not None or body.messages is None:
        return Request("tokenize", body.model, body.text)
    # Templates print tools whole, so they are taken as sent: key order and further keys included.
    conversation = Conversation(tools=[_without_nulls(tool) for tool in value.get("tools") or ()])
    for index, message in enumerate(body.messages):
        _add(conversation, message, index)
    return Request("tokenize", body.model, conversation)


def _add(conversation: Conversation, message: _Message, index: int) -> None:
    attached = False
    if isinstance(message.content, list):
        texts = []
        for position, part in enumerate(message.content):
            place = f"$.messages[{index}].content[{position}]"
            if part.type == "text":
                texts.append(typed(part.text, str, f"{place}.text"))
                continue
            attached = True
            if part.type == "image_url":
                url = part.image_url.url if isinstance(part.image_url, _ImageUrl) else part.image_url
                conversation.images.append(Image(place, url=typed(url, str, f"{place}.image_url")))
            else:
                texts.append(part.text or part.refusal or "")
    else:
        texts = [message.content or ""]
    conversation.add(
        message.role,
        texts,
        attached=attached,
        name=message.name,
        reasoning_content=message.reasoning_content,
        tool_calls=message.tool_calls and [_call(call) for call in message.tool_calls],
        tool_call_id=message.tool_call_id,
    )


def _call(call: _Call) -> Json:
    arguments = call.function.arguments or {}
    if isinstance(arguments, str):
        try:
            parsed = decode(arguments)
        except ApiError:
            parsed = None
        if isinstance(parsed, dict):
            arguments = parsed
    return tool_call(call.id, call.function.name, arguments)


def _without_nulls(tool: Json) -> Json:
    function = {key: value for key, value in tool["function"].items() if value is not None}
    tool = {key: value for key, value in tool.items() if value is not None} | {"function": function}
    return tool if "type" in tool else {"type": "function", **tool}
