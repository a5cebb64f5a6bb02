"""Finds the form in which a template reads a conversation, by trying it on samples.

Given a form that it does not expect, a template may raise, print nothing, or print Python's idea of a list.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from ..conversation import Json, texts_of, tool_call
from .clock import TookTooLong
from .printing import to_json

ROLES = frozenset({"system", "user", "assistant", "tool"})
Render = Callable[[list[Json], list[Json]], str]


@dataclass(frozen=True, slots=True)
class Form:
    several_parts: frozenset[str] = frozenset()
    """The roles that may have several text parts. Those of other roles are joined."""
    only_lists: frozenset[str] = frozenset()
    """The roles whose content must be a list, even of one part."""
    string_arguments: bool = False
    null_beside_calls: bool = False
    """A message with calls and no text must have null for content."""
    reasoning_names: tuple[str, ...] = ("thinking",)
    """Further names for `reasoning_content`. transformers always sets `thinking`."""

    def of(self, message: Json) -> Json:
        role, content = message["role"], message.get("content", "")
        changes: Json = {}
        if isinstance(content, list) and role not in self.several_parts:
            content = changes["content"] = "".join(texts_of(message))
        if role in self.only_lists and isinstance(content, str):
            changes["content"] = [{"type": "text", "text": content}]
        if "tool_calls" in message:
            if self.null_beside_calls and not content:
                changes["content"] = None
            if self.string_arguments:
                changes["tool_calls"] = with_string_arguments(message["tool_calls"])
        if "reasoning_content" in message:
            changes.update(dict.fromkeys(self.reasoning_names, message["reasoning_content"]))
        return message | changes if changes else message


def with_string_arguments(calls: list[Json]) -> list[Json]:
    def encoded(function: Json) -> Json:
        arguments = function["arguments"]
        return {**function, "arguments": arguments if isinstance(arguments, str) else to_json(arguments)}

    return [{**call, "function": encoded(call["function"])} for call in calls]


def _says(role: str, **fields: object) -> Json:
    return {"role": role, "content": [{"type": "text", "text": f"Q{role}{n}Q"} for n in (1, 2)], **fields}


_SYSTEM, _USER, _REPLY = map(_says, ("system", "user", "assistant"))
_CALL = _says("assistant", tool_calls=[tool_call("call00001", "lookup", {"key": "Qargument1Q"})])
_RESULT = _says("tool", tool_call_id="call00001")
_SCHEMA = {"type": "object", "properties": {"key": {"type": "string", "description": "A key"}}, "required": ["key"]}
_TOOLS = [{"type": "function", "function": {"name": "lookup", "description": "Looks up", "parameters": _SCHEMA}}]
_SAMPLES: list[tuple[list[Json], list[Json]]] = [
    ([_USER], []),
    ([_SYSTEM, _USER], []),
    ([_USER, _REPLY, _USER], []),
    ([_USER, _SYSTEM], []),
    ([_SYSTEM, _USER], _TOOLS),
    ([_USER, _CALL, _RESULT], _TOOLS),
    ([_USER, {**_CALL, "content": ""}, _RESULT], _TOOLS),
    ([_USER, {**_CALL, "content": "", "reasoning_content": "Qreasoning1Q"}, _RESULT], _TOOLS),
]
_MARK = re.compile(r"Q([a-z]+)(\d)Q")
_QUOTE = r"""(?:\\?["']|&#3[49];)"""
_PRINTED_PART = re.compile(rf"text{_QUOTE}: ?{_QUOTE}(?:{_MARK.pattern})+")


def find_form(render: Render) -> Form:
    """The form that brings most of the samples into the prompt; among equals, the one nearest to what was sent."""
    samples = dict(enumerate(_SAMPLES))

    def shown(form: Form) -> set[tuple[int, str, str]]:
        marks = set()
        for number, (messages, tools) in list(samples.items()):
            try:
                prompt = render([form.of(message) for message in messages], tools)
            except TookTooLong:
                del samples[number]
            except Exception:  # the template refuses this sample, or cannot read this form
                continue
            else:
                marks |= {(number, kind, part) for kind, part in _MARK.findall(_PRINTED_PART.sub("", prompt))}
        return marks

    form = Form()
    best = shown(form)
    for change in _changes():
        candidate = change(form)
        if (marks := shown(candidate)) > best:
            form, best = candidate, marks
    for role in ROLES & {kind for _, kind, _ in best}:
        candidate = replace(form, several_parts=form.several_parts | {role})
        if shown(candidate) >= best:
            form = candidate
    return form


def _changes() -> Iterator[Callable[[Form], Form]]:
    yield lambda form: replace(form, only_lists=ROLES)
    yield lambda form: replace(form, string_arguments=True)
    yield lambda form: replace(form, null_beside_calls=True)
    yield lambda form: replace(form, string_arguments=True, null_beside_calls=True)
    for role in sorted(ROLES):
        yield partial(_switch_lists, role)
    yield lambda form: replace(form, reasoning_names=("thinking", "reasoning"))


def _switch_lists(role: str, form: Form) -> Form:
    return replace(form, only_lists=form.only_lists ^ {role})
