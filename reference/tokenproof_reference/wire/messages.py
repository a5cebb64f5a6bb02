"""The body of /v1/messages/count_tokens: a conversation in the Anthropic Messages format."""

from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

from ..conversation import Conversation, Image, Json, Request, tool_call
from .body import typed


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


class _Message(Struct):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[Json]


class _Tool(Struct):
    name: str
    description: str | None = None
    input_schema: Json | None = None


class _Body(Struct):
    messages: list[_Message]
    model: str | None = None
    system: str | list[Json] | None = None
    tools: list[_Tool] | None = None


def parse(value: Any) -> Request:
    body = typed(value, _Body)
    conversation = Conversation(tools=[_function(tool) for tool in body.tools or ()])
    if body.system:
        _add(conversation, "system", body.system, "$.system")
    for index, message in enumerate(body.messages):
        _add(conversation, message.role, message.content, f"$.messages[{index}].content")
    return Request("count_tokens", body.model or "", conversation)


def _function(tool: _Tool) -> Json:
    description = {} if tool.description is None else {"description": tool.description}
    schema = {"type": "object", "properties": {}} if tool.input_schema is None else tool.input_schema
    return {"type": "function", "function": {"name": tool.name, **description, "parameters": schema}}


def _add(conversation: Conversation, role: str, content: str | list[Json], place: str, call_id: str = "") -> None:
    if isinstance(content, str):
        conversation.add(role, [content], tool_call_id=call_id)
        return
    turn = _Turn(conversation)
    turn.read(content, place)
    conversation.add(
        role,
        turn.texts,
        attached=turn.attached,
        reasoning_content=turn.thinking and "".join(turn.thinking),
        tool_calls=turn.calls,
        tool_call_id=call_id,
    )


@dataclass(slots=True)
class _Turn:
    """Gathers a message's blocks. Tool results become messages of their own, ahead of it."""

    conversation: Conversation
    texts: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    calls: list[Json] = field(default_factory=list)
    attached: bool = False

    def read(self, content: str | list[Json], place: str) -> None:
        if isinstance(content, str):
            self.texts.append(content)
            return
        for index, block in enumerate(content):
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
                _add(self.conversation, "tool", result.content or "", f"{place}.content", result.tool_use_id or "")
            case "image":
                self.attached = True
                source = typed(block.get("source"), _Source, f"{place}.source")
                self.conversation.images.append(Image(place, source.url or "", source.data or ""))
            case "document":
                self.attached = True
                source = typed(block.get("source"), _Source, f"{place}.source")
                self.read((source.data if source.type == "text" else source.content) or "", f"{place}.source.content")
            case "search_result":
                self.read(typed(block.get("content"), list[Json], f"{place}.content"), f"{place}.content")
            case kind:
                typed(kind, str, f"{place}.type")
                self.attached = True
