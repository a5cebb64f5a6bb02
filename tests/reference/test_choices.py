"""The reference's choice wherever the API leaves one, as docs/reference.md lists them."""

import json

import pytest

from support.peer_bodies import CT, TK, USER, call, chat, image_part, picture, prompt_of, result, tool, user
from tokenproof_reference import ApiError

DEEPSEEK, KIMI_K3 = "DeepSeek-V4-Flash-0731-W4A16-AUTOROUND-REAP", "Kimi-K3-3BIT-REAP"
GLM, MINIMAX = "GLM-5.2-3BIT-REAP", "MiniMax-M3-3BIT-REAP"
REPLY = {"role": "assistant", "content": "Hello"}


def refusal(count, body):
    with pytest.raises(ApiError) as caught:
        count(body)
    return f"{caught.value.status} {caught.value.message}"


def test_order_of_errors(client):
    def answer(content, **headers):
        reply = client.post(TK, content=content, headers={"content-type": "application/json", **headers})
        return f"{reply.status_code} {reply.json()['error']['message']}"

    oversized, long = b"{" * (32 * 2**20 + 1), "a" * 4_000_001
    assert answer(oversized, **{"content-type": "text/plain", "x-api-key": "wrong"}).startswith("401")
    assert answer(oversized, **{"content-type": "text/plain"}).startswith("415")
    assert answer(oversized).startswith("413")
    assert answer('{"model": 1, "text"').startswith("400 Failed to parse")
    assert answer('{"model": "none", "text": 1}').startswith("422")
    assert answer('{"model": "none"}').endswith("unknown model: none")
    assert answer(json.dumps({"model": "none", "text": long})).endswith("unknown model: none")
    assert answer(json.dumps({"model": "demo-chatml", "text": long})) == "413 text too long"


@pytest.mark.parametrize("path", [TK, CT])
def test_either_header_may_hold_the_key(client, path):
    for bearer, header in ("key", "wrong"), ("wrong", "key"):
        headers = {"authorization": f"Bearer {bearer}", "x-api-key": header}
        assert client.post(path, json=chat(USER), headers=headers).status_code == 200


def nested(levels):
    return b'{"model": "demo-chatml", "text": "", "x": %b}' % (b"[" * (levels - 1) + b"]" * (levels - 1))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"model": ', "truncated"),
        (b'{"text": "\xff"}', "UTF-8"),
        (rb'{"text": "\ud800"}', "surrogate"),
        (rb'{"text": "\ud800 and more"}', "surrogate"),
        (rb'{"text": "\udc00"}', "surrogate"),
        (b'{"top_p": 1e999}', "out of range"),
        pytest.param(nested(129), "128 levels", id="deep"),
        pytest.param(nested(100_000), "128 levels", id="very deep"),
    ],
)
def test_broken_json_gets_a_400_that_names_the_cause(demo, body, cause):
    assert refusal(demo.tokenize, body).startswith("400")
    assert cause in refusal(demo.tokenize, body)


def test_128_levels_are_read(demo):
    assert demo.tokenize(nested(128)) == 0


def test_null_is_absent(demo):
    nulls = {**USER, "name": None, "tool_calls": None}
    assert demo.tokenize(chat(nulls, text=None, tools=None)) == demo.tokenize(chat(USER))
    assert demo.count_tokens(chat(USER, system=None, tools=None)) == demo.count_tokens(chat(USER))
    spare = tool(description=None, parameters=None) | {"type": None, "cache_control": None}
    assert prompt_of(demo, chat(USER, tools=[spare])) == prompt_of(demo, chat(USER, tools=[tool()]))
    image = {"type": "image", "source": {"type": "url", "url": "https://pictures.invalid/a", "data": None}}
    assert demo.count_tokens(chat(user("Hi", image))) == demo.count_tokens(chat(USER)) + 1024


