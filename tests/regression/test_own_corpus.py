import json
import re
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from regression.demos import CHATML, LOWERCASE, edited, server
from tokenproof.errors import SetupError
from tokenproof.regression.own_corpus import own_probes
from tokenproof_reference.registry import DEMOS

USER = {"role": "user", "content": "Confidential"}
ENTRIES = [
    "Confidential\u2028one",
    {"text": "Confidential two"},
    {"messages": [USER]},
    {"system": "Hush", "messages": [USER]},
]
LINES = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in ENTRIES)


def written(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def test_the_bill_is_the_change_in_tokens(run):
    text, new = "THE HARBOUR OF THE ISLAND", edited(LOWERCASE)
    tokenizers = (Tokenizer.from_file(f"{folder}/tokenizer.json").compile() for folder in (DEMOS[CHATML], new))
    before, after = (len(tokenizer.encode(text, add_special_tokens=False)) for tokenizer in tokenizers)
    row = re.search(
        "your corpus(.*)the change in your bill", run("diff", DEMOS[CHATML], new, "--corpus", written("a.txt", text))[1]
    )
    assert row[1].split() == ["1/1", str(before), str(after), f"{after / before - 1:+.2%}"]


def test_a_baseline_holds_hashes_and_needs_the_corpus_again(run):
    written("mine/confidential.jsonl", LINES)
    written("mine/deep/note.md", "Confidential three")
    written("mine/.git/index", b"\xff")
    run("snapshot", "--out=base.json", f"--model={CHATML}", "--corpus=mine")
    stored = Path("base.json").read_text()
    assert "onfidential" not in stored
    kinds = re.findall(r"your-(\w+)/[0-9a-f]{16} (\w+)", stored)
    assert sorted(kinds) == [("requests", "count_tokens"), ("requests", "tokenize"), *[("texts", "tokenize")] * 3]
    assert run("diff", "base.json", DEMOS[CHATML], "--corpus=mine")[0] == 0
    status, text = run("diff", "base.json", DEMOS[CHATML])
    assert status == 1 and "give --corpus" in text
    assert run("snapshot", "--out=base.json")[0] == 2
    assert "dropping 4 counts" in run("snapshot", "--out=base.json", "--corpus=mine/deep")[1]


def test_a_request_that_the_target_cannot_take_is_not_passed_over(run):
    with server(without="/v1/messages/count_tokens") as url:
        status, text = run("snapshot", "--out=base.json", f"--target={url}", "--corpus", written("a.jsonl", LINES))
    assert status == 2 and "no count_tokens" in text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("windows.JSONL", "\ufeff" + LINES.replace("\n", "\r\n")),
        ("gaps.ndjson", "\n" + LINES.replace("\n", "\n \n").rstrip()),
        ("sorted.jsonl", "\n".join(json.dumps(entry, sort_keys=True) for entry in ENTRIES)),
        ("twice.jsonl", LINES * 2),
        ("array.json", json.dumps([{"text": ENTRIES[0]}, *ENTRIES[1:]], indent=2)),
    ],
)
def test_the_same_entries_in_another_form(name, content):
    assert own_probes([written(name, content)]) == own_probes([written("plain.jsonl", LINES)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES.encode("utf-16"), "a.jsonl:1: not UTF-8"),
        (LINES + "{oops\n", "a.jsonl:5: JSON is malformed"),
        ('{"prompt": "x"}', "a.jsonl:1: expected a string"),
        ('{"messages": "x"}', "a.jsonl:1: messages"),
        ('"\\ud800 "', "a.jsonl:1: "),
        ("[" * 100_000, "a.jsonl:1: "),
        ("\n", "holds no text"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_line_is_named(content, message):
    with pytest.raises(SetupError, match=message):
        own_probes([written("a.jsonl", content)])
