"""Servers that lose one form of a field, in one place."""

from itertools import pairwise

from ..changes import blocks, bodies, each_block, each_message, parts, unchecked_bodies
from ..kit import CHATML, CT, TAGGED, TK
from .fault import Fault, under


def content_lost(when):
    """`when(message, previous)` picks the messages of /v1/tokenize whose content is lost."""

    def edit(body):
        turns = body.get("messages") or []
        for message, previous in zip(turns, [{}, *turns], strict=False):
            if when(message, previous):
                message["content"] = "."

    return bodies(edit, TK)


def has_parts(message, count=None):
    return isinstance(message.get("content"), list) and count in (None, len(message["content"]))


def text_lost_after(kind):
    def edit(body):
        for holder in [*body["messages"], *blocks(body, "tool_result")]:
            content = holder["content"] if has_parts(holder) else []
            for previous, block in pairwise(content):
                if previous["type"] == kind and block["type"] == "text":
                    block["text"] = "."

    return bodies(edit, CT)


def dropped_from_results(kind):
    def edit(result):
        if has_parts(result):
            result["content"] = [block for block in result["content"] if block["type"] != kind]

    return each_block("tool_result", edit, CT)


def parts_after_an_empty_one_lost(body):
    for message in filter(has_parts, body.get("messages") or ()):
        if message["content"][:1] == [{"type": "text", "text": ""}]:
            message["content"] = "."


def reasoning_dropped(when, on):
    return each_message(lambda message: when(message) and message.pop("reasoning_content", None), on=on)


def result_parts_joined_by_newline(message):
    if message["role"] == "tool" and has_parts(message):
        message["content"] = "\n".join(part["text"] for part in message["content"])


def batch_counted_as_one(body):
    if all(isinstance(chat, list) for chat in body["messages"]):
        body["messages"] = [message for chat in body["messages"] for message in chat]


SHOWS_REASONING = (TAGGED, CHATML)
FAULTS = [
    *under(
        "tools.history",
        Fault("one-part-beside-a-call-lost", content_lost(lambda m, _: m.get("tool_calls") and has_parts(m, 1))),
        Fault("parts-of-a-second-result-lost", content_lost(lambda m, p: has_parts(m) and "tool_call_id" in p)),
    ),
    *under(
        "roles.counted",
        Fault("parts-of-a-named-message-lost", content_lost(lambda m, _: "name" in m and has_parts(m))),
        Fault("text-beside-reasoning-lost", content_lost(lambda m, _: m.get("reasoning_content") and has_parts(m))),
        Fault("parts-after-an-empty-one-lost", bodies(parts_after_an_empty_one_lost)),
        Fault("text-after-an-image-lost", text_lost_after("image")),
        Fault("last-of-three-parts-doubled", parts(lambda content: content + content[2:3])),
    ),
    *under(
        "compat.real-body",
        Fault(
            "text-cached-for-an-hour-lost",
            each_block("text", lambda b: "ttl" in (b.get("cache_control") or {}) and b.update(text="."), CT),
        ),
    ),
    *under(
        "compat.newer-blocks",
        Fault("documents-add-nothing", each_block("document", lambda block: block.update(type="skipped"), CT)),
        Fault("documents-add-a-notice", each_block("document", lambda b: b.update(type="text", text="[file]"), CT)),
        Fault("document-in-a-result-lost", dropped_from_results("document")),
        Fault("search-result-in-a-result-lost", dropped_from_results("search_result")),
        Fault("text-after-redacted-thinking-lost", text_lost_after("redacted_thinking")),
    ),
    *under("limits.single", Fault("batch-of-chats-counted-as-one", unchecked_bodies(batch_counted_as_one))),
    *under(
        "parity.endpoints",
        Fault(
            "reasoning-in-a-round-dropped-on-tk",
            reasoning_dropped(lambda message: "tool_calls" in message, TK),
            models=SHOWS_REASONING,
        ),
        Fault(
            "reasoning-of-a-reply-dropped-on-ct",
            reasoning_dropped(lambda message: "tool_calls" not in message, CT),
            models=SHOWS_REASONING,
        ),
        Fault("result-parts-joined-differently-on-ct", each_message(result_parts_joined_by_newline, on=CT)),
    ),
]
