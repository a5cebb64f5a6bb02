"""What both wire formats parse into, and what a layout makes of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

Endpoint = Literal["tokenize", "count_tokens"]
Json = dict[str, Any]


class Image(NamedTuple):
    place: str
    url: str = ""
    base64: str = ""


@dataclass
class Conversation:
    """Messages and tools as chat templates take them, with the images set apart.

    A message's `content` is a string, or a list of two or more text parts. A call's `arguments` are an object,
    or the string that was sent if it holds none. A tool result names in `loaded_tools` the deferred tools that it
    refers to.
    """

    messages: list[Json] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)

    @cached_property
    def deferred_tools(self) -> set[str]:
        return {tool["function"]["name"] for tool in self.tools if tool["function"].get("defer_loading")}

    def add(self, role: str, texts: list[str], *, attached: bool = False, **extras: Any) -> None:
        """Append a message, unless it has no text, attachment or call. A tool result always answers its call."""
        if "" in texts:
            texts = [text for text in texts if text]
        if not (texts or attached or role == "tool" or extras.get("tool_calls")):
            return
        content = [{"type": "text", "text": text} for text in texts] if len(texts) > 1 else "".join(texts)
        message = {"role": "system" if role == "developer" else role, "content": content}
        for key, value in extras.items():
            if value:
                message[key] = value
        self.messages.append(message)


@dataclass(slots=True)
class Request:
    endpoint: Endpoint
    model: str
    input: str | Conversation | None


class Segment(NamedTuple):
    """A stretch of prompt that is encoded on its own. In a `plain` one, a special token's spelling is mere text."""

    text: str
    plain: bool = False


Prompt = list[Segment]


def tool_call(call_id: str | None, name: str, arguments: Json | str) -> Json:
    return {"id": call_id or "", "type": "function", "function": {"name": name, "arguments": arguments}}


def texts_of(message: Json) -> list[str]:
    content = message.get("content", "")
    return [content] if isinstance(content, str) else [part["text"] for part in content]
