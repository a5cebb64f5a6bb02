"""The properties. Each draws the requests and expectations of a case, which is then judged like a written one."""

import json
from copy import deepcopy
from functools import cache
from typing import Any

from hypothesis import strategies as st

from ...routes.messages_format import to_messages_format
from ...schemas import Json
from ...spec.corpus import expanded
from .strategies import any_text, conversations, images, json_values, settled_text, text_of, tools, words

_PASSAGE = {"$words": 220}
_NO_CONTENT: list[Json] = [{"content": ""}, {"content": []}, {"content": None}, {}]


def _alike(plain: Json, variant: Json) -> Json:
    return {"requests": {"plain": plain, "variant": variant}, "expect": [{"equal": ["plain", "variant"]}]}


def _accepted(body: Json) -> Json:
    return {"requests": {"request": body}, "expect": [{"accepted": ["request"]}]}


def _adds(before: Json, after: Json, **bounds: Any) -> Json:
    relation = {"adds": {"from": "before", "to": "after", **bounds}}
    return {"requests": {"before": before, "after": after}, "expect": [relation]}


def _as_parts(content: Any) -> list[Json]:
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def _native(body: Json, endpoint: str) -> Json:
    body = expanded(body)
    return to_messages_format(body) if endpoint == "count_tokens" else body


def _one_of(draw: st.DrawFn, body: Json, *roles: str) -> Json:
    messages: list[Json] = [m for m in body["messages"] if m["role"] in roles and m["content"]]
    return draw(st.sampled_from(messages))


def precedence(draw: st.DrawFn) -> Json:
    text = {"text": draw(any_text)}
    return _alike(text, draw(conversations()) | text)


def text_ignores_tools(draw: st.DrawFn) -> Json:
    text = {"text": draw(any_text)}
    return _alike(text, text | {"tools": draw(tools)})


def any_text_counts(draw: st.DrawFn) -> Json:
    text = draw(any_text)
    return _adds({"text": text}, {"text": {"$join": [text, _PASSAGE]}}, at_least=100)


def developer_is_system(draw: st.DrawFn) -> Json:
    body = draw(conversations(system=True))
    first, *rest = body["messages"]
    return _alike(body, body | {"messages": [first | {"role": "developer"}, *rest]})


def empty_adds_nothing(draw: st.DrawFn) -> Json:
    body = draw(conversations())
    messages = list(body["messages"])
    for _ in range(draw(st.integers(1, 3))):
        empty = draw(st.sampled_from(_NO_CONTENT))
        places = [at for at, message in enumerate(messages) if message["role"] not in ("system", "tool")]
        role = draw(st.sampled_from(["user", "assistant"]))
        messages.insert(draw(st.sampled_from([*places, len(messages)])), {"role": role, **empty})
    return _alike(body, body | {"messages": messages})


def every_turn_counts(draw: st.DrawFn) -> Json:
    before = draw(conversations())
    message = _one_of(draw, after := deepcopy(before), "system", "user", "assistant", "tool")
    if isinstance(message["content"], str):
        message["content"] = {"$join": [message["content"], _PASSAGE]}
    else:
        draw(st.sampled_from(message["content"]))["text"] = _PASSAGE
    return _adds(before, after, at_least=50)


def every_tool_counts(draw: st.DrawFn) -> Json:
    after = deepcopy(before := draw(conversations(with_tools=True)))
    function = draw(st.sampled_from(after["tools"]))["function"]
    if draw(st.booleans()):
        function["description"] = {"$join": [function["description"], _PASSAGE]}
    else:
        function["parameters"]["properties"]["added"] = {"type": "string", "description": _PASSAGE}
    return _adds(before, after, at_least=100)


def every_call_counts(draw: st.DrawFn) -> Json:
    after = deepcopy(before := draw(conversations(rounds=True)))
    call = draw(st.sampled_from([call for message in after["messages"] for call in message.get("tool_calls", ())]))
    call["function"]["arguments"]["$json"]["added"] = _PASSAGE
    return _adds(before, after, at_least=100)


def _image_among(draw: st.DrawFn, image: Json, before_image: list[Json], plus: int) -> Json:
    before = draw(conversations())
    at = before["messages"].index(_one_of(draw, before, "user", "tool"))
    parts = _as_parts(before["messages"][at]["content"])
    cut, after = draw(st.integers(0, len(parts))), deepcopy(before)
    for body, inserted in (before, before_image), (after, [{"$image": image}]):
        body["messages"][at]["content"] = [*parts[:cut], *inserted, *parts[cut:]]
    return _adds(before, after, exactly={"$patches": {"size": image["size"], "plus": plus}})


