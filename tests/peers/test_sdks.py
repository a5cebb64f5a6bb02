"""Anthropic's official clients count against the reference."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from support.peer_inputs import as_messages, conversation
from support.peers import program
from tokenproof_reference import Counter
from tokenproof_reference.app import App
from tokenproof_reference.registry import DEMOS
from tokenproof_reference.server import serving

HERE = Path(__file__).parent


@pytest.fixture(params=["TOKENPROOF_SDK0_PYTHON", "TOKENPROOF_SDK_PYTHON", "node"])
def command(request, tmp_path):
    if request.param != "node":
        return [program(request.param), HERE / "sdk_side.py"]
    install = ["install", "--prefix", tmp_path, "--ignore-scripts", "--no-audit", "--no-fund", "@anthropic-ai/sdk"]
    subprocess.run([program("TOKENPROOF_NPM", "npm"), *install], check=True, timeout=120)
    return [program("TOKENPROOF_NODE", "node"), shutil.copy(HERE / "sdk_side.mjs", tmp_path)]


def test_client_counts_and_understands_refusals(hf, command):
    chats, folder = (conversation(Random(seed), systems=0) for seed in range(99)), DEMOS["demo-chatml"]
    chat = next(chat for chat in chats if any("tool_calls" in message for message in chat["messages"]))
    (expected,) = hf("count_texts", folder, hf("render_chats", folder, [{**chat, "options": {}}]))
    body = json.dumps({"model": "demo-chatml", **as_messages(chat)})
    # The clients would take another address or key from these.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}
    with serving(App(Counter(), "key")) as url:
        printed = subprocess.check_output([*command, url, "key"], input=body, text=True, env=environment, timeout=60)
    assert json.loads(printed) == {
        "plain": expected,
        "beta": expected,
        "wrong key": "AuthenticationError",
        "unknown model": "BadRequestError",
    }
