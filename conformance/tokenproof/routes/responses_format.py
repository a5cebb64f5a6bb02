"""A Chat Completions body in OpenAI's Responses format, as /v1/responses/input_tokens takes it.

Nothing is dropped on the way, or the server would be blamed for the loss: what the format cannot say is a ValueError.
"""

from itertools import pairwise
from typing import Any

from ..schemas import Json


def to_responses_format(body: Json) -> Json:
    translated: Json = {"model": body["model"]} if "model" in body else {}
    for field, value in _without_nulls(body).items():
        match field, value:
            case (("model" | "parallel_tool_calls"), _):
                translated[field] = value
            case "messages", list():
                translated["input"] = _items(value)
            case "tools", list():
                translated["tools"] = [_tool(tool) for tool in value]
            case "tool_choice", _:
                translated["tool_choice"] = _tool_choice(value)
            case "reasoning_effort", _:
                translated["reasoning"] = {"effort": value}
            case "response_format", {"type": "json_schema", "json_schema": dict(schema)}:
                translated["text"] = {"format": {"type": "json_schema", **schema}}
            case "response_format", {"type": "text" | "json_object"}:
                translated["text"] = {"format": value}
            case _:
                raise _no_form(f"`{field}` in a request")
    return translated


def _items(messages: list[Any]) -> list[Json]:
    items = [item for number, message in enumerate(messages) for item in _message_items(message, number)]
    # An assistant's turn is a run of items with no mark at its end, so two turns would be read as one.
    if ("assistant", "assistant") in pairwise(message["role"] for message in messages):
        raise _no_form("two assistant messages in a row")
    return items


def _message_items(message: Any, number: int) -> list[Json]:
    match message:
        case {"role": "system" | "developer" | "user" as role}:
            _allow_only(message, "a message", "role", "content")
            return [{"type": "message", "role": role, "content": _input_content(message.get("content"))}]
        case {"role": "assistant"}:
            _allow_only(message, "a message", "role", "content", "reasoning_content", "tool_calls")
            return _assistant_items(message, number)
        case {"role": "tool", "tool_call_id": str(call_id)}:
            _allow_only(message, "a tool result", "role", "content", "tool_call_id", "name")
            result = {"type": "function_call_output", "call_id": call_id, "name": message.get("name")}
            return [_without_nulls(result) | {"output": _input_content(message.get("content"))}]
    raise _no_form("a message with no known role, or a tool result with no call id")


def _assistant_items(message: Json, number: int) -> list[Json]:
    items: list[Json] = []
    if reasoning := message.get("reasoning_content"):
        thoughts = [{"type": "reasoning_text", "text": reasoning}]
        items.append({"type": "reasoning", "id": f"rs_{number}", "summary": [], "content": thoughts})
    content, calls = message.get("content"), message.get("tool_calls") or []
    if not isinstance(calls, list):
        raise _no_form("`tool_calls` that are not a list")
    if content or not calls:
        items.append(_reply(content, number))
    return items + [_call(call) for call in calls]


def _reply(content: Any, number: int) -> Json:
    reply = {"type": "message", "role": "assistant"}
    if isinstance(content, list):
        parts = [_output_part(part) for part in content]
        return {**reply, "id": f"msg_{number}", "status": "completed", "content": parts}
    return {**reply, "content": _input_content(content)}


def _input_content(content: Any) -> str | list[Json]:
    match content:
        case None:
            return ""
        case str():
            return content
        case list():
            return [_input_part(part) for part in content]
    raise _no_form("content that is neither a string nor a list")


def _input_part(part: Any) -> Json:
    match part:
        case {"type": "text", "text": str(text)}:
            _allow_only(part, "a text part", "type", "text")
            return {"type": "input_text", "text": text}
        case {"type": "image_url", "image_url": {"url": str(url)} as image}:
            _allow_only(part, "an image part", "type", "image_url")
            _allow_only(image, "an image", "url", "detail")
            return {"type": "input_image", "image_url": url, "detail": image.get("detail") or "auto"}
    raise _no_form("a part that is neither text nor an image")


def _output_part(part: Any) -> Json:
    translated = _input_part(part)
    if translated["type"] != "input_text":
        raise _no_form("an image in an assistant message")
    return {"type": "output_text", "text": translated["text"], "annotations": []}


def _call(call: Any) -> Json:
    match call:
        case {"id": str(call_id), "function": {"name": str(name), "arguments": str(arguments)} as function}:
            _allow_only(call, "a tool call", "id", "type", "function")
            _allow_only(function, "a tool call", "name", "arguments")
            return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
    raise _no_form("a tool call without an id, a function's name and arguments as a string")


def _tool(tool: Any) -> Json:
    match tool:
        case {"type": "function", "function": {"name": str()} as function}:
            _allow_only(tool, "a tool", "type", "function")
            _allow_only(function, "a tool", "name", "description", "parameters", "strict")
            # Both fields are required. Left open, `strict` is off in Chat Completions and on in Responses.
            required = {"parameters": function.get("parameters"), "strict": function.get("strict") or False}
            return {"type": "function", **_without_nulls(function), **required}
    raise _no_form("a tool that is not a named function")


def _tool_choice(choice: Any) -> str | Json:
    match choice:
        case "auto" | "none" | "required":
            return str(choice)
        case {"type": "function", "function": {"name": str(name)}}:
            return {"type": "function", "name": name}
        case {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": list(tools)}}:
            return {"type": "allowed_tools", "mode": mode, "tools": [_tool_choice(tool) for tool in tools]}
    raise _no_form("this `tool_choice`")


def _without_nulls(fields: Any) -> Json:
    return {field: value for field, value in fields.items() if value is not None}


def _allow_only(fields: Any, place: str, *allowed: str) -> None:
    for field in _without_nulls(fields):
        if field not in allowed:
            raise _no_form(f"`{field}` in {place}")


def _no_form(what: str) -> ValueError:
    return ValueError(f"there is no Responses form of {what}")
