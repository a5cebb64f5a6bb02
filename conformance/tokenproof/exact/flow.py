"""The reference's flow under a reading of the open points and, in a diagnosis, with one mistake."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import msgspec

from tokenproof_reference import (
    ApiError,
    Conversation,
    LoadError,
    Model,
    Prompt,
    Segment,
    Vocabulary,
    image_tokens,
    parse,
    sorted_keys,
    texts_of,
    to_json,
)

from ..model.exchange import Json, Request
from ..spec.api import shared
from .determined import has_only_known_parts, is_orderly
from .questions import Expected, Question
from .readings import Choices, departures, points

_MASK = "\ue000"


class Reading(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What the readings in cases/shared/readings.yaml can set."""

    options: Json = {}
    join: dict[str, str] = {}
    uncounted_ending: int = 0
    uncut: bool = False
    plain_text: bool = False
    spellings: str = ""
    sort: str = ""
    name_results: bool = False
    no_text: str = ""
    sort_arguments: bool = False
    arguments: str | Json | None = None
    drop_thinking: bool = False
    last_assistant: str = ""
    skips: frozenset[str] = frozenset()


@lru_cache(4096)
def _reading(*choices: tuple[str, str]) -> Reading:
    settings: Json = {"options": {}, "join": {}, "skips": set()}
    for point, reading in choices:
        for name, value in points()[point].readings[reading].items():
            if name == "skips":
                settings[name].add(value)
            elif name in ("options", "join"):
                settings[name] |= value
            else:
                settings[name] = value
    return msgspec.convert(settings, Reading)


def _unchanged(value: Any, *_: Any) -> Any:
    return value


@dataclass(frozen=True)
class Flow:
    model: Model
    reading: Reading = field(default_factory=Reading)
    edit_input: Callable[[Any, Request], Any] = _unchanged
    """Takes and gives a text or a Conversation."""
    edit_prompt: Callable[[Prompt, Any], Prompt] = _unchanged

    def under(self, choices: Choices) -> Flow:
        return replace(self, reading=_reading(*departures(choices).items()))

    def expect(self, question: Question) -> Expected | None:
        """None if the model's files refuse the request."""
        try:
            whole = self._expect(question.request, question.wants_ids)
            return Expected(whole.total - self._expect(question.frame).total) if question.frame else whole
        except ApiError, LoadError:
            return None

    def _expect(self, request: Request, wants_ids: bool = False) -> Expected:
        counted, prompt = self.lay_out(request)
        images, ending = 0, 0
        if isinstance(counted, Conversation):
            images, ending = sum(map(image_tokens, counted.images)), self.reading.uncounted_ending
        if images or not wants_ids:  # an image has no ids that all servers agree on
            return Expected(self._vocabulary.count_prompt(prompt) - ending + images)
        ids = self._vocabulary.ids(prompt)
        return Expected(len(ids) - ending, ids[: len(ids) - ending])

    @property
    def _vocabulary(self) -> Vocabulary:
        return replace(self.model.vocabulary, cut=None) if self.reading.uncut else self.model.vocabulary

    def lay_out(self, request: Request) -> tuple[str | Conversation, Prompt]:
        counted = self.edit_input(parsed(request), request)
        if isinstance(counted, str):
            prompt = [Segment(counted, self.reading.plain_text)]
        else:
            prompt = self._prompt(counted, request)
        return counted, self.edit_prompt(prompt, counted)

    def determines(self, request: Request) -> bool:
        """Whether it has one right count, once a server's choices are known."""
        try:
            counted = parsed(request)
        except ApiError:
            return False
        known = has_only_known_parts(request.endpoint, request.value or {})
        return known and (isinstance(counted, str) or is_orderly(counted.messages))

    def leaves_open(self, request: Request) -> bool:
        """Whether correct servers that make these choices may still differ on it."""
        reading = self.reading
        if not (reading.plain_text or reading.spellings or reading.skips):
            return False
        if isinstance(counted := parsed(request), str):
            return reading.plain_text and self._holds_unprobed_spelling(counted)
        if "thinking" in reading.skips and any("reasoning_content" in message for message in counted.messages):
            return True
        if "last-assistant" in reading.skips and counted.messages[-1]["role"] == "assistant":
            return True
        return bool(reading.spellings) and self._holds_unprobed_spelling(to_json([counted.messages, counted.tools]))

    def _holds_unprobed_spelling(self, text: str) -> bool:
        """Servers that count spellings as plain text differ on which added tokens that covers."""
        probed = shared("snippets")["special-spellings"]
        added = self.model.vocabulary.tokenizer.added_tokens.values()
        return any(token.content in text for token in added if token.content not in probed)

    def _prompt(self, conversation: Conversation, request: Request) -> Prompt:
        reading = self.reading
        options = self.model.options | reading.options
        if reading.last_assistant and conversation.messages[-1:] and conversation.messages[-1]["role"] == "assistant":
            options["add_generation_prompt"] = False
        model = replace(self.model, options=options)
        conversation.tools = [_SORTED[reading.sort](tool) for tool in conversation.tools]
        _read_messages(conversation, reading, request)
        prompt = _with_spellings(model, conversation, reading.spellings)
        if reading.arguments is None:
            return prompt
        try:
            strings = _arguments_as_strings(conversation, reading.arguments, request)
            with_strings = _with_spellings(model, conversation, reading.spellings)
        except ApiError:
            return prompt
        whole = "".join(text for text, _ in with_strings)
        return prompt if any(to_json(string) in whole for string in strings) else with_strings


