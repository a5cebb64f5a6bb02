"""Known causes of a wrong count. Each is the reference's flow with one mistake."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tokenproof_reference.conversation import Conversation, Prompt, Segment, texts_of
from tokenproof_reference.layouts.sandbox import to_json
from tokenproof_reference.model import Model

from ..model.exchange import Exchange, Request
from ..schemas import Json
from .flow import Flow, calls_sent_without_text, functions_called, parsed


@dataclass(frozen=True)
class Cause:
    says: str
    flow: Flow
    also_breaks: str = ""


def causes(
    flow: Flow, wrong: list[Exchange], others: list[Model], unnormalised: Callable[[], Model]
) -> Iterator[Cause]:
    """The likelier first. `wrong` holds the mismatches, smallest first."""
    bare_text = isinstance(parsed(wrong[0].request), str)
    if not bare_text:
        model = replace(flow.model, options=flow.model.options | {"add_generation_prompt": False})
        yield Cause("the opening of the reply is left out", replace(flow, model=model))
    yield from _arithmetic(flow, wrong, bare_text)
    for other in others:
        tokenizer, template = replace(flow.model, vocabulary=other.vocabulary), replace(flow.model, layout=other.layout)
        yield Cause(
            f"these counts are those of {other.id}'s tokenizer", replace(flow, model=tokenizer), "count.own-tokenizer"
        )
        if not bare_text and other.layout:
            yield Cause(f"chats are laid out by {other.id}'s template", replace(flow, model=template))
            yield Cause(
                f"these counts are those of {other.id}'s tokenizer and template",
                replace(flow, model=other),
                "count.own-tokenizer",
            )
    as_sent = "text.as-sent" if bare_text else ""
    for says, edit in _TEXT_EDITS.items():
        yield Cause(says, replace(flow, edit_input=partial(_edit_texts, edit)), as_sent)
    if bare_text:
        yield Cause("a text is laid out as a chat", replace(flow, edit_input=_as_user_turn), as_sent)
    else:
        yield Cause(
            "the prompt is encoded as one string, not segment by segment", replace(flow, edit_prompt=_as_one_string)
        )
        for says, (rule, change) in _CONVERSATION_EDITS.items():
            yield Cause(says, replace(flow, edit_input=partial(_edit_conversation, change)), rule)
        for says, style in _JSON_STYLES.items():
            for place, values in _JSON_PLACES.items():
                yield Cause(says.format(place), replace(flow, edit_prompt=partial(_restyle, style, values)))
    yield Cause("the tokenizer's normaliser is skipped", replace(flow, model=unnormalised()), "count.own-tokenizer")


def _arithmetic(flow: Flow, wrong: list[Exchange], bare_text: bool) -> Iterator[Cause]:
    kind = "text" if bare_text else "chat"
    for offset in dict.fromkeys(((wrong[0].count or 0) - (flow.count(wrong[0].request) or 0), 1)):
        why = f"a constant is {'added' if offset > 0 else 'taken off'}"
        if bare_text and offset in (1, 2):
            why = "a begin token or an end token is added" if offset == 1 else "a begin and an end token are added"
        elif offset == 1:
            why = "the begin token is added twice (or another special token is added around the prompt)"
        says = f"every {kind} is {abs(offset):,} {'over' if offset > 0 else 'under'}: {why}"
        # Many servers answer the empty text before they count.
        for empty in (offset, 0):
            shifted = replace(
                flow, edit_count=partial(lambda by, zero, count: count + by if count else zero, offset, empty)
            )
            yield Cause(says, shifted, "text.as-sent" * bare_text)
    if len(wrong) == 1 and (wrong[0].count or 0) < 256:  # one small count would fit any cap or padding
        return
    cap = max(exchange.count or 0 for exchange in wrong)
    yield Cause(
        f"capped at {cap:,}: the input is truncated", replace(flow, edit_count=partial(min, cap)), "count.whole"
    )
    floor = min(exchange.count or 0 for exchange in wrong)
    yield Cause(f"padded to {floor:,}: the tokenizer's padding is on", replace(flow, edit_count=partial(max, floor)))


_TEXT_EDITS: dict[str, Callable[[str], str]] = {
    "whitespace around a text is trimmed": str.strip,
    "whitespace after a text is trimmed": str.rstrip,
    "whitespace before a text is trimmed": str.lstrip,
    "runs of whitespace are collapsed": partial(re.compile(r"\s+").sub, " "),
    "CRLF is turned into LF": lambda text: text.replace("\r\n", "\n"),
    "a space is put before a text": lambda text: text and f" {text}",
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


def _arguments_as(encode: Callable[[Any], Any]) -> Change:
    return lambda chat, _: [call.update(arguments=encode(call["arguments"])) for call in functions_called(chat)]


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
    "null content is printed as a word, None": ("", _null_as("None")),
    "null content is printed as a word, null": ("", _null_as("null")),
    "a list of parts is printed as Python spells it": ("roles.counted", _parts_as(repr)),
    "a list of parts is printed as JSON": ("roles.counted", _parts_as(to_json)),
    "a list of parts is left out": ("roles.counted", _parts_as(lambda _: "")),
    "images are left out": ("image.patches", lambda chat, _: chat.images.clear()),
} | {
    f'an unset field leaks into each tool: "{name}": {to_json(unset)}': (
        "",
        _functions(partial(lambda extra, f: f | extra, {name: unset})),
    )
    for name in ("strict", "defer_loading")
    for unset in (None, False)
}


def _escaping(characters: str, dump: Callable[..., str] = to_json) -> Callable[..., str]:
    escapes = {ord(c): "\\/" if c == "/" else f"\\u{ord(c):04x}" for c in characters}
    return lambda value, **style: dump(value, **style).translate(escapes)


def _styled(**changes: Any) -> Callable[..., str]:
    return lambda value, **style: to_json(value, **{**style, **changes})


_JSON_STYLES: dict[str, Callable[..., str]] = {
    "non-ASCII in {} is escaped": json.dumps,
    "HTML characters in {} are escaped": _escaping("<>&"),
    "HTML characters and apostrophes in {} are escaped": _escaping("<>&'"),
    "non-ASCII and HTML characters in {} are escaped, as by Jinja's own tojson": _escaping("<>&'", json.dumps),
    "slashes in {} are escaped": _escaping("/"),
    "the JSON of {} is packed, without spaces": _styled(separators=(",", ":")),
    "the JSON of {} is indented": _styled(indent=2),
}
_JSON_PLACES: dict[str, Callable[[Conversation], list[Any]]] = {
    "tools and calls": lambda chat: [chat.tools, *functions_called(chat)],
    "tools": lambda chat: [chat.tools],
    "calls": lambda chat: list(functions_called(chat)),
}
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