def image_patches(draw: st.DrawFn) -> Json:
    image = draw(images("png", "jpeg")) | {"padding": draw(st.sampled_from([0, 100, 70_000]))}
    return _image_among(draw, image, [{"$image": {"size": [28, 28]}}], -1)


def image_forms(draw: st.DrawFn) -> Json:
    return _image_among(draw, draw(images("gif", "webp")), [{"$image": {"size": [28, 28]}}], -1)


def image_adds_exactly(draw: st.DrawFn) -> Json:
    return _image_among(draw, draw(images("png")), [], 0)


def ignored_fields(draw: st.DrawFn) -> Json:
    body = to_messages_format(expanded(draw(conversations(with_tools=True))))
    choices = [{"type": kind} for kind in ("auto", "any", "none")] + [
        {"type": "tool", "name": body["tools"][0]["name"]}
    ]
    fields: dict[str, st.SearchStrategy[Any]] = {
        "tool_choice": st.sampled_from(choices),
        "max_tokens": st.integers(1, 200_000),
        "temperature": st.sampled_from([0, 0.5, 1]),
        "top_p": st.sampled_from([0.1, 1]),
        "stop_sequences": st.lists(words, max_size=3),
        "stream": st.booleans(),
        "thinking": st.sampled_from([{"type": "disabled"}, {"type": "enabled", "budget_tokens": 1024}]),
    }
    return _alike(body, body | draw(st.fixed_dictionaries({}, optional=fields)))


def letter_case(draw: st.DrawFn) -> Json:
    body = draw(conversations(with_tools=False))
    return _alike(body, {"model": {"$model": draw(text_of("ul", min_size=1, max_size=8))}, **body})


def formats_agree(draw: st.DrawFn) -> Json:
    body = draw(conversations(rounds=False, contents=words))
    return _alike(body, body | {"$http": {"endpoint": "count_tokens"}})


def repeatable(draw: st.DrawFn) -> Json:
    first, other = draw(conversations()), draw(conversations(with_tools=False))
    requests = {"first": first, "other": other, "again": first}
    return {"requests": requests, "expect": [{"equal": ["first", "again"]}, {"accepted": ["other"]}], "races": 1}


def exact_text(draw: st.DrawFn) -> Json:
    return _accepted({"text": draw(settled_text) + draw(settled_text)})


def exact_chat(draw: st.DrawFn) -> Json:
    return _accepted(draw(conversations()))


@cache
def _anything_but(kind: type) -> st.SearchStrategy[Any]:
    return json_values.filter(lambda value: value is not None and not isinstance(value, kind))


def wrong_types(draw: st.DrawFn, endpoint: str) -> Json:
    types: dict[str, Any] = {"model": str, "messages": list, "tools": list}
    types |= {"text": str} if endpoint == "tokenize" else {"system": str | list}
    name = draw(st.sampled_from(list(types)))
    wrong = draw(_anything_but(types[name]))
    body = {name: wrong} if name == "text" else _native(draw(conversations(with_tools=False)), endpoint) | {name: wrong}
    errors = ["fields", "model-not-a-string"] if name == "model" else "fields"
    return {
        "endpoint": endpoint,
        "requests": {"request": body},
        "expect": [{"refused": {"of": "request", "as": errors}}],
    }


def mangled(draw: st.DrawFn, endpoint: str) -> Json:
    body = parent = _native(draw(conversations()), endpoint)
    while True:
        key = draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (parent[key] and isinstance(parent[key], dict | list) and draw(st.integers(0, 5))):
            break
        parent = parent[key]
    if draw(st.booleans()):
        parent[key] = draw(json_values)
    else:
        del parent[key]
    if not draw(st.integers(0, 4)):
        whole = json.dumps(body)
        at = draw(st.integers(1, len(whole)))
        rest = (
            whole[1:at]
            + draw(st.sampled_from(["", '"', "\\", "}", "\0", "\\ud800"]))
            + whole[at + draw(st.integers(0, 9)) :]
        )
        body = {"$http": {"raw": {"$join": ['{"model": ', {"$json": {"$model": "published"}}, ", ", rest]}}}
    return {"endpoint": endpoint, "requests": {"request": body}, "expect": [{"survives": ["request"]}]}


WRITTEN_FOR_EACH_ENDPOINT = (wrong_types, mangled)
"""These take the endpoint. The cases of the others are translated, so they are generated once for all routes."""
