"""Known causes of a wrong count. Each is the reference's flow with one mistake."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tokenproof_reference import Conversation, Model, Prompt, Segment, texts_of, to_json

from ..model.exchange import Json, Request
from .flow import Flow, calls_sent_without_text, functions_called
from .readings import Kind


@dataclass(frozen=True)
class Mistake:
    says: str
    flow: Flow
    also_breaks: str = ""
    advice: str = ""


def mistakes(flow: Flow, kind: Kind) -> Iterator[Mistake]:
    """The likelier first. Several may say the same."""
    as_sent = "text.as-sent" if kind == "texts" else ""
    for says, edit in _TEXT_EDITS.items():
        yield Mistake(says, replace(flow, edit_input=partial(_edit_texts, edit)), as_sent)
    if kind == "texts":
        yield Mistake("a text is laid out as a chat", replace(flow, edit_input=_as_user_turn), as_sent)
        return
    unopened = replace(flow.model, options=flow.model.options | {"add_generation_prompt": False})
    yield Mistake("the opening of the reply is left out", replace(flow, model=unopened))
    as_one_string = replace(flow, edit_prompt=_as_one_string)
    yield Mistake("the prompt is encoded as one string, not segment by segment", as_one_string)
    for says, (rule, change) in _CONVERSATION_EDITS.items():
        yield Mistake(says, replace(flow, edit_input=partial(_edit_conversation, change)), rule)
    for says, change in _variants():
        yield Mistake(says, replace(flow, edit_input=partial(_edit_conversation, change)))
    for says, style in _JSON_STYLES.items():
        for values in _JSON_PLACES:
            yield Mistake(says, replace(flow, edit_prompt=partial(_restyle, style, values)))


def other_models(flow: Flow, kind: Kind, others: list[Model]) -> Iterator[Mistake]:
    for other in others:
        if kind == "texts":
            mixed = replace(flow, model=replace(flow.model, vocabulary=other.vocabulary))
            yield Mistake(f"the counts are those of {other.id}'s tokenizer", mixed, "count.own-tokenizer")
        elif other.layout:
            mixed = replace(flow, model=replace(flow.model, layout=other.layout))
            yield Mistake(f"chats are laid out by {other.id}'s template", mixed)


_TEXT_EDITS: dict[str, Callable[[str], str]] = {
    "whitespace around a text is trimmed": str.strip,
    "whitespace after a text is trimmed": str.rstrip,
    "whitespace before a text is trimmed": str.lstrip,
    "runs of whitespace are collapsed": partial(re.compile(r"\s+").sub, " "),
    "CRLF is turned into LF": lambda text: text.replace("\r\n", "\n"),
    "a space is put before a text": lambda text: text and f" {text}",
    "a byte-order mark before a text is removed": lambda text: text.removeprefix("\ufeff"),
    "text is put in lower case": str.lower,
    **{
        f"text is normalised to {form}": partial(unicodedata.normalize, form) for form in ("NFC", "NFKC", "NFD", "NFKD")
    },
}


def _edit_texts(edit: Callable[[str], str], counted: str | Conversation, _: Request) -> str | Conversation:
    if isinstance(counted, str):
        return edit(counted)
    for message in counted.messages:
        parts = [{"type": "text", "text": edit(text)} for text in texts_of(message)]
        message["content"] = parts if len(parts) > 1 else parts[0]["text"]
    return counted


def _as_user_turn(counted: Any, _: Request) -> Any:
    return Conversation([{"role": "user", "content": counted}]) if counted and isinstance(counted, str) else counted


Change = Callable[[Conversation, Request], object]


def _edit_conversation(change: Change, counted: str | Conversation, request: Request) -> str | Conversation:
    if isinstance(counted, Conversation):
        change(counted, request)
    return counted


def _without_role(role: str) -> Change:
    return lambda chat, _: setattr(chat, "messages", [m for m in chat.messages if m["role"] != role])


def _functions(edit: Callable[[Json], Json]) -> Change:
    return lambda chat, _: setattr(chat, "tools", [{**tool, "function": edit(tool["function"])} for tool in chat.tools])


def _null_as(word: str) -> Change:
    return lambda chat, request: [message.update(content=word) for message in calls_sent_without_text(chat, request)]


def _empty_as(word: str) -> Change:
    return lambda chat, _: [m.update(content=word) for m in chat.messages if "tool_calls" in m and not m["content"]]


def _trim_whole_messages(chat: Conversation, _: Request) -> None:
    for message in chat.messages:
        message["content"] = "".join(texts_of(message)).strip()


def _arguments_as(encode: Callable[[Any], Any]) -> Change:
    return lambda chat, _: [call.update(arguments=encode(call["arguments"])) for call in functions_called(chat)]


def _call_ids(rewrite: Callable[[str], str]) -> Change:
    def change(chat: Conversation, _: Request) -> None:
        for message in chat.messages:
            for call in message.get("tool_calls", ()):
                call["id"] = rewrite(call["id"])
            if "tool_call_id" in message:
                message["tool_call_id"] = rewrite(message["tool_call_id"])

    return change


def _parts_as(spell: Callable[[Any], str]) -> Change:
    return lambda chat, _: [
        m.update(content=spell(m["content"])) for m in chat.messages if isinstance(m["content"], list)
    ]


_CONVERSATION_EDITS: dict[str, tuple[str, Change]] = {
    "tools are left out": ("tools.definitions", lambda chat, _: chat.tools.clear()),
    "only the first tool is counted": ("tools.definitions", lambda chat, _: setattr(chat, "tools", chat.tools[:1])),
    "tools' descriptions are left out": (
        "tools.definitions",
        _functions(lambda f: {k: f[k] for k in f if k != "description"}),
    ),
    "tools' schemas are left out": (
        "tools.definitions",
        _functions(lambda f: {k: f[k] for k in f if k != "parameters"}),
    ),
    "the system prompt is left out": ("roles.counted", _without_role("system")),
    "tool results are left out": ("tools.history", _without_role("tool")),
    "tool calls are left out": ("tools.history", lambda chat, _: [m.pop("tool_calls", None) for m in chat.messages]),
    "call arguments are left out": ("tools.history", _arguments_as(lambda _: {})),
    "call arguments are encoded twice": ("tools.history", _arguments_as(to_json)),
    "call arguments are encoded twice, packed": (
        "tools.history",
        _arguments_as(partial(to_json, separators=(",", ":"))),
    ),
    "punctuation in call ids is replaced by _": ("tools.history", _call_ids(partial(re.compile(r"[^\w-]").sub, "_"))),
    "a list of parts is printed as Python spells it": ("roles.counted", _parts_as(repr)),
    "a list of parts is printed as JSON": ("roles.counted", _parts_as(to_json)),
    "a list of parts is left out": ("roles.counted", _parts_as(lambda _: "")),
    "images are left out": ("image.patches", lambda chat, _: chat.images.clear()),
}


def _variants() -> Iterator[tuple[str, Change]]:
    """Mistakes that take several forms."""
    yield "whitespace around a text is trimmed", _trim_whole_messages
    for word in "None", "null":
        yield "null content is printed as a word", _null_as(word)
        yield "null content is printed as a word", _empty_as(word)
    for name in "strict", "defer_loading":
        for unset in None, False:
            leak = _functions(partial(lambda extra, function: function | extra, {name: unset}))
            yield f'an unset field leaks into each tool: "{name}"', leak


def _escaping(characters: str, dump: Callable[..., str] = to_json) -> Callable[..., str]:
    escapes = {ord(c): "\\/" if c == "/" else f"\\u{ord(c):04x}" for c in characters}
    return lambda value, **style: dump(value, **style).translate(escapes)


def _styled(**changes: Any) -> Callable[..., str]:
    return lambda value, **style: to_json(value, **{**style, **changes})


_JSON_STYLES: dict[str, Callable[..., str]] = {
    "non-ASCII in JSON is escaped": json.dumps,
    "HTML characters in JSON are escaped": _escaping("<>&"),
    "HTML characters and apostrophes in JSON are escaped": _escaping("<>&'"),
    "non-ASCII and HTML characters in JSON are escaped, as by Jinja's own tojson": _escaping("<>&'", json.dumps),
    "slashes in JSON are escaped": _escaping("/"),
    "JSON is packed, without spaces": _styled(separators=(",", ":")),
    "JSON is indented": _styled(indent=2),
}
_JSON_PLACES: list[Callable[[Conversation], list[Any]]] = [
    lambda chat: [chat.tools, *functions_called(chat)],
    lambda chat: [chat.tools],
    lambda chat: list(functions_called(chat)),
]
_TEMPLATE_STYLES: list[Json] = [{}, {"separators": (",", ":")}, {"separators": (",", ":"), "sort_keys": True}]


def _restyle(
    style: Callable[..., str], values: Callable[[Conversation], list[Any]], prompt: Prompt, counted: Any
) -> Prompt:
    """Rewrites the largest pieces of JSON that the template printed."""
    pending = values(counted) if isinstance(counted, Conversation) else []
    whole = _as_one_string(prompt, counted)[0].text
    while pending:
        value = pending.pop()
        printed = next((own for own in _TEMPLATE_STYLES if to_json(value, **own) in whole), None)
        if printed is not None:
            old, new = to_json(value, **printed), style(value, **printed)
            prompt = [Segment(text.replace(old, new), plain) for text, plain in prompt]
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
    return prompt


def _as_one_string(prompt: Prompt, _: Any) -> Prompt:
    return [Segment("".join(text for text, _ in prompt))]
