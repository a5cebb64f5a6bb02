import json
import os
import re
from pathlib import Path

import pytest

from regression.demos import CHATML, LOWERCASE, TAGGED, edited, server
from regression.edits import in_json, template, with_added
from support.real_models import SMOLLM2
from tokenproof.regression.prompt_diff import prompt_diff
from tokenproof_reference import DEMOS

ORIGINAL = DEMOS[CHATML]
CALL_EDIT = template("<call>", "<call> one more call: ")


def counts_edited(path, change, to):
    document = json.loads(Path(path).read_bytes())
    change(document["models"][CHATML]["counts"])
    Path(to).write_text(json.dumps(document))


def test_two_folders_show_the_smallest_text_and_both_splits(run):
    status, text = run("diff", ORIGINAL, edited(with_added("zq潮")))
    assert status == 1
    assert "moved: the tokenizer" in text and "added tokens: 1 added ('zq潮')" in text
    assert 'on tokenize: "zq潮"' in text and "new: 1  'zq潮'" in text


def test_two_folders_show_the_change_in_the_prompt(run):
    status, text = run("diff", ORIGINAL, edited(CALL_EDIT))
    assert status == 1
    assert "moved: the template (calls)" in text
    assert re.search(r"\n +- .*<call>\{.*\n +\+ .*<call> one more call: \{", text)


def test_a_long_line_of_the_prompt_is_shown_around_its_change():
    old = "x" * 500 + " before " + "y" * 500
    removed, added = prompt_diff(old, old.replace("before", "after"))
    assert removed.startswith("- …x") and " before y" in removed and " after y" in added and len(added) < 220


def test_the_model_is_named_and_our_own_groups_are_few_unless_asked_for(run):
    new = edited(LOWERCASE)
    brief, verbose = (run("diff", ORIGINAL, new, *more)[1] for more in ([], ["-v"]))
    assert brief.startswith("demo-chatml -> edited: ")
    few, every = (len(re.findall(r"\d+/\d+ +[\d,]+ +[\d,]+", text)) for text in (brief, verbose))
    assert few == 3 and f"{every - 3} more groups changed" in brief
    assert run("diff", ORIGINAL, new, "--model=mine")[1].startswith("mine: ")


def test_a_changed_prompt_differs_though_it_counts_the_same(run):
    status, text = run("diff", ORIGINAL, edited(template("<|im_start|>tools", "<|im_end|>tools")))
    assert status == 1
    assert "no probe's count moved: the template (tools)" in text and "<|im_end|>tools" in text


def test_both_kinds_are_named_when_both_changed(run):
    headline = run("diff", ORIGINAL, edited(LOWERCASE, template("<call>", "<call> and ")))[1].splitlines()[0]
    assert "the tokenizer (" in headline and "the template (calls" in headline


def test_a_template_on_one_side_only_is_a_difference(run):
    bare = edited(lambda folder: (folder / "chat_template.jinja").unlink())
    for sides in (ORIGINAL, bare), (bare, ORIGINAL):
        status, text = run("diff", *sides)
        assert status == 1 and "the files hold no chat template" in text


def test_two_servers(run):
    with server() as old, server() as same, server(edited(LOWERCASE)) as new:
        assert run("diff", old, f"{same}/v1")[0] == 0
        status, text = run("diff", old, new)
    assert status == 1 and "the tokenizer (letter-case" in text and "may hide a change of the template" in text
    smallest = json.loads(re.search("on tokenize: (.*)", text)[1])
    assert len(smallest) <= 3 and smallest != smallest.lower()


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (LOWERCASE, "the tokenizer (letter-case"),
        (CALL_EDIT, "the template (calls"),
        (template("{{ message.content }}", "It says {{ message.content }}"), "the template (every plain chat"),
    ],
)
def test_a_server_with_only_count_tokens(run, edit, kind):
    with server(without="/v1/tokenize") as old, server(edited(edit), without="/v1/tokenize") as new:
        assert run("snapshot", "--out=base.json", f"--target={old}")[0] == 0
        status, text = run("diff", "base.json", new)
    assert status == 1 and f"moved: {kind}" in text


def test_what_only_one_server_has_is_reported(run):
    with server(only=(CHATML, TAGGED)) as old, server(without="/v1/tokenize") as new:
        status, text = run("diff", old, new)
        assert status == 1
        assert f"{TAGGED}: missing on the new side" in text and "not compared: tokenize" in text
        assert run("diff", old, new, "--model=typo") == (2, "tokenproof: neither side has the model typo\n")


def test_a_model_that_the_baseline_lacks_is_reported(run):
    run("snapshot", "--out=base.json", f"--model={CHATML}")
    with server(only=(CHATML, TAGGED)) as url:
        status, text = run("diff", "base.json", url)
    assert status == 0 and f"the baseline lacks them: {TAGGED}" in text


def test_two_baselines(run):
    run("snapshot", "--out=old.json", f"--model={CHATML}")
    run("snapshot", "--out=both.json")
    counts_edited("old.json", lambda counts: counts.update({"greek/modern tokenize": 1}), "new.json")
    assert run("diff", "old.json", "old.json")[0] == 0
    status, text = run("diff", "old.json", "new.json")
    assert status == 1 and "the tokenizer (greek)" in text
    status, text = run("diff", "old.json", "both.json")
    assert status == 1 and f"{TAGGED}: missing on the old side" in text


@pytest.mark.parametrize("sides", [("other.json", ORIGINAL), (ORIGINAL, "other.json")])
def test_a_grown_corpus_is_reported_and_a_probe_that_cannot_be_asked_fails(run, sides):
    run("snapshot", "--out=base.json", f"--model={CHATML}")
    counts_edited("base.json", lambda counts: counts.pop("greek/modern tokenize"), "other.json")
    status, text = run("diff", *sides)
    assert status == 0 and re.search(r"not compared: 1 count .*\(greek\)", text)
    counts_edited("base.json", lambda counts: counts.update({"runic/stone tokenize": 3}), "other.json")
    status, text = run("diff", *sides)
    assert status == 1 and re.search(r"not compared: 1 count .*\(runic\)", text)


def test_a_stored_setting_differs_though_no_count_here_moves(run):
    truncation = {"direction": "Right", "strategy": "LongestFirst", "stride": 0, "max_length": 512}
    status, text = run("diff", ORIGINAL, edited(in_json("tokenizer.json", lambda f: f.update(truncation=truncation))))
    assert status == 1 and "stored truncation: none -> at 512" in text


@pytest.mark.parametrize(
    ("side", "cause"),
    [("none.json", "cannot read"), ("nothing", "neither a folder"), (".", "no tokenizer.json"), ("ftp://x", "a URL")],
)
def test_a_side_that_cannot_be_opened(run, side, cause):
    status, text = run("diff", ORIGINAL, side)
    assert status == 2 and cause in text


@pytest.mark.skipif(os.environ.get("TOKENPROOF_HUB") != "1", reason="TOKENPROOF_HUB is not 1")
def test_a_hub_repo_at_a_revision(run):
    assert run("diff", SMOLLM2, f"{SMOLLM2}@main")[0] == 0
    assert run("diff", f"{SMOLLM2}@main", ORIGINAL)[0] == 1