@pytest.mark.parametrize(
    ("endpoint", "body", "place"),
    [
        ("tokenize", chat(USER, {"role": "robot", "content": "Hi"}), "$.messages[1].role"),
        ("tokenize", chat(user({"type": "text", "text": 1})), "$.messages[0].content[0].text"),
        ("tokenize", chat(USER, tools=[tool(parameters=[])]), "$.tools[0].function.parameters"),
        ("count_tokens", chat({"role": "robot", "content": "Hi"}), "$.messages[0].role"),
        ("count_tokens", chat({"role": "user"}), "$.messages[0].content"),
        ("count_tokens", chat(USER, tools=[{"name": 1}]), "$.tools[0].name"),
        ("count_tokens", chat(user("a", {"type": "tool_use", "name": 1})), "$.messages[0].content[1].name"),
        ("count_tokens", chat(USER, system=[{"type": "text"}]), "$.system[0].text"),
    ],
)
def test_a_wrong_type_below_the_top_gets_a_422_that_names_the_place(demo, endpoint, body, place):
    answer = refusal(getattr(demo, endpoint), body)
    assert answer.startswith("422")
    assert answer.endswith(place)


@pytest.mark.parametrize("body", [chat(), chat(user(), user(""))])
def test_no_message_left(demo, body):
    for count in demo.tokenize, demo.count_tokens:
        assert refusal(count, body).startswith("400 `messages` holds no message")


@pytest.mark.parametrize("data", [b"", b"not an image", picture()[:18], b"<svg width='9' height='9'/>", "file:a.png"])
def test_an_unreadable_image_is_named(demo, data):
    answer = refusal(demo.tokenize, chat(user("Hi", image_part(data))))
    assert answer.startswith("400 cannot read the image at $.messages[0].content[1]")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_the_bytes_decide_what_an_image_is(demo, kind):
    image = image_part(picture(kind, (57, 29)), "image/tiff")
    assert demo.tokenize(chat(user("Hi", image))) == demo.tokenize(chat(USER)) + 3 * 2


def test_a_tiny_image_may_declare_a_huge_size(demo):
    data = picture()[:16] + (28 * 10**7).to_bytes(4) * 2 + picture()[24:]
    assert demo.tokenize(chat(user("Hi", image_part(data)))) == demo.tokenize(chat(USER)) + 10**14


@pytest.mark.parametrize(
    ("model", "spelling", "one_in_messages"),
    [(GLM, "<|user|>", True), (DEEPSEEK, "<｜User｜>", False), (KIMI_K3, "<|sep|>", False)],
)
def test_special_spellings_are_read_as_by_the_models_own_encoder(twelve, model, spelling, one_in_messages):
    assert twelve.tokenize({"model": model, "text": spelling}) == 1
    once, twice = (twelve.tokenize(chat(user(spelling * times), model=model)) for times in (1, 2))
    assert (twice - once == 1) == one_in_messages


def test_text_parts_are_joined_by_nothing_unless_the_model_joins_them(twelve):
    own = {DEEPSEEK: "north\n\nwest", "DeepSeek-V4-Pro-0813-3BIT-REAP": "north\n\nwest"}
    own["inkling-W4A16-AUTOROUND-REAP"] = "north<|end_message|><|message_user|><|content_text|>west"
    for model in twelve.catalog.ids:
        assert own.get(model, "northwest") in prompt_of(twelve, chat(user("north", "west"), model=model)), model


def test_no_text_part_is_lost_in_any_role(twelve):
    def parts(word):
        return {"content": user(f"{word}1", f"{word}2")["content"]}

    messages = [{"role": "system", **parts("s")}, USER | parts("u"), call() | parts("a"), result() | parts("r")]
    for model in twelve.catalog.ids:
        prompt = prompt_of(twelve, chat(*messages, model=model))
        assert all(f"{word}{n}" in prompt for word in "suar" for n in (1, 2)), model
        assert "'text'" not in prompt, model


