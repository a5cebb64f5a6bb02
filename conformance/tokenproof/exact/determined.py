"""Which requests have one right count, once the readings are known. Servers may rightly differ on the others."""

from itertools import pairwise

from ..model.exchange import Json

_FIELDS = {
    "tokenize": {"model", "text", "messages", "tools"},
    "count_tokens": {"model", "messages", "tools", "system", "metadata", "top_k"}
    | {"max_tokens", "temperature", "top_p", "stop_sequences", "stream"},
}
_MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id", "reasoning_content"}
_BLOCKS = {"text", "image", "image_url", "tool_use", "tool_result", "thinking"}
_TOOL_FIELDS = (["name", "description", "parameters"], ["name", "description", "input_schema"])


def has_only_known_parts(endpoint: str, body: Json) -> bool:
    """Nothing in the body that a server might count, or leave out, at its own choice."""
    if endpoint not in _FIELDS or not body.keys() <= _FIELDS[endpoint]:
        return False
    if isinstance(body.get("text"), str):
        return True
    functions = (tool.get("function", tool) for tool in body.get("tools") or ())
    return all(list(function) in _TOOL_FIELDS for function in functions) and all(
        message.keys() <= _MESSAGE_FIELDS and _known_blocks(message.get("content")) and not _calls_before_text(message)
        for message in body.get("messages") or ()
    )


def _known_blocks(content: object) -> bool:
    if not isinstance(content, list):
        return True
    kinds = [block["type"] for block in content]
    texts = [block["text"] for block in content if block["type"] == "text"]
    only_image = bool({"image", "image_url"} & set(kinds)) and not texts
    return (
        set(kinds) <= _BLOCKS
        and not only_image
        and all(texts)
        and all(_known_blocks(block.get("content")) and not block.get("is_error") for block in content)
    )


def _calls_before_text(message: Json) -> bool:
    kinds = [block["type"] for block in message["content"]] if isinstance(message.get("content"), list) else []
    return ("tool_use", "text") in pairwise(kinds) or ("text", "tool_result") in pairwise(kinds)


def is_orderly(messages: list[Json]) -> bool:
    """An optional system message, then turns that alternate, with every call answered and nothing blank."""
    roles = [message["role"] for message in messages]
    follows = {"system": {"user"}, "user": {"assistant"}, "assistant": {"user", "tool"}, "tool": {"tool", "assistant"}}
    calls = [call["id"] for message in messages for call in message.get("tool_calls", ())]
    return (
        "user" in roles[:2]
        and roles[0] in ("system", "user")
        and all(later in follows[earlier] for earlier, later in pairwise(roles))
        and calls == [message.get("tool_call_id") for message in messages if message["role"] == "tool"]
        and not any(_is_blank(message) for message in messages)
    )


def _is_blank(message: Json) -> bool:
    content = message["content"]
    return isinstance(content, str) and not content.strip() and not (content == "" and "tool_calls" in message)