def parsed(request: Request) -> Any:
    """A text or a Conversation. Raises ApiError."""
    counted = parse("tokenize" if request.endpoint == "tokenize" else "count_tokens", request.value).input
    if counted is None:
        raise ApiError(400, "there is nothing to count")
    return counted


def functions_called(conversation: Conversation) -> Iterator[Json]:
    return (call["function"] for message in conversation.messages for call in message.get("tool_calls", ()))


def calls_sent_without_text(conversation: Conversation, request: Request) -> list[Json]:
    """The calling messages whose content was null or absent; the reference gives them the empty string."""
    sent = (request.value or {})["messages"]
    with_string = {m["tool_calls"][0]["id"] for m in sent if m.get("tool_calls") and m.get("content") == ""}
    bare = (m for m in conversation.messages if "tool_calls" in m and not m["content"])
    return [message for message in bare if message["tool_calls"][0]["id"] not in with_string]


def _sorted_schema(tool: Json) -> Json:
    return {**tool, "function": {key: sorted_keys(value) for key, value in tool["function"].items()}}


_SORTED: dict[str, Callable[[Json], Json]] = {
    "": _unchanged,
    "tools": sorted_keys,
    "functions": lambda tool: {**tool, "function": sorted_keys(tool["function"])},
    "schemas": _sorted_schema,
}


def _read_messages(conversation: Conversation, reading: Reading, request: Request) -> None:
    names: dict[str, str] = {}
    textless = calls_sent_without_text(conversation, request) if reading.no_text == "unless-sent" else []
    for message in conversation.messages:
        if message["role"] in reading.join:
            message["content"] = reading.join[message["role"]].join(texts_of(message))
        if reading.drop_thinking:
            message.pop("reasoning_content", None)
        names |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())}
        if reading.name_results and message.get("tool_call_id") in names:
            message["name"] = names[message["tool_call_id"]]
        if reading.no_text == "always" and "tool_calls" in message and not message["content"]:
            textless.append(message)
    for message in textless:
        del message["content"]
    for function in functions_called(conversation) if reading.sort_arguments else ():
        function["arguments"] = sorted_keys(function["arguments"])


def _arguments_as_strings(conversation: Conversation, style: str | Json, request: Request) -> list[str]:
    functions = list(functions_called(conversation))
    sent = [
        call["function"]["arguments"] for m in (request.value or {})["messages"] for call in m.get("tool_calls") or ()
    ]
    if isinstance(style, dict) or len(sent) != len(functions):
        sent = [to_json(function["arguments"], **(style if isinstance(style, dict) else {})) for function in functions]
    for function, string in zip(functions, sent, strict=True):
        function["arguments"] = string
    return sent


@lru_cache(32)
def _special_pattern(spellings: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True))) or '(?!)'})")


def _with_spellings(model: Model, conversation: Conversation, spellings: str) -> Prompt:
    if spellings != "plain":
        prompt = model.prompt(conversation)
        return [Segment(text) for text, _ in prompt] if spellings == "token" else prompt
    # A mask inside the user's spellings keeps them apart from the template's own, until the prompt is split.
    special = _special_pattern(tuple(model.vocabulary.special_spellings()))
    whole = to_json(conversation.messages)
    if not special.search(whole):
        return model.prompt(conversation)
    masked = msgspec.json.decode(special.sub(lambda found: f"{found[0][:-1]}{_MASK}{found[0][-1]}", whole))
    return [
        Segment(piece.replace(_MASK, ""), plain or not at % 2)
        for text, plain in model.prompt(replace(conversation, messages=masked))
        for at, piece in enumerate(special.split(text))
    ]
