"""Expected values follow the types of OpenAI's SDK. tests/peers puts the same translation to the SDK and to servers."""

from copy import deepcopy

import pytest

from support.peer_bodies import USER, call, chat, result, user
from support.peer_chats import PART, SCHEMA, TOOL, tool_round
from tokenproof.routes.responses_format import to_responses_format

ASKED = {"type": "message", "role": "user", "content": "Hi"}
REPLY = {"role": "assistant", "content": "Hello."}
URL = "https://images.invalid/a.png"
IMAGE = {"type": "image_url", "image_url": {"url": URL}}


def items(*messages):
    return to_responses_format(chat(*messages))["input"]


def test_a_tool_round_becomes_a_run_of_items():
    body = tool_round(content="I will look.", reasoning_content="Think.", refusal=None)
    before = deepcopy(body)
    assert to_responses_format(body)["input"] == [
        ASKED,
        {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"type": "reasoning_text", "text": "Think."}]},
        {"type": "message", "role": "assistant", "content": "I will look."},
        {"type": "function_call", "call_id": "c", "name": "f", "arguments": '{"harbour": "Brest"}'},
        {"type": "function_call_output", "call_id": "c", "output": "At six."},
    ]
    assert body == before


def test_the_model_comes_first_and_a_null_field_is_absent():
    translated = to_responses_format({"messages": [USER], "tools": None, "model": "m"})
    assert list(translated.items()) == [("model", "m"), ("input", [ASKED])]


@pytest.mark.parametrize("role", ["system", "developer"])
def test_instructions_keep_their_role_and_place(role):
    assert items(USER, {"role": role, "content": "Hi"}) == [ASKED, {**ASKED, "role": role}]


@pytest.mark.parametrize("content", [None, "", []])
def test_a_call_without_text_gets_no_message(content):
    assert [item["type"] for item in items({**call(), "content": content})] == ["function_call"]


def test_parts_are_input_except_from_the_assistant():
    low = {"type": "image_url", "image_url": {"url": URL, "detail": "low"}}
    asked, replied, answered = items(user(PART, IMAGE), {**REPLY, "content": [PART]}, result([low]))
    image = {"type": "input_image", "image_url": URL}
    assert asked["content"] == [{**PART, "type": "input_text"}, {**image, "detail": "auto"}]
    assert replied["content"] == [{**PART, "type": "output_text", "annotations": []}]
    assert answered["output"] == [{**image, "detail": "low"}]


@pytest.mark.parametrize(("given", "strict"), [({}, False), ({"strict": None}, False), ({"strict": True}, True)])
def test_a_tool_is_strict_only_if_it_says_so(given, strict):
    tool = {**TOOL, "function": TOOL["function"] | given}
    assert to_responses_format(chat(USER, tools=[tool]))["tools"] == [
        {"type": "function", "name": "f", "description": "Gives the tides", "parameters": SCHEMA, "strict": strict}
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"tool_choice": "required"}, {"tool_choice": "required"}),
        ({"tool_choice": TOOL}, {"tool_choice": {"type": "function", "name": "f"}}),
        ({"parallel_tool_calls": False}, {"parallel_tool_calls": False}),
        ({"reasoning_effort": "low"}, {"reasoning": {"effort": "low"}}),
        ({"response_format": {"type": "json_object"}}, {"text": {"format": {"type": "json_object"}}}),
    ],
)
def test_options_that_shape_the_prompt_are_kept(given, expected):
    assert to_responses_format(given) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"model": "m", "text": "Hi"}, "`text`"),
        ({"messages": "Hi"}, "`messages`"),
        (chat(USER, temperature=0), "`temperature`"),
        (chat(USER, tool_choice="any"), "`tool_choice`"),
        (chat(USER, tools=[{"type": "custom"}]), "named function"),
        (chat("Hi"), "role"),
        (chat({**USER, "name": "Ann"}), "`name`"),
        (chat({**USER, "content": 3}), "content"),
        (chat({"role": "tool", "content": "ok"}), "call id"),
        (chat(user({"type": "input_audio"})), "part"),
        (chat(user({**PART, "cache_control": {}})), "`cache_control`"),
        (chat(USER, {**REPLY, "content": [IMAGE]}), "image"),
        (chat(USER, call({"harbour": "Brest"})), "arguments"),
        (chat(USER, {**REPLY, "tool_calls": 3}), "`tool_calls`"),
        (chat(USER, REPLY, call()), "in a row"),
    ],
)
def test_what_the_format_cannot_say_is_refused_by_name(body, cause):
    with pytest.raises(ValueError, match=cause):
        to_responses_format(body)
