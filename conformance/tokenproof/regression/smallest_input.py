"""The smallest input on which two sides differ. Only built-in probes are used, never the user's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..model.exchange import Json, encode
from ..routes import NotOnRoute
from ..text import excerpt
from .comparison import Comparison
from .diagnosis import changed_texts
from .local import Local
from .own_corpus import is_own
from .prompt_diff import prompt_diff
from .questions import Question, Questions
from .result import Example
from .side import Reply, Side

MAX_TRIES = 250


def examples(old: Side, new: Side, comparison: Comparison, asked: Questions) -> list[Example]:
    """One for the texts, and one for the chats unless they just follow from those."""
    changed = [key for key in comparison.moved or comparison.other_ids if not is_own(key)]
    texts = [key for key in changed_texts(comparison) if not is_own(key)]
    prompts = [key for key in comparison.prompts_differ or () if not is_own(key)]
    chats = [key for key in prompts if key in changed] or prompts
    if not chats and not texts:
        chats = changed
    shortest = (min(keys, key=lambda key: len(str(asked[key].probe.input))) for keys in (texts, chats) if keys)
    return [_example(old, new, _smallest(old, new, asked[key])) for key in shortest]


def _replies(old: Side, new: Side, question: Question) -> tuple[Reply, Reply]:
    [before], [after] = old.replies([question]), new.replies([question])
    assert before and after  # both sides answered the probe that this one was cut from
    return before, after


def _smallest(old: Side, new: Side, question: Question) -> Question:
    first_before, first_after = _replies(old, new, question)
    tries = 0

    def with_input(value: str | Json) -> Question:
        probe = replace(question.probe, input=value)
        return Question(probe, question.route, probe.request(question.route, str(new.model)))

    def differs(value: str | Json) -> bool:
        """In the same way as at first: a refusal or other ids do not stand in for a moved count."""
        nonlocal tries
        tries += 1
        if tries > MAX_TRIES:
            return False
        try:
            before, after = _replies(old, new, with_input(value))
        except NotOnRoute:
            return False
        if type(before.count) is not type(first_before.count) or type(after.count) is not type(first_after.count):
            return False
        return before != after if first_before.count == first_after.count else before.count != after.count

    if isinstance(question.probe.input, str):
        return with_input(_shrunk(question.probe.input, differs))
    body = dict(question.probe.input)

    def differs_with(key: str, kept: list[Any]) -> bool:
        return differs(body | {key: kept})

    for key in "tools", "messages":
        if isinstance(body.get(key), list):
            body[key] = _shrunk(body[key], partial(differs_with, key))
    return with_input({key: value for key, value in body.items() if value or key == "messages"})


def _shrunk[S: (str, list[Any])](items: S, differs: Callable[[S], bool]) -> S:
    """Drops ever smaller stretches for as long as the sides still differ."""
    size = max(1, len(items) // 2)
    while size:
        at = 0
        while at < len(items):
            if differs(candidate := items[:at] + items[at + size :]):
                items = candidate
            else:
                at += size
        size = min(size // 2, max(1, len(items) // 2))
    return items


def _example(old: Side, new: Side, question: Question) -> Example:
    before, after = _replies(old, new, question)
    shown = excerpt(encode(question.probe.input).decode(), 600)
    example = Example(question.route.name, shown, before.count, after.count)
    if isinstance(old, Local) and isinstance(new, Local):
        example.prompt_diff = prompt_diff(old.prompt(question.request), new.prompt(question.request))
    if not example.prompt_diff:
        example.old_view, example.new_view = _view(old, new, question), _view(new, old, question)
    return example


def _view(side: Side, other: Side, question: Question) -> str:
    if not isinstance(side, Local):
        return ""
    prompt = side.prompt(question.request)
    if prompt == question.probe.input or isinstance(other, Local):
        return excerpt(" ".join(map(side.files.readable, side.loaded.vocabulary.split(prompt))), 400)
    return excerpt(prompt, 500)
