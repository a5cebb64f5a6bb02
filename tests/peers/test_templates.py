"""Every Jinja template gives the prompt that transformers gives, from both request formats."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from support.peer_inputs import as_chat, as_messages, conversation
from support.peers import smollm2_with_tools
from support.real_models import SMOLLM2, models_folder
from tokenproof_reference import Counter
from tokenproof_reference.files import locate
from tokenproof_reference.layouts.kimi_typescript import typescript_tools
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
