"""The user's own entries: how they are read, and how their changes are told."""

import json
import os
import re
from pathlib import Path

import pytest

import tokenproof
from regression.demos import CHATML, LOWERCASE, edited, json_lines, library_count, server, written
from tokenproof.errors import SetupError
from tokenproof.regression.own_corpus import read_corpus
from tokenproof_reference import DEMOS

USER = {"role": "user", "content": "Confidential"}
ENTRIES = [
    "Confidential\u2028one",
    {"text": "Confidential two"},
    {"messages": [USER]},
    {"system": "Hush", "messages": [USER]},
]
LINES = json_lines(ENTRIES)


def places(*paths):
    return [str(place) for place, _ in read_corpus(paths).entries]


def test_changes_are_given_by_file_and_line_in_tokens_and_money(run):
    short, long, new = "THE HARBOUR", "THE HARBOUR OF THE ISLAND AND THE FERRY", edited(LOWERCASE)
    written("mine/loud.jsonl", json_lines(["quiet", short, long, short]))
    written("mine/quiet.txt", "quiet too")
    small, large = (library_count(new, text) - library_count(DEMOS[CHATML], text) for text in (short, long))
    corpus = tokenproof.diff(DEMOS[CHATML], new, corpus=["mine"], price=2).models[0].corpus
    assert (corpus.total.moved, corpus.total.compared, corpus.total.tokens) == (3, 5, 2 * small + large)
    assert corpus.total.cost_change == pytest.approx((2 * small + large) * 2e-6)
    assert [(file.name, file.moved) for file in corpus.files] == [("mine/loud.jsonl", 3), ("mine/quiet.txt", 0)]
    assert [(entry.line, entry.new - entry.old) for entry in corpus.most_moved] == [(3, large), (2, small), (4, small)]
    for change, number in (0, 2), (small, 2), (large, 1):
        assert [each.number for each in corpus.distribution if each.least <= change <= each.most] == [number]

    lines = run("diff", DEMOS[CHATML], new, "--corpus=mine", "--price=2")[1].splitlines()
    assert lines[1].startswith("  your corpus: 3 of 5 entries moved") and "the cost goes from 0.0" in lines[1]
    assert lines[3].split()[:2] == ["mine/loud.jsonl", "3/4"] and lines[6].split()[0] == "mine/loud.jsonl:3"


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
    assert "part of the corpus" in run("snapshot", "--out=mine/base.json", "--corpus=mine")[1]


def test_two_baselines_name_the_files_if_the_corpus_is_given(run):
    corpus = [written("a.jsonl", LINES)]
    tokenproof.snapshot(out="old.json", models=[CHATML], corpus=corpus)
    tokenproof.snapshot(out="new.json", tokenizers={CHATML: edited(LOWERCASE)}, corpus=corpus)
    assert "\n    a.jsonl:" in run("diff", "old.json", "new.json", "--corpus=a.jsonl")[1]
    assert "give --corpus to name the files" in run("diff", "old.json", "new.json")[1]


def test_a_request_that_the_target_cannot_take_is_not_passed_over(run):
    with server(without="/v1/messages/count_tokens") as url:
        status, text = run("snapshot", "--out=base.json", f"--target={url}", "--corpus", written("a.jsonl", LINES))
    assert status == 2 and "a.jsonl:4: no route takes this request" in text


def batch(key):
    bodies = [{"text": entry} if isinstance(entry, str) else entry for entry in ENTRIES]
    return [{"custom_id": f"r{number}", key: {"model": "m", **body}} for number, body in enumerate(bodies)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("windows.JSONL", "\ufeff" + LINES.replace("\n", "\r\n")),
        ("gaps.ndjson", "\n" + LINES.replace("\n", "\n \n").rstrip()),
        ("sorted.jsonl", "\n".join(json.dumps(entry, sort_keys=True) for entry in ENTRIES)),
        ("twice.jsonl", LINES * 2),
        ("array.json", "\ufeff" + json.dumps(ENTRIES, indent=2)),
        ("data.json", json.dumps({"object": "list", "data": ENTRIES})),
        ("openai.jsonl", json_lines(batch("body"))),
        ("anthropic.jsonl", json_lines(batch("params"))),
        ("anthropic.json", json.dumps({"requests": batch("params")})),
    ],
    ids=lambda value: value[:16],
)
def test_the_same_entries_in_another_form(name, content):
    assert read_corpus([written(name, content)]).probes == read_corpus([written("plain.jsonl", LINES)]).probes


def test_an_item_of_an_array_has_its_line_and_position():
    written("a.json", '{"name": "a",\n "data": [\n"a",\n\n{"text":\n"a"}, "a"\n]}')
    assert places("a.json") == ["a.json:3 (item 1)", "a.json:5 (item 2)", "a.json:6 (item 3)"]


def test_links_are_followed_and_each_file_is_read_once():
    written("elsewhere/b.txt", "b")
    written("mine/a.txt", "a")
    os.symlink("../elsewhere", "mine/linked")
    os.symlink("../mine", "elsewhere/back")
    assert places("mine", "mine/a.txt") == ["mine/a.txt", "mine/linked/b.txt"]
    os.symlink("gone", "mine/broken")
    with pytest.raises(SetupError, match="cannot read mine/broken"):
        places("mine")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES.encode("utf-16"), "a.jsonl:1: not UTF-8"),
        ("a.jsonl", b'"a"\n"Confidential \xe9"', "a.jsonl:2: not UTF-8"),
        ("a.jsonl", LINES + "{Confidential\n", "a.jsonl:5: not one whole JSON value"),
        ("a.jsonl", '{"prompt": "Confidential"}', "a.jsonl:1: expected a string"),
        ("a.jsonl", '{"body": {"input": "Confidential"}}', "a.jsonl:1: expected a string"),
        ("a.jsonl", '{"messages": "Confidential"}', "a.jsonl:1: messages"),
        ("a.jsonl", '{"messages": ["Confidential"]}', "a.jsonl:1: messages.0: "),
        ("a.jsonl", '{"messages": [{"role": "Confidential"}]}', "a.jsonl:1: messages.0.role: "),
        ("a.jsonl", json.dumps({"system": {"Confidential": 1}, "messages": [USER]}), "a.jsonl:1: system: "),
        ("a.jsonl", '"\\ud800 "', "a.jsonl:1: "),
        ("a.jsonl", "[" * 100_000, "a.jsonl:1: "),
        ("a.jsonl", "\n", "holds no text"),
        ("a.json", '["Confidential",\n7]', r"a.json:2 \(item 2\): expected a string"),
        ("a.json", '{"Confidential": 1}', "a.json: expected a string.*name it .txt"),
        ("a.json", LINES, "a.json:2: not JSON.*name it .jsonl"),
        ("a.json", "[" * 100_000, "a.json: the JSON is nested"),
        ("a.json", "[]", "holds no text"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_entry_is_named_and_never_quoted(name, content, message):
    with pytest.raises(SetupError, match=message) as raised:
        read_corpus([written(name, content)])
    assert "Confidential" not in str(raised.value)
