"""Taking a baseline, checking against it, and accepting a change."""

import json
import os
import random
import re
import shlex
from pathlib import Path

import pytest

from regression.demos import CHATML, KEY, LOWERCASE, TAGGED, altered, edited, server
from regression.edits import in_json
from support.suite import command, findings, rule, run_suite
from tokenproof.errors import SetupError
from tokenproof.regression.local import Local
from tokenproof.regression.side import Reply
from tokenproof_reference import DEMOS

VERSION_1 = Path(__file__).with_name("baseline-v1.json")
RULE = "baseline.unchanged"


def check(**settings):
    return run_suite(baseline="my base.json", rules=[RULE], api_key=KEY, **settings)


def accept_command(report):
    return shlex.split(re.search("To accept the change: tokenproof (.*)", findings(report))[1])


def test_a_baseline_of_format_version_1_still_matches():
    """Never regenerate the file: a failure means that a probe was edited, which breaks every user's baseline."""
    done = command("check", f"--baseline={VERSION_1}", "--rule=baseline.*")
    assert done.returncode == 0, done.text
    assert re.search(r"baseline\.unchanged", done.text)


def test_a_baseline_of_version_1_with_a_corpus_and_a_sweep_opens_whole(run):
    """Written by release 0.1 from corpus-v1/. Never regenerate it."""
    old = VERSION_1.with_name("baseline-v1-with-corpus.json")
    corpus = f"--corpus={VERSION_1.with_name('corpus-v1')}"
    status, text = run("diff", old, DEMOS[CHATML], corpus)
    assert status == 0 and "your corpus: no count moved in 6 entries" in text
    with server(edited(in_json("tokenizer.json", lambda file: file["model"]["merges"].pop()))) as url:
        status, text = run("diff", old, url, corpus, "-v")
    assert status == 1 and re.search(r"vocabulary +\d+/64", text)

    Path("base.json").write_bytes(old.read_bytes())
    assert f"{CHATML}: kept as it was" in run("snapshot", "--out=base.json", f"--model={TAGGED}")[1]
    before, after = json.loads(old.read_bytes()), json.loads(Path("base.json").read_bytes())
    assert before["models"][CHATML]["counts"].keys() == after["models"][CHATML]["counts"].keys()
    assert before["sweeps"].keys() <= after["sweeps"].keys()


def test_counts_from_files_do_not_accuse_a_server_with_another_version_of_unicode(run):
    """tokenizers 0.23 does not know that U+1DF6 is a mark, so its NFC leaves such a text as it is."""

    def older_unicode(body, status, reply):
        if "\u1df6" in body.get("text", "") and len(body["text"]) < 9:
            return status, reply | {"tokens": reply["tokens"] + 2}
        return status, reply

    folder = edited(in_json("tokenizer.json", lambda file: file.update(normalizer={"type": "NFC"})))
    run("snapshot", "--out=my base.json", f"--tokenizer={CHATML}={folder}")
    with altered(older_unicode, folder) as older, server(folder) as newer:
        assert rule(check(target=older), RULE).status == "passed"
        assert run("diff", folder, older)[0] == 0
        run("snapshot", "--out=live.json", f"--target={older}", f"--tokenizer={CHATML}={folder}")
        status, text = run("diff", "live.json", newer)
    assert status == 1 and "the tokenizer (normalisation)" in text


def test_a_server_and_its_files_give_the_same_lines_and_no_key(run):
    run("snapshot", "--out=files.json")
    with server(only=(TAGGED, CHATML)) as url:
        run(
            "snapshot", "--out=live.json", f"--target={url}", *(f"--tokenizer={m}={DEMOS[m]}" for m in (TAGGED, CHATML))
        )
    text = Path("live.json").read_text()
    only_from_files = set(Path("files.json").read_text().splitlines()) - set(text.splitlines())
    assert only_from_files == {'    "normalisation/recent-marks tokenize": "varies",'}
    assert KEY not in text and '\n    "english/empty tokenize": 0,\n' in text


def test_the_sweep_shows_one_removed_merge_through_the_api(run):
    run("snapshot", "--out=my base.json", f"--model={CHATML}")
    with server(edited(in_json("tokenizer.json", lambda file: file["model"]["merges"].pop()))) as url:
        report = check(target=url)
    assert report.exit_status == 1 and re.search(r"vocabulary +\d+/64", findings(report))


