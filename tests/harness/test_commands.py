"""`tokenproof serve`, and what the commands import."""

import re
import subprocess
import sys

import httpx

from support.suite import command

COUNT = ["count", "--model", "demo-chatml"]
# Each of these is one token: a letter, a space and a letter, and a special token.
FOUR_TOKENS = "a a a<|im_end|>"


def test_serve_refuses_an_unknown_model_in_one_line():
    done = command("serve", "--model=nope")
    assert (done.returncode, len(done.text.splitlines())) == (2, 1) and "no files are known for nope" in done.text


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
