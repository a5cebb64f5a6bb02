"""A model's own Jinja chat template, given each conversation in a form that it can read."""

from functools import cached_property

from ..conversation import Conversation, Json, Prompt, Segment, texts_of, tool_call
from ..errors import refused_by_template
from .kimi_typescript import sorted_keys, typescript_tools
from .sandbox import Sandbox

_SANDBOX = Sandbox()
_MANY = 50  # messages; below this a quadratic template costs nothing
_SYSTEM, _USER, _REPLY = ({"role": role, "content": f" {role} text "} for role in ("system", "user", "assistant"))
_CALL: Json = {**_REPLY, "tool_calls": [tool_call("call00001", "lookup", {})]}
_RESULT = {"role": "tool", "content": " tool text ", "tool_call_id": "call00001"}


class ChatTemplate:
    def __init__(self, source: str, special_tokens: Json) -> None:
        self.source = source
        self._template = _SANDBOX.from_string(source)
        self._defaults = {**special_tokens, "documents": None, "add_generation_prompt": True}
        self._takes_typescript = "tools_ts_str" in source

    def __call__(self, conversation: Conversation, options: Json) -> Prompt:
        messages = [m if isinstance(m.get("content", ""), str) else self._readable(m) for m in conversation.messages]
        if len(messages) > _MANY:
            messages = self._with_one_system(self._with_named_results(messages))
        tools = conversation.tools
        try:
            if tools and self._takes_typescript:
                tools = sorted_keys(tools)
                options = {"tools_ts_str": typescript_tools(tools), **options}
            return [Segment(self._render(messages, tools, options))]
        except Exception as error:  # a template is a program, and may raise anything
            raise refused_by_template(error) from None

    def _render(self, messages: list[Json], tools: list[Json], options: Json) -> str:
        return self._template.render({**self._defaults, **options, "messages": messages, "tools": tools or None})

    def _alike(self, first: list[Json], second: list[Json]) -> bool:
        try:
            return self._render(first, [], {}) == self._render(second, [], {})
        except Exception:
            return False

    def _readable(self, message: Json) -> Json:
        """Some templates print a list of parts as nothing, or as Python does. They get the parts joined."""
        if message["role"] in self._roles_with_parts:
            return message
        return {**message, "content": "".join(texts_of(message))}

    @cached_property
    def _roles_with_parts(self) -> set[str]:
        samples: dict[str, list[Json]] = {
            "system": [_SYSTEM, _USER],
            "user": [_USER],
            "assistant": [_USER, _REPLY, _USER],
        }
        samples["tool"] = [_USER, _CALL, _RESULT]

        def as_part(message: Json) -> Json:
            return {**message, "content": [{"type": "text", "text": message["content"]}]}

        return {
            role
            for role, sample in samples.items()
            if self._alike(sample, [as_part(m) if m["role"] == role else m for m in sample])
        }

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

    @cached_property
    def _looks_up_names(self) -> bool:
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

    @cached_property
    def _gathers_systems(self) -> bool:
        gathered = {**_SYSTEM, "content": _SYSTEM["content"] * 2}
        return self._alike([_SYSTEM, _USER, _REPLY, _SYSTEM, _USER], [gathered, _USER, _REPLY, _USER])
