from typing import Any

Json = dict[str, Any]

_ANTHROPIC_BLOCKS = ("image", "tool_use", "tool_result", "thinking", "redacted_thinking", "document", "search_result")


def is_messages_format(body: Json) -> bool:
    """Whether a body can only be in the Anthropic format. One that fits both counts the same in either."""

    def objects(value: object) -> list[Json]:
        return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []

    blocks = (block for message in objects(body.get("messages")) for block in objects(message.get("content")))
    return (
        "system" in body
        or any("name" in tool and "function" not in tool for tool in objects(body.get("tools")))
        or any(block.get("type") in _ANTHROPIC_BLOCKS for block in blocks)
    )
