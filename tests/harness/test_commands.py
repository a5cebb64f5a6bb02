"""`tokenproof count` and `tokenproof serve`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from support.suite import command
from tokenproof_reference.registry import DEMOS

COUNT = ["count", "--model", "demo-chatml"]
# Each of these is one token: a letter, a space and a letter, and a special token.
FOUR_TOKENS = "a a a<|im_end|>"
IMAGE = {"type": "image", "source": {"type": "url", "url": "https://images.invalid/a.png"}}


def test_one_input_prints_the_bare_number():
    Path("marked.txt").write_text(FOUR_TOKENS, "utf-8-sig")
    assert command(*COUNT, stdin=FOUR_TOKENS.encode()).text == command(*COUNT, "marked.txt").text == "4\n"


def test_several_inputs_get_a_total_and_a_cost():
    Path("one.txt").write_text(FOUR_TOKENS)
    Path("two.txt").write_text("a")
    done = command("count", "one.txt", f"--tokenizer=mine={DEMOS['demo-chatml']}", "two.txt", "--price=0.30")
    assert done.text == "4\tone.txt\n1\ttwo.txt\n5\ttotal\ncost 0.0000015\n"


def test_a_request_in_either_format():
    user = {"role": "user", "content": "Hi"}
    chat = {"model": "demo-tagged", "messages": [{"role": "system", "content": "Be brief."}, user]}
    messages = {"model": "DEMO-TAGGED", "system": "Be brief.", "messages": [user]}
    first, second = (
        command("count", "--request", "--show-prompt", stdin=json.dumps(body).encode()).text
        for body in (chat, messages)
    )
    assert first == second
    assert first.startswith("<s>[system]Be brief.</s>[user]Hi</s>[assistant]<think>\n")


def test_the_breakdown_adds_up():
    body = {"system": "a " * 90, "tools": [{"name": "f"}], "messages": [{"role": "user", "content": [IMAGE]}]}
    total, *lines = command(*COUNT, "--request", "--breakdown", stdin=json.dumps(body).encode()).text.splitlines()
    shares = {name: int(tokens) for name, tokens in map(str.split, lines)}
    assert sum(shares.values()) == int(total)
    assert shares["images"] == 1024 and shares["system"] > 50 and shares["tools"] > 10


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        (["count"], b"", "name the model with --model"),
        (["count", "--model=nope"], b"", "no files are known for the model nope"),
        ([*COUNT, "gone.txt"], b"", "cannot read gone.txt: No such file"),
        (COUNT, "a\né".encode("utf-16"), "standard input:1: not UTF-8"),
        ([*COUNT, "--request"], b'{"messages": 7}', "Expected `array | null`, got `int` at $.messages"),
        ([*COUNT, "--price=cheap"], b"", "--price takes a number"),
        (["serve", "--model=nope"], b"", "no files are known for nope"),
    ],
)
def test_bad_input_gets_one_line(words, stdin, message):
    done = command(*words, stdin=stdin)
    assert (done.returncode, len(done.text.splitlines())) == (2, 1) and message in done.text, done.text


def test_serve_makes_a_key_and_listens_on_loopback():
    with subprocess.Popen(
        [sys.executable, "-m", "tokenproof", "serve", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            banner = "".join(server.stdout.readline() for _ in range(3))
            key, url = re.search(r"API key: (\S+)\n.*\nListening on (http://127.0.0.1:\d+)", banner).groups()
            body = {"model": "demo-chatml", "text": FOUR_TOKENS}
            assert httpx.post(f"{url}/v1/tokenize", json=body).status_code == 401
            assert httpx.post(f"{url}/v1/tokenize", json=body, headers={"x-api-key": key}).json()["tokens"] == 4
            assert httpx.post(f"{url}/v1/messages", json=body, headers={"x-api-key": key}).status_code == 404
        finally:
            server.terminate()


def test_help_and_count_load_only_what_they_use():
    heavy = r"\| +(pytest|hypothesis|httpx|uvicorn|jsonschema|huggingface_hub|PIL|deepseek_recipe)\n"
    for words, more in (["--help"], r"|\| +tokenizers\n"), (COUNT, ""):
        imports = command(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).text
        assert "tokenproof.cli" in imports and not re.findall(heavy + more, imports)
