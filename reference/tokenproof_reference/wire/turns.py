"""A message of either request format, added to a conversation.

People mix the two formats, so each endpoint reads the other's blocks too: to skip one would give a count too low.
"""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from ..conversation import Conversation, Image, Json, tool_call
from ..errors import ApiError
from .body import decode, typed


class _Function(Struct):
    name: str
    arguments: str | Json | None = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class Message(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Json] | None = None
    name: str | None = None
    reasoning_content: str | None = None
    thinking: str | None = None
    reasoning: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


class _ToolUse(Struct):
    name: str
    id: str | None = None
    input: Json | None = None


class _ToolResult(Struct):
    tool_use_id: str | None = None
    content: str | list[Json] | None = None


class _Source(Struct):
    type: str
    data: str | None = None
    url: str | None = None
    content: str | list[Json] | None = None


class _ImageUrl(Struct):
    url: str


class _OtherBlock(Struct):
    type: str
    text: str | None = None
    refusal: str | None = None


def add_messages(conversation: Conversation, messages: list[Message]) -> None:
    for index, message in enumerate(messages):
        add_message(conversation, message, f"$.messages[{index}].content")


def add_message(conversation: Conversation, message: Message, place: str) -> None:
    """`place` is that of the content."""
    # Three names for one field, in the order in which transformers prefers them.
    reasoning = message.reasoning_content or message.thinking or message.reasoning
    if isinstance(message.content, str) and not (reasoning or message.tool_calls or message.name):  # as most are
        conversation.add(message.role, [message.content], tool_call_id=message.tool_call_id)
        return
    calls = [_parsed_call(call) for call in message.tool_calls] if message.tool_calls else []
    attached, loaded_tools = False, None
    if isinstance(message.content, list):
        blocks = _Blocks(conversation)
        blocks.read(message.content, place)
        texts, attached, loaded_tools = blocks.texts, blocks.attached, blocks.loaded_tools
        reasoning, calls = "".join(blocks.thinking) or reasoning, blocks.calls + calls
    else:
        texts = [message.content or ""]
    conversation.add(
        message.role,
        texts,
        attached=attached,
        name=message.name,
        reasoning_content=reasoning,
        tool_calls=calls,
        tool_call_id=message.tool_call_id,
        loaded_tools=loaded_tools if message.role == "tool" else None,
    )


def _parsed_call(call: _Call) -> Json:
    arguments = call.function.arguments or {}
    if isinstance(arguments, str):
        try:
            parsed = decode(arguments)
        except ApiError:
            parsed = None
        if isinstance(parsed, dict):
            arguments = parsed
    return tool_call(call.id, call.function.name, arguments)


@dataclass(slots=True)
class _Blocks:
    """Gathers a message's blocks. Tool results become messages of their own, ahead of it."""

    conversation: Conversation
    texts: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    calls: list[Json] = field(default_factory=list)
    loaded_tools: list[str] = field(default_factory=list)
    attached: bool = False

    def read(self, content: str | list[Json], place: str) -> None:
        if isinstance(content, str):
            self.texts.append(content)
            return
        for index, block in enumerate(content):
            if block.get("type") == "text" and isinstance(text := block.get("text"), str):
                self.texts.append(text)
            else:
                self._read_block(block, f"{place}[{index}]")

    def _read_block(self, block: Json, place: str) -> None:
        match block.get("type"):
            case "text":
                self.texts.append(typed(block.get("text"), str, f"{place}.text"))
            case "thinking":
                self.thinking.append(typed(block.get("thinking"), str, f"{place}.thinking"))
            case "tool_use":
                use = typed(block, _ToolUse, place)
                self.calls.append(tool_call(use.id, use.name, use.input or {}))
            case "tool_result":
                result = typed(block, _ToolResult, place)
                answer = Message("tool", result.content, tool_call_id=result.tool_use_id)
                add_message(self.conversation, answer, f"{place}.content")
            case "image":
                self.attached = True
                source = typed(block.get("source"), _Source, f"{place}.source")
                self.conversation.images.append(Image(place, source.url or "", source.data or ""))
            case "image_url":
                self.attached = True
                url = block.get("image_url")
                url = url if isinstance(url, str) else typed(url, _ImageUrl, f"{place}.image_url").url
                self.conversation.images.append(Image(place, url))
            case "document":
                self.attached = True
                source = typed(block.get("source"), _Source, f"{place}.source")
                self.read((source.data if source.type == "text" else source.content) or "", f"{place}.source.content")
            case "search_result":
                self.read(typed(block.get("content"), list[Json], f"{place}.content"), f"{place}.content")
            case "tool_reference":
                self.attached = True
                name = block.get("tool_name", block.get("name"))
                if isinstance(name, str) and name in self.conversation.deferred_tools:
                    self.loaded_tools.append(name)
            case _:
                self.attached = True
                other = typed(block, _OtherBlock, place)
                self.texts.append(other.text or other.refusal or "")
