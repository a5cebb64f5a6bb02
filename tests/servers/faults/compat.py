"""What real clients send, and agreement between the two formats."""

import json

from ..changes import blocks, bodies, each_message, each_tool, gate, parts, refuse, rejects, totals
from ..kit import CT, TK
from .fault import Fault, under


def refuses_field(name, on=CT):
    return rejects(lambda body: name in body, on)


def refuses_block(kind):
    return rejects(lambda body: blocks(body, kind), CT)


def adds_for(name, words):
    """A turn is added when `words(value)` has something to say of a field."""

    def edit(body):
        if body.get(name) and (text := words(body[name])):
            body["messages"].append({"role": "user", "content": text})

    return bodies(edit, CT)


def tool_choice_none(body):
    if body.get("tool_choice") == {"type": "none"}:
        body.pop("tools", None)


def only_chosen_tool(body):
    choice = body.get("tool_choice")
    if isinstance(choice, dict) and "name" in choice and body.get("tools"):
        body["tools"] = [tool for tool in body["tools"] if tool["name"] == choice["name"]]


def header_ignored(name):
    return gate(lambda call: call.headers.pop(name, None), CT)


def refuses_call(when, status, message):
    return gate(lambda call: when(call) and refuse(status, message), CT)


def cache_control_on(items):
    return rejects(lambda body: any("cache_control" in item for item in items(body) or ()), CT)


FAULTS = [
    *under(
        "compat.ignored",
        *(
            Fault(f"{name.replace('_', '-')}-refused", refuses_field(name))
            for name in ("tool_choice", "max_tokens", "temperature", "top_p", "stop_sequences", "stream", "thinking")
        ),
        Fault("streaming-refused", rejects(lambda body: body.get("stream"), CT, 400, "a count cannot be streamed")),
        Fault("stop-sequences-counted", adds_for("stop_sequences", json.dumps)),
        Fault("thinking-adds-a-preamble", adds_for("thinking", lambda value: "enabled" in str(value) and "Think.")),
        Fault("forced-tool-adds-a-notice", adds_for("tool_choice", lambda v: "auto" not in str(v) and "Use a tool.")),
        Fault("tool-choice-none-drops-tools", bodies(tool_choice_none, CT)),
        Fault("only-chosen-tool-counted", bodies(only_chosen_tool, CT)),
    ),
    *under(
        "compat.real-body",
        Fault("metadata-refused", refuses_field("metadata")),
        Fault("top-k-refused", refuses_field("top_k")),
        Fault("cache-control-refused-on-blocks", cache_control_on(blocks)),
        Fault("cache-control-refused-on-tools", cache_control_on(lambda body: body.get("tools"))),
        Fault("cache-control-refused-on-system", cache_control_on(lambda body: body.get("system"))),
        Fault("thinking-block-refused", refuses_block("thinking")),
        Fault(
            "result-as-blocks-refused",
            rejects(lambda b: any(isinstance(r.get("content"), list) for r in blocks(b, "tool_result")), CT),
        ),
        Fault(
            "chat-parameters-refused", rejects(lambda body: body.keys() - {"model", "text", "messages", "tools"}, TK)
        ),
    ),
    *under(
        "compat.clients",
        Fault("x-api-key-ignored", header_ignored(b"x-api-key")),
        Fault("bearer-ignored-on-ct", header_ignored(b"authorization")),
        Fault("query-string-breaks-route", refuses_call(lambda call: call.query, 404, "no such path")),
        Fault(
            "version-header-required", refuses_call(lambda c: b"anthropic-version" not in c.headers, 400, "no version")
        ),
        Fault("beta-flags-refused", refuses_call(lambda call: b"anthropic-beta" in call.headers, 400, "unknown beta")),
        Fault(
            "list-of-beta-flags-refused",
            refuses_call(lambda c: b"," in c.headers.get(b"anthropic-beta", b""), 400, "unknown beta"),
        ),
        Fault(
            "both-key-headers-refused",
            refuses_call(lambda c: {b"x-api-key", b"authorization"} <= c.headers.keys(), 401, "Invalid API key"),
        ),
    ),
    *under(
        "compat.newer-blocks",
        Fault("redacted-thinking-refused", refuses_block("redacted_thinking")),
        Fault("document-refused", refuses_block("document")),
        Fault("tool-reference-refused", refuses_block("tool_reference")),
        Fault(
            "tool-without-schema-refused",
            rejects(lambda b: any("input_schema" not in t for t in b.get("tools") or ()), CT),
        ),
        Fault("system-turn-refused-on-ct", rejects(lambda b: any(m["role"] == "system" for m in b["messages"]), CT)),
    ),
    *under(
        "parity.endpoints",
        Fault("ct-one-token-higher", totals(lambda count: count + 1, on=CT)),
        Fault("ct-system-sent-as-user", each_message(lambda m: m["role"] == "system" and m.update(role="user"), on=CT)),
        Fault(
            "ct-result-sent-as-assistant",
            each_message(lambda m: m["role"] == "tool" and m.update(role="assistant"), on=CT),
        ),
        Fault("ct-tools-marked-not-strict", each_tool(lambda tool: tool.update(strict=False), on=CT)),
        Fault("parts-joined-differently-on-ct", parts(lambda content: "\n\n".join(p["text"] for p in content), on=CT)),
    ),
]
