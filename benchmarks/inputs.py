"""Chat Completions bodies that never repeat, the same ones in every run.

The text is random lines of Python's standard library: code and prose, as agents send, with the long tail of words
that real text has. Every eighth line ends in a new word, which no cache of words can hold.
"""

import json
import sysconfig
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

Json = dict[str, Any]

MODEL = "smollm2"
LETTERS = "abcdefghijklmnopqrstuvwxyz" * 4 + "0123456789éüñжы語文"
random = Random(1)


@cache
def _lines() -> list[str]:
    root = Path(sysconfig.get_path("stdlib"))
    skipped = {"site-packages", "test", "encodings"}
    files = sorted(path for path in root.rglob("*.py") if skipped.isdisjoint(path.relative_to(root).parts))
    lines = (line for path in files for line in path.read_text("utf-8", "ignore").splitlines())
    return [line for line in lines if line.strip() and line.isprintable()]


def new_word() -> str:
    return "".join(random.choices(LETTERS, k=7))


def text(size: int) -> str:
    """At most `size` bytes, and within a few of it."""
    lines = random.choices(_lines(), k=size // 30 + 8)
    lines[::8] = [f"{line} {new_word()}" for line in lines[::8]]
    return "\n".join(lines).strip().encode()[:size].decode(errors="ignore")


def _chat(*messages: Json, **fields: Any) -> Json:
    return {"model": MODEL, "messages": list(messages), **fields}


def _say(role: str, content: str, **fields: Any) -> Json:
    return {"role": role, "content": content, **fields}


def tiny() -> Json:
    return _chat(_say("user", f"{new_word()} {text(32)}"))


def small() -> Json:
    return _chat(*(_say(role, text(120)) for role in ("system", "user", "assistant", "user")))


def agent() -> Json:
    """100 KB: a system prompt, 20 tools, and 40 calls with their results."""
    tools = [_tool(f"tool_{number}") for number in range(20)]
    messages = [_say("system", text(4000)), _say("user", text(400))]
    for number in range(40):
        function = {"name": f"tool_{number % 20}", "arguments": json.dumps({"field_0": text(60)})}
        call = {"id": f"call{number:05}", "type": "function", "function": function}
        messages += [_say("assistant", text(150), tool_calls=[call]), _say("tool", text(1500), tool_call_id=call["id"])]
    return _chat(*messages, tools=tools)


def _tool(name: str) -> Json:
    fields = {f"field_{number}": {"type": "string", "description": text(60)} for number in range(4)}
    schema = {"type": "object", "properties": fields, "required": ["field_0"]}
    return {"type": "function", "function": {"name": name, "description": text(250), "parameters": schema}}


def huge_message() -> Json:
    return _chat(_say("user", text(4_000_000)))


def huge_text() -> Json:
    return {"model": MODEL, "text": text(4_000_000)}
