"""The translation into the Responses format fits OpenAI's types, and makes the same prompt on real servers."""

import json
import subprocess

import httpx
import jsonschema
import pytest

from support.peer_bodies import USER, chat, user
from support.peer_chats import PART, SCHEMA, TEXT_CHATS, TOOL, tool_round
from support.peers import WITH_REASONING, dynamo, llama_server, program, smollm2_with_tools
from tokenproof.routes.responses_format import to_responses_format

KEY, MODEL = "key", "demo-chatml"
PRINT_SCHEMA = """
import json, pydantic
from openai.types.responses import InputTokenCountParams
print(json.dumps(pydantic.TypeAdapter(list[InputTokenCountParams], config={"extra": "forbid"}).json_schema()))
"""


def test_bodies_fit_the_types_of_openais_sdk():
    schema = json.loads(subprocess.check_output([program("TOKENPROOF_SDK_PYTHON"), "-c", PRINT_SCHEMA]))
    validator = jsonschema.Draft202012Validator(schema)
    image = {"type": "image_url", "image_url": {"url": "https://images.invalid/a.png"}}
    allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [TOOL]}}
    bodies = [
        *TEXT_CHATS.values(),
        chat({"role": "developer", "content": [PART]}, user(PART, image)),
        tool_round([PART, image]),
        chat(USER, tools=[TOOL], tool_choice=TOOL, parallel_tool_calls=True, reasoning_effort="low"),
        chat(USER, tools=[TOOL], tool_choice=allowed),
        chat(USER, response_format={"type": "json_schema", "json_schema": {"name": "tide", "schema": SCHEMA}}),
    ]
    validator.validate([to_responses_format(body) for body in bodies])
    assert not validator.is_valid([chat(USER)])
    assert not validator.is_valid([{"input": [{**USER, "name": "Ann"}]}])


@pytest.fixture(params=["llama-server", "Dynamo"])
def client(request, tmp_path):
    if request.param == "Dynamo":
        server = dynamo(MODEL, smollm2_with_tools(tmp_path, WITH_REASONING))
    else:
        server = llama_server(KEY, MODEL, WITH_REASONING)
    headers = {"authorization": f"Bearer {KEY}"}
    with server as url, httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
        yield client


def with_strict_off(body):
    """The same request, with the default spelt out as the translation must: Dynamo shows it to the template."""
    tools = [{**tool, "function": {**tool["function"], "strict": False}} for tool in body.get("tools", [])]
    return {**body, "tools": tools} if tools else body


def test_a_translated_chat_is_billed_as_the_chat_is(client):
    def usage(path, body):
        return client.post(path, json=body).raise_for_status().json()["usage"]

    as_chat, translated = {}, {}
    for name, body in TEXT_CHATS.items():
        as_chat[name] = usage("/v1/chat/completions", with_strict_off(body) | {"max_tokens": 1})["prompt_tokens"]
        translated[name] = usage("/v1/responses", to_responses_format(body) | {"max_output_tokens": 16})["input_tokens"]
    assert translated == as_chat
    assert translated["call with reasoning"] > translated["call with text"]
