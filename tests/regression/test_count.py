"""`tokenproof count`."""

import io
import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from regression.demos import CHATML, json_lines, library_count, written
from support.suite import command
from tokenproof_reference import DEMOS

COUNT = ["count", "--model", CHATML]
# Each of these is one token: a letter, a space and a letter, and a special token.
FOUR_TOKENS = "a a a<|im_end|>"
USER = {"role": "user", "content": "Hi"}
# As the demo's template lays that turn out.
USER_TOKENS = library_count(DEMOS[CHATML], "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n")
SYSTEM = {"role": "system", "content": "Be brief."}
CHAT_TOKENS = USER_TOKENS + library_count(DEMOS[CHATML], "<|im_start|>system\nBe brief.<|im_end|>\n")
IMAGE_URL = "https://images.invalid/a.png"


@pytest.fixture
def piped(run, monkeypatch):
    def piped(content, *words):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return run(*words)

    return piped


def test_one_input_prints_the_bare_number(run, piped):
    Path("marked.txt").write_text(FOUR_TOKENS, "utf-8-sig")
    assert piped(FOUR_TOKENS.encode(), *COUNT) == run(*COUNT, "marked.txt") == (0, "4\n")


def test_several_inputs_get_a_total_and_a_cost(run):
    one, two = written("one.txt", FOUR_TOKENS), written("two.txt", "a")
    text = run("count", one, f"--tokenizer=mine={DEMOS[CHATML]}", two, "--price=0.30")[1]
    assert text == "4\tone.txt\n1\ttwo.txt\n5\ttotal\ncost 0.0000015\n"


def test_entries_are_counted_and_not_their_syntax(run, piped):
    entries = [
        FOUR_TOKENS,
        {"body": {"messages": [SYSTEM, USER]}},
        {"params": {"system": "Be brief.", "messages": [USER]}},
    ]
    lines, expected = json_lines(entries), (0, f"{4 + 2 * CHAT_TOKENS}\n")
    assert run(*COUNT, written("a.jsonl", lines)) == run(*COUNT, "--request", "a.jsonl") == expected
    assert run(*COUNT, written("a.json", json.dumps(entries))) == piped(lines.encode(), *COUNT, "--jsonl") == expected
    assert run(*COUNT, "--as-text", "a.jsonl") == (0, f"{library_count(DEMOS[CHATML], lines)}\n")


def test_a_folder_as_json_with_a_tokenizer_that_has_no_id(run):
    written("mine/a.txt", FOUR_TOKENS)
    written("mine/deep/b.jsonl", '"a"\n\n"a a"\n')
    words = ["count", "mine", f"--tokenizer={DEMOS[CHATML]}"]
    assert run(*words)[1] == "4\tmine/a.txt\n3\tmine/deep/b.jsonl\n7\ttotal\n"
    document = json.loads(run(*words, "--json", "--price=2")[1])
    assert (document["total"], document["cost"]) == (7, 0.000014)
    assert [(file["path"], file["total"]) for file in document["files"]] == [
        ("mine/a.txt", 4),
        ("mine/deep/b.jsonl", 3),
    ]
    assert [(entry["line"], entry["tokens"]) for entry in document["files"][1]["entries"]] == [(1, 1), (3, 2)]


def test_tokens_shows_pieces_and_ids(piped):
    definition = json.loads(Path(DEMOS[CHATML], "tokenizer.json").read_bytes())
    end = next(token["id"] for token in definition["added_tokens"] if token["content"] == "<|im_end|>")
    [entry] = json.loads(piped(FOUR_TOKENS.encode(), *COUNT, "--tokens", "--json")[1])["files"][0]["entries"]
    assert entry["pieces"] == ["a", " a", " a", "<|im_end|>"] and entry["ids"][-1] == end
    text = piped(b"\x1b<|im_end|>", *COUNT, "--tokens")[1]
    assert text.endswith(f'"\\x1b"\n{end:>8}  "<|im_end|>"\n2\n')


def test_a_request_in_either_format_on_its_own_model(piped):
    chat = {"model": "demo-tagged", "messages": [SYSTEM, USER]}
    messages = {"model": "DEMO-TAGGED", "system": "Be brief.", "messages": [USER]}
    first, second = (piped(body, "count", "--request", "--show-prompt")[1] for body in (chat, messages))
    assert first == second
    assert first.startswith("<s>[system]Be brief.</s>[user]Hi</s>[assistant]<think>\n")


def test_a_request_that_mixes_the_formats_loses_no_image(piped):
    parts = [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": IMAGE_URL}}]
    body = {"system": "Be brief.", "messages": [{"role": "user", "content": parts}]}
    assert piped(body, *COUNT, "--request") == (0, f"{CHAT_TOKENS + 1024}\n")


def test_the_breakdown_adds_up(piped):
    image = {"type": "image", "source": {"type": "url", "url": IMAGE_URL}}
    body = {"system": "a " * 90, "tools": [{"name": "f"}], "messages": [{"role": "user", "content": [image]}]}
    total, *lines = piped(body, *COUNT, "--request", "--breakdown")[1].splitlines()
    shares = {name: int(tokens) for name, tokens in map(str.split, lines)}
    assert sum(shares.values()) == int(total)
    assert shares["images"] == 1024 and shares["system"] > 50 and shares["tools"] > 10


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        (["count"], b"", "name the model with --model"),
        (["count", "--request"], b'{"text": "a"}', "name the model with --model"),
        (["count", "--model=nope"], b"", "no files are known for nope"),
        (["count", "--model=glm-5.2"], b"", "did you mean GLM-5.2-3BIT-REAP?"),
        ([*COUNT, "gone.txt"], b"", "cannot read gone.txt: No such file"),
        ([*COUNT, "."], b"", "holds no file"),
        (COUNT, "a\né".encode("utf-16"), "standard input:1: not UTF-8"),
        ([*COUNT, "--request"], b'{"messages": 7}', "Expected `array | null`, got `int` at $.messages"),
        ([*COUNT, "--jsonl", "--json"], b'"a"\n{"prompt": "a"}', "standard input:2: expected a string"),
        ([*COUNT, "--jsonl"], b"a", "--as-text counts the file as plain text"),
        ([*COUNT, "--jsonl"], b"\n", "holds no text or request"),
        ([*COUNT, "--price=cheap"], b"", "--price takes a number"),
        ([*COUNT, "--price=nan"], b"", "--price takes a number"),
    ],
)
def test_bad_input_gets_one_line(piped, words, stdin, message):
    status, text = piped(stdin, *words)
    assert (status, len(text.splitlines())) == (2, 1) and message in text, text


def test_a_closed_standard_input():
    words = ["sh", "-c", '"$@" <&-', "sh", sys.executable, "-m", "tokenproof", *COUNT]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (2, "tokenproof: standard input is closed: name a file to count\n")


def test_the_client_is_not_loaded():
    imports = command(*COUNT, env={"PYTHONPROFILEIMPORTTIME": "1"}).text
    assert "tokenproof.spec.entries" in imports and "tokenproof.client" not in imports


def test_memory_does_not_grow_with_the_lines(run):
    written("a.jsonl", json_lines([{"text": "a", "note": "x" * 2000}] * 4000))
    run(*COUNT, written("b.txt", "a"))
    tracemalloc.start()
    try:
        assert run(*COUNT, "a.jsonl") == (0, "4000\n")
        assert tracemalloc.get_traced_memory()[1] < Path("a.jsonl").stat().st_size / 4
    finally:
        tracemalloc.stop()
