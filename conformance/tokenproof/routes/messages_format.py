"""A Chat Completions body in the Anthropic Messages format, so that a case is written once for both endpoints."""

import json
from itertools import groupby, takewhile

from ..model.exchange import Json


def to_messages_format(body: Json) -> Json:
    translated = dict(body)
    if "tools" in body:
        translated["tools"] = [_tool(tool["function"]) for tool in body["tools"]]
    if "messages" not in body:
        return translated
    system = list(takewhile(lambda message: message["role"] in ("system", "developer"), body["messages"]))
    if system:
        translated["system"] = _content(system[0]) if len(system) == 1 else [b for m in system for b in _blocks(m)]
    messages = translated["messages"] = []
    for is_result, run in groupby(body["messages"][len(system) :], lambda message: message["role"] == "tool"):
        if is_result:
            results = [{"type": "tool_result", "tool_use_id": m["tool_call_id"], "content": _content(m)} for m in run]
            messages.append({"role": "user", "content": results})
        else:
            messages += map(_turn, run)
    return translated


def to_block(part: Json) -> Json:
    if part["type"] != "image_url":
        return part
    url = part["image_url"]["url"]
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    header, _, data = url.partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": header.removeprefix("data:"), "data": data}}


def _tool(function: Json) -> Json:
    return {"input_schema" if key == "parameters" else key: value for key, value in function.items()}


def _content(message: Json) -> str | list[Json]:
    content = message.get("content")
    return list(map(to_block, content)) if isinstance(content, list) else content or ""


def _blocks(message: Json) -> list[Json]:
    content = _content(message)
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def _turn(message: Json) -> Json:
    role = "system" if message["role"] == "developer" else message["role"]
    thinking = message.get("reasoning_content")
    before = [{"type": "thinking", "thinking": thinking, "signature": "c2lnbmF0dXJl"}] if thinking else []
    after = [
        {
            "type": "tool_use",
            "id": c["id"],
            "name": c["function"]["name"],
            "input": json.loads(c["function"]["arguments"]),
        }
        for c in message.get("tool_calls") or ()
    ]
    return {"role": role, "content": before + _blocks(message) + after if before or after else _content(message)}
