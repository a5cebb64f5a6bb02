"""Hypothesis strategies for the parts of a request, in the Chat Completions format."""

from collections.abc import Callable
from functools import cache
from typing import Any

from hypothesis import strategies as st

from ...schemas import Json
from ...spec.images import ENCODINGS

_SPELLINGS = ["<|endoftext|>", "<|im_start|>", "<s>", "</think>", "[BOS]", "\0", "\r\n", "\ufeff", "{{", "\\u"]
# Long-assigned characters, on which every version of Unicode agrees.
_ALPHABETS = [
    "abcdefghijklmnopqrstuvwxyz ",
    "aeiostnTHEQZ' ",
    "0123456789.,- ",
    " \t\n\r\u00a0\u3000x",
    "!\"#%&'()*+,-./:;=?@[\\]^_`{}~",
    "éèüñçßøİıe\u0301\u0323\ufb01 ",
    "абвгдежзиклмнопαβγδςΩ ",
    "مرحباשלום ",
    "नमस्तेกขเรือ่ ",
    "潮汐表渡轮水你好のにフェリー한국어。",
    "🌊🚢👍🏽\u200d❤\ufe0f",
]


@cache
def text_of(letters: str, min_size: int = 0, max_size: int = 16) -> st.SearchStrategy[str]:
    """Like st.text, which first spends seconds on tables of Unicode wherever it has no cache, as in CI."""
    return st.binary(min_size=min_size, max_size=max_size).map(
        lambda picks: "".join(letters[pick % len(letters)] for pick in picks)
    )


_code_points = st.one_of(st.integers(0, 0x24F), st.integers(0, 0xD7FF), st.integers(0xE000, 0x10FFFF))
any_text = st.lists(_code_points.map(chr) | text_of(_ALPHABETS[0]) | st.sampled_from(_SPELLINGS), max_size=12).map(
    "".join
)


class _Picks:
    """Builds a value from one draw of bytes, which costs a tenth of a draw for each choice.

    Fewer or lower bytes give a simpler value, so Hypothesis shrinks it as well.
    """

    def __init__(self, data: bytes) -> None:
        self._bytes = iter(data)

    def below(self, limit: int) -> int:
        return next(self._bytes, 0) % limit

    def letters(self, alphabet: str, most: int) -> str:
        return "".join(alphabet[self.below(len(alphabet))] for _ in range(self.below(most + 1)))

    def text(self) -> str:
        return "".join(self.letters(_ALPHABETS[self.below(len(_ALPHABETS))], 8) for _ in range(self.below(4)))

    def words(self) -> str:
        text = self.text()
        return text if text.strip() else f"{text}a"

    def name(self) -> str:
        return f"n{self.letters('abcdefghijklmnopqrstuvwxyz_', 6)}"

    def content(self) -> str | list[Json]:
        parts = max(0, self.below(6) - 2)
        return [{"type": "text", "text": self.words()} for _ in range(parts)] if parts else self.words()

    def value(self, depth: int = 2) -> Any:
        match self.below(6 if depth else 4):
            case 0:
                return None
            case 1:
                return bool(self.below(2))
            case 2:
                return (self.below(256) - 100) * (1 + self.below(64))
            case 3:
                return self.text()
            case 4:
                return [self.value(depth - 1) for _ in range(self.below(4))]
        return self.arguments(depth - 1)

    def arguments(self, depth: int = 2) -> Json:
        return {self.name(): self.value(depth) for _ in range(self.below(4))}

    def schema(self, nests: bool) -> Json:
        match self.below(6 if nests else 3):
            case 0:
                return {"type": ("string", "integer", "number", "boolean")[self.below(4)]}
            case 1:
                return {"type": "string", "description": self.words()}
            case 2:
                return {"type": "string", "enum": list(dict.fromkeys(self.words() for _ in range(1 + self.below(3))))}
            case 3:
                return {"type": "array", "items": self.schema(False)}
            case 4:
                return {"anyOf": [self.schema(False), {"type": "null"}]}
        return self.object_schema(False)

    def object_schema(self, nests: bool) -> Json:
        properties = {self.name(): self.schema(nests) for _ in range(self.below(4))}
        return {"type": "object", "properties": properties, "required": list(properties)[:1]}

    def function(self) -> Json:
        return {"name": self.name(), "description": self.words(), "parameters": self.object_schema(True)}


def _built(build: Callable[[_Picks], Any], size: int) -> st.SearchStrategy[Any]:
    return st.binary(min_size=size, max_size=size).map(lambda data: build(_Picks(data)))


settled_text = _built(_Picks.text, 31)
words = _built(_Picks.words, 24)
content = _built(_Picks.content, 40)
json_values = _built(_Picks.value, 40)
_arguments = _built(_Picks.arguments, 48)
_words_or_none = st.none() | words


def _as_tools(functions: list[Json]) -> list[Json]:
    numbered = (function | {"name": f"{function['name']}{number}"} for number, function in enumerate(functions))
    return [{"type": "function", "function": function} for function in numbered]


tools = st.lists(_built(_Picks.function, 96), min_size=1, max_size=3).map(_as_tools)


@cache
@st.composite
def conversations(
    draw: st.DrawFn,
    system: bool | None = None,
    with_tools: bool | None = None,
    rounds: bool | None = None,
    contents: st.SearchStrategy[Any] = content,
) -> Json:
    """Turns that alternate, as the strictest template wants them. None leaves a feature to chance."""

    def has(feature: bool | None) -> bool:
        return draw(st.booleans()) if feature is None else feature

    def message(role: str, **more: Any) -> Json:
        return {"role": role, "content": draw(contents), **more}

    def tool_round(name: str) -> list[Json]:
        call_id = f"call{len(messages):05}"
        arguments = {"$json": draw(_arguments)}
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        calling = {"role": "assistant", "content": draw(_words_or_none), "tool_calls": [call]}
        return [calling, message("tool", tool_call_id=call_id)]

    messages = [message("system")] if has(system) else []
    body: Json = {"messages": messages}
    if rounds or has(with_tools):
        body["tools"] = draw(tools)
    for earlier_turns in reversed(range(draw(st.integers(1, 3)))):
        messages.append(message("user"))
        if "tools" in body and has(rounds):
            messages += tool_round(body["tools"][0]["function"]["name"])
        if earlier_turns:
            messages.append(message("assistant"))
    return body


@cache
def images(*formats: str) -> st.SearchStrategy[Json]:
    """The argument of an `$image` recipe."""
    near_an_edge = st.builds(lambda patches, off: 28 * patches + off, st.integers(1, 12), st.integers(-1, 1))
    side = st.integers(1, 300) | near_an_edge
    size = st.tuples(side, side) | st.tuples(st.integers(1, 9000), st.integers(1, 30)).flatmap(st.permutations)
    encodings = st.sampled_from([name for name in ENCODINGS if name.startswith(formats)])
    return st.fixed_dictionaries({"size": size.map(list), "encoding": encodings})