def test_the_printed_command_accepts_a_change_and_keeps_the_rest(run):
    Path("my notes.txt").write_text("SHOUTED WORDS")
    run("snapshot", "--out=my base.json", "--corpus=my notes.txt")
    before = json.loads(Path("my base.json").read_bytes())
    with server(edited(LOWERCASE)) as url:
        settings = {"target": url, "models": [CHATML], "corpus": ["my notes.txt"]}
        report = check(**settings)
        assert report.exit_status == 1 and "SHOUTED" not in findings(report)
        assert run(*accept_command(report))[0] == 0
        assert check(**settings).exit_status == 0
    after = json.loads(Path("my base.json").read_bytes())
    assert (after["models"][TAGGED], after["sweeps"]) == (before["models"][TAGGED], before["sweeps"])


def test_a_retired_model_fails_until_accepted(run):
    run("snapshot", "--out=my base.json")
    with server() as url:
        report = check(target=url)
        assert report.exit_status == 1 and f"{TAGGED} is in the baseline, but is not counted" in findings(report)
        assert f"{TAGGED}: dropped" in run(*accept_command(report))[1]
        assert rule(check(target=url), RULE).status == "passed"


def test_a_new_model_is_reported_and_fails_if_expected(run):
    run("snapshot", "--out=my base.json", f"--model={CHATML}")
    with server(only=(CHATML, TAGGED)) as url:
        assert rule(check(target=url), RULE).status == "partly checked"
        report = check(target=url, models=[CHATML, TAGGED])
        assert report.exit_status == 1 and f"no counts for {TAGGED}" in findings(report)
        run(*accept_command(report))
        assert rule(check(target=url), RULE).status == "passed"


@pytest.mark.parametrize("place", [(os, "fsync"), (Local, "replies")])
@pytest.mark.parametrize("interrupted", [True, False])
def test_a_run_that_stops_leaves_the_old_file(run, monkeypatch, place, interrupted):
    def stop(*_):
        raise KeyboardInterrupt if interrupted else OSError(28, "full") if place[0] is os else SetupError("down")

    Path("base.json").write_bytes(old := VERSION_1.read_bytes())
    monkeypatch.setattr(*place, stop)
    assert run("snapshot", "--out=base.json", f"--tokenizer={CHATML}={edited(LOWERCASE)}")[0] > 1
    assert Path("base.json").read_bytes() == old
    assert sorted(os.listdir()) == ["base.json", "edited"]


def test_a_later_format_and_a_folder_are_refused(run):
    Path("later.json").write_text('{"format": "tokenproof-baseline", "version": 3}')
    assert run("diff", "later.json", VERSION_1) == (
        2,
        "tokenproof: later.json has a later format version: upgrade tokenproof to read it\n",
    )
    assert run("snapshot", "--out=.")[0] == 2


def damaged(document, chance):
    """One value replaced, one key renamed, or a stretch of bytes lost."""
    odd = [None, True, -1, 2.0, 10**400, "", "refused", "\x1b[2J", "a/b tokenize", "vocabulary/x tokenize", [], {}]
    parent = document
    while isinstance(parent[key := chance.choice(list(parent))], dict) and chance.random() < 0.8:
        parent = parent[key]
    way = chance.randrange(3)
    if way == 0:
        parent[key] = chance.choice(odd)
    elif way == 1:
        parent[str(chance.choice(odd))] = parent.pop(key)
    data = json.dumps(document).encode()
    at = chance.randrange(len(data))
    return data[:at] + chance.randbytes(2) + data[at + 9 :] if way == 2 else data


def test_a_damaged_baseline_gives_a_verdict_or_one_clear_line(run, monkeypatch):
    monkeypatch.setattr(Local, "replies", lambda self, asked: [Reply(1)] * len(asked))  # for speed
    statuses = set()
    for seed in range(60):
        Path("bad.json").write_bytes(damaged(json.loads(VERSION_1.read_bytes()), random.Random(seed)))
        other = [DEMOS[CHATML], f"--model={CHATML}"] if seed % 4 == 0 else [VERSION_1]
        status, text = run("diff", "bad.json", *other)
        assert "\x1b" not in text and (status < 2 or re.search(r"^tokenproof: .{10,400}\n\Z", text, re.M)), seed
        statuses.add(status)
    assert statuses == {0, 1, 2}
