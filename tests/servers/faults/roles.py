"""Roles, empty messages, and the system prompt of count_tokens."""

from ..changes import bodies, each_block, each_message, messages, rejects
from ..kit import CT, TAGGED, TK
from .fault import Fault, under


def blanked(role, **where):
    return each_message(lambda message: message["role"] == role and message.update(content=""), **where)


def each_sent(edit, on=TK):
    return bodies(lambda body: [edit(message) for message in body.get("messages") or ()], on)


def sent_if(keep, on=TK):
    return bodies(lambda b: b.get("messages") and b.update(messages=list(filter(keep, b["messages"]))), on)


def any_sent(when, on=TK):
    return rejects(lambda body: any(map(when, body.get("messages") or ())), on)


def parts_lost(role):
    return each_sent(lambda m: m["role"] == role and isinstance(m.get("content"), list) and m.update(content=""))


def later_developer_as_user(body):
    for message in (body.get("messages") or [])[1:]:
        if message["role"] == "developer":
            message["role"] = "user"


def is_empty(message):
    return not message.get("content") and not message.get("tool_calls") and message["role"] != "tool"


def keeps_empty(when, on):
    # The reference keeps the turn of a message whose only part is of a kind that it does not know.
    return each_sent(lambda m: is_empty(m) and when(m) and m.update(content=[{"type": "nothing"}]), on)


def has_text(message):
    content = message.get("content")
    return not isinstance(content, list) or any(part["type"] not in ("image", "image_url") for part in content)


def system_as(kind, rewrite):
    return bodies(lambda body: isinstance(body.get("system"), kind) and body.update(system=rewrite(body["system"])), CT)


FAULTS = [
    *under(
        "roles.counted",
        Fault("system-message-left-out-on-tk", sent_if(lambda message: message["role"] != "system")),
        Fault("assistant-text-left-out", blanked("assistant")),
        Fault("assistant-text-left-out-on-ct", blanked("assistant", on=CT)),
        Fault("tool-text-left-out-for-one-model", blanked("tool", model=TAGGED)),
        Fault(
            "later-system-left-out", messages(lambda turns: turns[:1] + [m for m in turns[1:] if m["role"] != "system"])
        ),
        Fault("only-last-message", messages(lambda turns: turns[-1:])),
        Fault("system-parts-left-out", parts_lost("system")),
        Fault("assistant-parts-left-out", parts_lost("assistant")),
        Fault("tool-parts-left-out", parts_lost("tool")),
        Fault("text-parts-refused", any_sent(lambda m: m["role"] != "user" and isinstance(m.get("content"), list))),
    ),
    *under(
        "roles.developer",
        Fault("developer-vanishes", sent_if(lambda message: message["role"] != "developer")),
        Fault("developer-refused", any_sent(lambda message: message["role"] == "developer")),
        Fault("developer-as-user", each_sent(lambda m: m["role"] == "developer" and m.update(role="user"))),
        Fault("later-developer-as-user", bodies(later_developer_as_user, TK)),
        Fault("developer-parts-left-out", parts_lost("developer")),
    ),
    *under(
        "roles.empty",
        Fault("empty-message-keeps-its-turn", keeps_empty(lambda _: True, None)),
        Fault("empty-message-keeps-its-turn-on-ct", keeps_empty(lambda _: True, CT)),
        Fault("empty-list-keeps-its-turn", keeps_empty(lambda message: message.get("content") == [], None)),
        Fault("empty-system-keeps-its-turn", keeps_empty(lambda message: message["role"] == "system", TK)),
        Fault("empty-assistant-keeps-its-turn", keeps_empty(lambda message: message["role"] == "assistant", None)),
        Fault("null-content-is-a-word", each_sent(lambda m: m.get("content", "") is None and m.update(content="None"))),
        Fault("absent-content-refused", any_sent(lambda message: "content" not in message)),
        Fault("empty-content-refused-on-ct", any_sent(is_empty, CT)),
        Fault("call-only-message-taken-for-empty", sent_if(lambda message: message.get("content"))),
        Fault("image-only-message-taken-for-empty", sent_if(has_text, None)),
    ),
    *under(
        "blocks.counted",
        Fault("text-blocks-left-out", each_block("text", lambda block: block.update(text="."), CT)),
        Fault("image-blocks-left-out", each_block("image", lambda block: block.update(type="skipped"), CT)),
        Fault("tool-use-blocks-left-out", each_block("tool_use", lambda block: block.update(type="skipped"), CT)),
        Fault("tool-result-blocks-left-out", each_block("tool_result", lambda block: block.update(type="skipped"), CT)),
        Fault(
            "only-first-block",
            each_sent(lambda m: isinstance(m["content"], list) and m.update(content=m["content"][:1]), CT),
        ),
    ),
    *under(
        "system.forms",
        Fault("system-field-left-out", system_as(str | list, lambda _: None)),
        Fault("system-string-left-out", system_as(str, lambda _: None)),
        Fault("system-array-left-out", system_as(list, lambda _: None)),
        Fault("only-first-system-block", system_as(list, lambda system: system[:1])),
        Fault("system-array-printed-as-python", system_as(list, repr)),
        Fault("system-array-refused", rejects(lambda body: isinstance(body.get("system"), list), CT)),
    ),
]
