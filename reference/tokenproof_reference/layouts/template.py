"""A model's own Jinja chat template, given each conversation in a form that it can read."""

import msgspec

from ..conversation import Conversation, Json, Prompt, Segment, texts_of, tool_call
from ..errors import refused_by_template
from .clock import Clock, Interrupted
from .forms import find_form
from .kimi_typescript import sorted_keys, typescript_tools
from .sandbox import CLOCK, Sandbox

_SANDBOX = Sandbox()
SECONDS, SECONDS_A_MEGABYTE = 3, 5  # of processor time, for one prompt
_SAMPLE_SECONDS = 0.2
_MANY = 50  # messages; below this a quadratic template costs nothing
_SYSTEM, _USER, _REPLY = ({"role": role, "content": f" {role} text "} for role in ("system", "user", "assistant"))
_CALL: Json = {**_REPLY, "tool_calls": [tool_call("call00001", "lookup", {})]}
_RESULT = {"role": "tool", "content": " tool text ", "tool_call_id": "call00001"}


class ChatTemplate:
    def __init__(self, source: str, special_tokens: Json) -> None:
        self.source = source
        self._template = _SANDBOX.timed_template(source)
        self._defaults = {**special_tokens, "documents": None, "add_generation_prompt": True}
        self._takes_typescript = "tools_ts_str" in source
        self._loads_tools = "tool_reference" in source
        self.form = find_form(self._render_sample)
        self._looks_up_names = self._try_looking_up_names()
        self._gathers_systems = self._try_gathering_systems()

    def __call__(self, conversation: Conversation, options: Json) -> Prompt:
        messages, tools = conversation.messages, conversation.tools
        if len(messages) > _MANY:
            messages = self._with_one_system(self._with_named_results(messages))
        messages = [self.form.of(message) for message in messages]
        if tools and self._loads_tools:
            messages = _with_tool_references(messages)
        clock = Clock(lambda: SECONDS + SECONDS_A_MEGABYTE * _megabytes(conversation))
        try:
            if tools and self._takes_typescript:
                tools = sorted_keys(tools)
                options = {"tools_ts_str": typescript_tools(tools), **options}
            return [Segment(self._render(messages, tools, options, clock))]
        except Interrupted:
            raise
        except Exception as error:  # a template is a program, and may raise anything
            raise refused_by_template(error) from None

    def _render(self, messages: list[Json], tools: list[Json], options: Json, clock: Clock) -> str:
        variables = {**self._defaults, **options, "messages": messages, "tools": tools or None, CLOCK: clock}
        return self._template.render(variables)

    def _render_sample(self, messages: list[Json], tools: list[Json]) -> str:
        return self._render(messages, tools, {}, Clock(lambda: _SAMPLE_SECONDS))

    def _alike(self, *conversations: list[Json]) -> bool:
        try:
            prompts = {self._render_sample(list(map(self.form.of, messages)), []) for messages in conversations}
        except Exception:
            return False
        return len(prompts) == 1

    def _with_named_results(self, messages: list[Json]) -> list[Json]:
        """Inkling searches the whole conversation for each result's call, unless it is told the name."""
        if not self._looks_up_names:
            return messages
        calls = (call for m in messages if m["role"] == "assistant" for call in m.get("tool_calls", ()))
        names = {call["id"]: call["function"]["name"] for call in calls}
        return [
            {"name": names.get(m.get("tool_call_id"), ""), **m, "tool_call_id": ""} if m["role"] == "tool" else m
            for m in messages
        ]

    def _try_looking_up_names(self) -> bool:
        def round_with(**result: str) -> list[Json]:
            return [_USER, _CALL, {**_RESULT, **result}]

        return (
            not self._alike(round_with(), round_with(name="other"))
            and self._alike(round_with(), round_with(name="lookup", tool_call_id=""))
            and self._alike(round_with(tool_call_id="other"), round_with(name="", tool_call_id=""))
        )

    def _with_one_system(self, messages: list[Json]) -> list[Json]:
        """Hy3 gathers system messages by repeated concatenation. The last message stays: templates test for it."""
        *earlier, last = messages
        texts = [text for m in earlier if m["role"] == "system" for text in texts_of(m)]
        if len(texts) <= _MANY or not self._gathers_systems:
            return messages
        return [{"role": "system", "content": "".join(texts)}, *(m for m in earlier if m["role"] != "system"), last]

    def _try_gathering_systems(self) -> bool:
        gathered = {**_SYSTEM, "content": _SYSTEM["content"] * 2}
        return self._alike([_SYSTEM, _USER, _REPLY, _SYSTEM, _USER], [gathered, _USER, _REPLY, _USER])


def _megabytes(conversation: Conversation) -> float:
    return len(msgspec.json.encode([conversation.messages, conversation.tools])) / 1e6


def _with_tool_references(messages: list[Json]) -> list[Json]:
    """GLM leaves a deferred tool out of its list, and prints it in the result that refers to it."""
    result = []
    for message in messages:
        if names := message.get("loaded_tools"):
            result.append({**message, "content": [{"type": "tool_reference", "name": name} for name in names]})
        if message.get("content") or not names:
            result.append(message)
    return result
