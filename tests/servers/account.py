"""A double of the paid side of the API: generation that reports only its usage, and the balance that pays for it."""

import json
import threading

from tokenproof_reference.errors import wrong_fields
from tokenproof_reference.wire.body import decode

CHAT, RESPONSES, MESSAGES = GENERATION_PATHS = ("/v1/chat/completions", "/v1/responses", "/v1/messages")


class Account:
    def __init__(self, counter):
        self.counter = counter
        self.balance, self.log = 1_000_000_000, []
        self._prompts = set()
        self._lock = threading.Lock()

    def answer(self, path, body):
        if path == "/balance":
            return {"balance": self.balance, "log": list(self.log)}
        request = decode(body)
        try:
            tokens = self.input_tokens(path, request)
        except (AttributeError, KeyError, TypeError) as error:
            raise wrong_fields(repr(error)) from None
        prompt = json.dumps([request.get(key) for key in ("model", "system", "tools", "messages", "input")])
        with self._lock:
            cached = tokens * 3 // 4 if prompt in self._prompts else 0
            self._prompts.add(prompt)
            self.balance -= tokens + 1
            self.log.append({"path": path, "tokens": tokens})
        return {"model": request["model"], "usage": self.usage(path, tokens, cached)}

    def input_tokens(self, path, request):
        if path == MESSAGES:
            return self.counter.count_tokens(request)
        request.pop("text", None)  # on these paths it is no input
        return self.counter.tokenize(_as_chat(request) if path == RESPONSES else request)

    def usage(self, path, tokens, cached):
        if path == MESSAGES:
            read = {"cache_read_input_tokens": cached} if cached else {}
            return {"input_tokens": tokens - cached, **read, "output_tokens": 1}
        taken, made = ("prompt_tokens", "completion_tokens") if path == CHAT else ("input_tokens", "output_tokens")
        return {taken: tokens, f"{taken}_details": {"cached_tokens": cached}, made: 1, "total_tokens": tokens + 1}


def _as_chat(request):
    items = request["input"]
    messages = [{"role": "system", "content": request.get("instructions")}]
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        if item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": item})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": _content(item["output"])})
        else:
            messages.append({"role": item["role"], "content": _content(item["content"])})
    tools = [
        {"type": "function", "function": {key: value for key, value in tool.items() if key != "type"}}
        for tool in request.get("tools") or ()
    ]
    return {"model": request["model"], "messages": messages, "tools": tools}


def _content(content):
    if not isinstance(content, list):
        return content
    return [{**part, "type": "image_url" if part["type"] == "input_image" else "text"} for part in content]
