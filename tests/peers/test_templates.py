"""Every Jinja template gives the prompt that transformers gives, from both request formats."""

import itertools
import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from support.peer_bodies import call, model_folder, result, tool, user
from support.peer_inputs import as_chat, as_messages, conversation
from support.peers import smollm2_with_tools
from support.real_models import SMOLLM2, models_folder
from tokenproof_reference import ApiError, Counter, parse, texts_of
from tokenproof_reference.files import locate
from tokenproof_reference.layouts.kimi_typescript import typescript_tools
from tokenproof_reference.layouts.template import ChatTemplate
from tokenproof_reference.loading import load_model
from tokenproof_reference.registry import DEMOS

REAL = ["glm-5.2", "hy3", "inkling", "kimi-k2.6", "laguna-s-2.1", "minimax-m3", "nemotron-3-ultra"]
MARKERS = ["<think>", "</think>", "</mm:think>", "<|im_end|>", "{{ 1 }}", "<tool_response>"]
OPTIONS = [{}, {}, {"enable_thinking": False, "thinking": False}, {"reasoning_effort": "high"}]


@pytest.fixture(params=[*REAL, *DEMOS, "smollm2", "smollm2-with-tools"])
def folder(request, tmp_path):
    if request.param in REAL:
        shutil.copy(models_folder() / request.param / "chat_template.jinja", tmp_path)
        shutil.copy(Path(DEMOS["demo-chatml"], "tokenizer.json"), tmp_path)
        return tmp_path
    if request.param in DEMOS:
        return Path(DEMOS[request.param])
    return locate(SMOLLM2) if request.param == "smollm2" else smollm2_with_tools(tmp_path)


def test_prompts_are_equal(hf, folder):
    random, model, counter = Random(2), load_model("any", str(folder)), Counter()
    chats = [conversation(random, random.randint(1, 4), extra=MARKERS) for _ in range(300)]
    # Long enough for the shortcuts that keep slow templates linear.
    chats += [conversation(random, 70, systems) for systems in (0, 0.9) for _ in range(4)]
    chats += [{**chat, "messages": [*chat["messages"], {"role": "system", "content": "End."}]} for chat in chats[-4:]]
    options = [random.choice(OPTIONS) for _ in chats]

    jobs = [{**chat, "options": chosen} for chat, chosen in zip(chats, options, strict=True)]
    if "tools_ts_str" in model.layout.source:  # Moonshot's tokenizer class does this before it renders
        for job in jobs:
            job["tools"] = json.loads(json.dumps(job["tools"], sort_keys=True))
            job["options"] = {**job["options"], "tools_ts_str": typescript_tools(job["tools"])}

    for chat, chosen, expected in zip(chats, options, hf("render_chats", folder, jobs), strict=True):
        for endpoint, body in ("tokenize", as_chat(chat)), ("count_tokens", as_messages(chat)):
            request = counter.parse(endpoint, json.dumps({"model": "any", **body}).encode())
            assert replace(model, options=chosen).prompt(request.input) == [(expected, False)]


SPECIAL = {"bos_token": "<s>", "eos_token": "</s>"}
CITY = {"type": "object", "properties": {"city": {"type": "string", "description": "Where"}}, "required": ["city"]}
TOOLS = [tool("weather", description="Says MARK_tool", parameters=CITY)]
ASKS, CALLS = {"role": "user", "content": "MARK_ask"}, call({"city": "MARK_city"}, "weather", "abcdefghi")
CALLS["content"] = ""
ANSWER, REPLY = result("MARK_result", "abcdefghi"), {"role": "assistant", "content": "MARK_reply"}
SYSTEM, AGAIN = {"role": "system", "content": "MARK_system"}, {"role": "user", "content": "MARK_again"}


def in_parts(message):
    return {**message, "content": user(f"{message['content']}_a ", f" {message['content']}_b")["content"]}


CHATS = {
    "plain": {"messages": [ASKS]},
    "turns": {"messages": [SYSTEM, ASKS, REPLY, AGAIN]},
    "turns without system": {"messages": [ASKS, REPLY, AGAIN]},
    "late system": {"messages": [ASKS, REPLY, SYSTEM, AGAIN]},
    "parts": {"messages": [in_parts(message) for message in (ASKS, REPLY, AGAIN)]},
    "system parts": {"messages": [in_parts(SYSTEM), ASKS]},
    "tools": {"messages": [SYSTEM, ASKS], "tools": TOOLS},
    "tools and parts": {"messages": [in_parts(ASKS)], "tools": TOOLS},
    "round": {"messages": [ASKS, CALLS, ANSWER], "tools": TOOLS},
    "round with text": {"messages": [ASKS, CALLS | REPLY, ANSWER, REPLY, AGAIN], "tools": TOOLS},
    "round with parts": {"messages": [ASKS, CALLS, in_parts(ANSWER)], "tools": TOOLS},
    **{
        name: {
            "messages": [ASKS, REPLY | {name: "MARK_old"}, AGAIN, CALLS | {name: "MARK_new"}, ANSWER],
            "tools": TOOLS,
        }
        for name in ("reasoning_content", "thinking", "reasoning")
    },
}


def spellings(chat):
    """The chat as it is, then in every other form that a server might give to transformers."""

    def spelt(message, content, strings):
        message = dict(message)
        if content == "joined":
            message["content"] = "".join(texts_of(message))
        elif content != "as sent":
            texts = texts_of(message) if content == "parts" else ["".join(texts_of(message))]
            message["content"] = user(*texts)["content"]
        return as_chat({"messages": [message]})["messages"][0] if strings else message

    has_calls = [False, True] if any("tool_calls" in message for message in chat["messages"]) else [False]
    for form in itertools.product(["as sent", "joined", "parts", "one part"], has_calls):
        yield {**chat, "messages": [spelt(message, *form) for message in chat["messages"]]}


def marks(prompt):
    """None of a prompt in which a list of parts was printed as data."""
    printed_list = prompt is None or re.search(r"""text\W+MARK_\w+ ?\W*}""", prompt)
    return set() if printed_list else set(re.findall(r"MARK_[a-z]+(?:_[ab])?", prompt))


def test_no_template_of_trl_loses_text_that_it_can_print(hf, tmp_path):
    templates = hf("trl_templates", tmp_path, None)
    if not templates:
        pytest.skip("trl is not installed beside transformers")
    folder, wrong = model_folder(tmp_path, {"tokenizer_config.json": SPECIAL}), []
    for name, source in templates.items():
        if name.endswith("_training") and not os.environ.get("TOKENPROOF_ALL_TEMPLATES"):
            continue  # trl's own variants of the others
        template = ChatTemplate(source, SPECIAL)
        for kind, chat in CHATS.items():
            theirs = hf("render_with", folder, {"template": source, "chats": list(spellings(chat))})
            try:
                ((ours, _),) = template(parse("tokenize", {"model": "any", **as_chat(chat)}).input, {})
            except ApiError:
                ours = None
            fullest = max(len(marks(prompt)) for prompt in theirs)
            if template.form.null_beside_calls and len(marks(ours)) > fullest:
                continue  # DeepSeek-R1 prints a call only beside a null content, which transformers removes
            # Where the chat can be read as it was sent, there is one right prompt.
            right = theirs[:1] if len(marks(theirs[0])) == fullest else theirs
            if ours not in right or len(marks(ours)) < fullest:
                wrong.append(f"{name}: {kind}")
    assert not wrong
