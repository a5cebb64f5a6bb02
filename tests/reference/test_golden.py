"""Counts, prompts and tokens that other implementations produced."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from support.peer_bodies import USER, call, chat, prompt_of, result, tool
from support.real_models import TEMPLATE_ONLY, WHOLE, models_folder
from tokenproof_reference.layouts.kimi_typescript import typescript_tools
from tokenproof_reference.registry import PINS

DEEPSEEK, KIMI_K3 = "DeepSeek-V4-Flash-0731-W4A16-AUTOROUND-REAP", "Kimi-K3-3BIT-REAP"
WEATHER = tool("get_weather", parameters={"type": "object", "properties": {"city": {"type": "string"}}})


def read(name):
    return (models_folder() / name).read_bytes().decode()


def segments(counter, model_id, body, **options):
    model = replace(counter.catalog.load(model_id).result(), options=options)
    return model.prompt(counter.parse("tokenize", {**body, "model": model_id}).input)


def test_recorded_counts(twelve):
    entries = json.loads(read("counts.json"))
    assert entries
    assert [{**entry, "tokens": twelve.tokenize(entry["request"])} for entry in entries] == entries


@pytest.mark.parametrize("number", [1, 2])  # the other two have a role that this API lacks
def test_deepseek_prompt(twelve, number):
    given = json.loads(read(f"deepseek-v4/golden/test_input_{number}.json"))
    body = given if isinstance(given, dict) else {"messages": given}
    # The pairs end in a finished reply, which keeps its thinking. Here a new reply opens, so it is compared without.
    last = body["messages"].pop()
    reply = f"{last['reasoning_content']}</think>{last['content']}<｜end▁of▁sentence｜>"
    assert prompt_of(twelve, {"model": DEEPSEEK, **body}) + reply == read(
        f"deepseek-v4/golden/test_output_{number}.txt"
    )


@pytest.mark.parametrize("name", ["controls_thinking_off", "history_preserve_and_image", "tools_history_and_required"])
def test_kimi_k3_prompt(twelve, name):
    given = json.loads(read(f"kimi-k3/golden/{name}_input.json"))
    # Images are weighed apart, and neither `response_format` nor `tool_choice` is counted.
    notice = r'<\|open\|>message role="system" type="(response-format|tool-choice)".*?<\|end_of_msg\|>'
    expected = re.sub(rf"<\|media_pad\|>|{notice}", "", read(f"kimi-k3/golden/{name}_output.txt"), flags=re.DOTALL)
    assert "".join(text for text, _ in segments(twelve, KIMI_K3, given, **given["template_kwargs"])) == expected


@pytest.mark.parametrize(
    ("name", "body", "options"),
    [
        ("plain_user_thinking", chat(USER), {}),
        ("plain_user_no_thinking", chat(USER), {"thinking": False}),
        ("thinking_effort_low", chat(USER), {"thinking_effort": "low"}),
        ("system_user_thinking", chat({"role": "system", "content": "You are helpful"}, USER), {}),
        ("assistant_prior_turn", chat(USER, {"role": "assistant", "content": "Hello!"}, USER | {"content": "Bye"}), {}),
        ("with_tools", chat(USER | {"content": "weather in Paris?"}, tools=[WEATHER]), {}),
        (
            "assistant_tool_call_then_result",
            chat(
                USER | {"content": "weather?"},
                call('{"city":"Paris"}', "get_weather"),
                result("sunny"),
                tools=[WEATHER],
            ),
            {},
        ),
    ],
)
def test_kimi_k3_segments(twelve, name, body, options):
    golden = json.loads(read("kimi-k3/golden/segments.json"))[name]["segments"]
    expected = [(segment["text"], not segment["allow_special"]) for segment in golden]
    assert segments(twelve, KIMI_K3, body, **{"thinking_effort": None, **options}) == expected


def test_kimi_k2_typescript(twelve):
    schemas = sorted((models_folder() / "kimi-k2.6/golden/schemas").iterdir())
    assert schemas
    for path in schemas:
        tools, expected = json.loads(path.read_bytes()), read(f"kimi-k2.6/golden/expected/{path.stem}.txt")
        assert typescript_tools(tools) == expected, path.name
        prompt = prompt_of(twelve, chat(USER, tools=tools, model="Kimi-K2.6-W4A16-AUTOROUND-REAP"))
        assert prompt.startswith(f"<|im_system|>tool_declare<|im_middle|>{expected}<|im_end|>"), path.name


def test_qwen2_vectors(twelve):
    texts = read("mimo-v2.5/golden/ggml-vocab-qwen2.gguf.inp").split("\n__ggml_vocab_test__\n")[:-1]
    lines = read("mimo-v2.5/golden/ggml-vocab-qwen2.gguf.out").splitlines()
    counts = [twelve.tokenize({"model": "MiMo-V2.5-W8A16", "text": text}) for text in texts]
    assert counts == [len(line.split()) for line in lines]


def test_a_file_that_is_said_to_be_verified_has_the_registrys_hash():
    claims = {"tokenizer": "tokenizer.json", "vocabulary": "tiktoken.model", "template": "chat_template.jinja"}
    for model, folder in (WHOLE | TEMPLATE_ONLY).items():
        for kind in re.findall(r"with its own (tokenizer|vocabulary|template)", PINS[model].verified):
            digest = hashlib.sha256((models_folder() / folder / claims[kind]).read_bytes()).hexdigest()
            assert digest == PINS[model].sha256[claims[kind]], model


def test_the_docs_say_what_the_registry_says_was_verified():
    page = (Path(__file__).parents[2] / "docs/models.md").read_text("utf-8")
    for model, pin in PINS.items():
        assert f"| `{model}` | {pin.repo} | {pin.verified} |" in page