def test_keys_keep_their_order_and_arguments_are_parsed(demo):
    prompt = prompt_of(demo, chat(USER, call('{ "z":1,"a":"\\u00e9" }'), tools=[tool(parameters={"z": 1, "a": 2})]))
    assert '"parameters": {"z": 1, "a": 2}' in prompt
    assert '"arguments": {"z": 1, "a": "é"}' in prompt


def test_arguments_that_hold_no_object_stay_a_string(demo):
    assert '"arguments": "[1"' in prompt_of(demo, chat(USER, call("[1")))


def test_thinking_is_as_the_template_has_it(twelve):
    assert prompt_of(twelve, chat(USER, model=GLM)).endswith("<|assistant|><think>")
    assert prompt_of(twelve, chat(USER, model=DEEPSEEK)) == "<｜begin▁of▁sentence｜><｜User｜>Hi<｜Assistant｜><think>"
    earlier = REPLY | {"reasoning_content": "pondering"}
    assert "pondering" not in prompt_of(twelve, chat(USER, earlier, USER, model=GLM))
    assert "pondering" in prompt_of(twelve, chat(USER, earlier, USER, model=MINIMAX))


def test_kimi_k3_counts_the_opening_of_the_reply(twelve):
    assert prompt_of(twelve, chat(USER, model=KIMI_K3)).endswith("<|open|>think<|sep|>")


def test_a_last_reply_is_finished_and_a_new_one_opens(demo):
    assert prompt_of(demo, chat(USER, REPLY)).endswith("Hello<|im_end|>\n<|im_start|>assistant\n")


def test_an_empty_result_still_answers_its_call(demo):
    assert "<|im_start|>tool\n<|im_end|>" in prompt_of(demo, chat(USER, call(), result("")))


@pytest.mark.parametrize(
    ("block", "counted"),
    [
        ({"type": "document", "title": "T", "source": {"type": "text", "data": " there"}}, "Hi there"),
        ({"type": "document", "source": {"type": "content", "content": user(" there")["content"]}}, "Hi there"),
        ({"type": "search_result", "title": "T", "content": user(" there")["content"]}, "Hi there"),
        ({"type": "document", "source": {"type": "base64", "data": "JVBERi0="}}, "Hi"),
        ({"type": "redacted_thinking", "data": "abc"}, "Hi"),
        ({"type": "tool_reference", "tool_name": "f"}, "Hi"),
        ({"type": "not_invented_yet"}, "Hi"),
    ],
)
def test_other_blocks_count_their_plain_text(demo, block, counted):
    assert demo.count_tokens(chat(user("Hi", block))) == demo.count_tokens(chat(user(counted)))


def test_audio_adds_nothing(demo):
    audio = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}
    assert demo.tokenize(chat(user("Hi", audio))) == demo.tokenize(chat(USER))


def test_a_templates_refusal_gives_its_reason(twelve):
    answer = refusal(twelve.tokenize, chat(USER, result(), model=MINIMAX))
    assert answer.startswith("400")
    assert "no previous assistant message with a tool call" in answer


def test_deepseek_takes_a_tool_without_a_type_and_a_round_without_ids(twelve):
    bare = chat(USER, call(call_id=None), result(call_id=None), tools=[{"function": {"name": "f"}}], model=DEEPSEEK)
    assert twelve.tokenize(bare) == twelve.tokenize(chat(USER, call(), result(), tools=[tool()], model=DEEPSEEK))


def test_limits_of_its_own(twelve):
    assert refusal(twelve.tokenize, chat(USER, tools=[tool()] * 20_001)).startswith("400 `tools` may hold at most")
    assert "8,388,608 bytes" in refusal(twelve.tokenize, chat(USER, tools=[tool("f" * 2**23)], model=DEEPSEEK))
    echoes = chat(USER, call(name="f" * 10**6), *[result()] * 200, model="inkling-W4A16-AUTOROUND-REAP")
    assert "the prompt would be longer" in refusal(twelve.tokenize, echoes)
