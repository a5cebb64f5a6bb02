"""Hypothesis strategies for the parts of a request, in the Chat Completions format."""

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
settled_text = st.lists(st.one_of([text_of(letters) for letters in _ALPHABETS]), max_size=4).map("".join)
words = settled_text.map(lambda text: text if text.strip() else f"{text}a")
_names = text_of("abcdefghijklmnopqrstuvwxyz_", max_size=8).map("n{}".format)
content = words | st.lists(words.map(lambda text: {"type": "text", "text": text}), min_size=1, max_size=3)

_leaves = st.one_of(st.none(), st.booleans(), st.integers(-9999, 9999), settled_text)
json_values: st.SearchStrategy[Any] = st.one_of(
    _leaves, st.lists(_leaves, max_size=3), st.dictionaries(_names, _leaves | st.lists(_leaves, max_size=2), max_size=2)
)

_arguments = st.dictionaries(_names, json_values, max_size=3)
_words_or_none = st.none() | words


def _object_of(schemas: st.SearchStrategy[Json]) -> st.SearchStrategy[Json]:
    properties = st.dictionaries(_names, schemas, max_size=3)
    return properties.map(lambda own: {"type": "object", "properties": own, "required": list(own)[:1]})


_scalars: st.SearchStrategy[Json] = st.one_of(
    st.builds(dict, type=st.sampled_from(["string", "integer", "number", "boolean"])),
    st.builds(dict, type=st.just("string"), description=words),
    st.builds(dict, type=st.just("string"), enum=st.lists(words, min_size=1, max_size=3, unique=True)),
)
_schemas = _object_of(
    st.one_of(
        _scalars,
        _scalars.map(lambda item: {"type": "array", "items": item}),
        _scalars.map(lambda member: {"anyOf": [member, {"type": "null"}]}),
        _object_of(_scalars),
    )
)


@cache
@st.composite
def tools(draw: st.DrawFn) -> list[Json]:
    functions = [
        {"name": f"{draw(_names)}{number}", "description": draw(words), "parameters": draw(_schemas)}
        for number in range(draw(st.integers(1, 3)))
    ]
    return [{"type": "function", "function": function} for function in functions]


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
        body["tools"] = draw(tools())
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
