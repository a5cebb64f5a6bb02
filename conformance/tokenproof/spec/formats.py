"""Tells the two request formats apart."""

from typing import Any

_ANTHROPIC_BLOCKS = ("image", "tool_use", "tool_result", "thinking", "redacted_thinking", "document", "search_result")


def is_messages_format(body: dict[str, Any]) -> bool:
    """Whether a body has something that only Anthropic's format has. One that fits both counts the same in either."""
    if "system" in body:
        return True
    for tool in _objects(body.get("tools")):
        if "name" in tool and "function" not in tool:
            return True
    for message in _objects(body.get("messages")):
        for block in _objects(message.get("content")):
            if block.get("type") in _ANTHROPIC_BLOCKS:
                return True
    return False


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
