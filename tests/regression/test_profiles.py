"""Baselines on the routes of other servers, and the token ids that those give."""

import json
from pathlib import Path

import pytest

import tokenproof
from regression.demos import CHATML, KEY, answering, edited, written
from regression.edits import template
from support.suite import findings, rule
from tokenproof_reference import Catalog, Counter

RULE = "baseline.unchanged"


def like_vllm(folder=None, shift=0, gives_ids=True):
    """/tokenize for texts and chats, and no count_tokens."""
    counter = Counter(Catalog({CHATML: str(folder)} if folder else {}))

    def answer(path, body):
        if path == "/v1/messages/count_tokens":
            return 404, {"error": {"message": "No worker available for this model"}}
        if path != "/tokenize":
            return (200, {"data": [{"id": CHATML}]}) if path == "/v1/models" else (404, {})
        model = counter.catalog.model(CHATML)
        ids = model.ids(counter.parse("tokenize", body | {"text": body.get("prompt")}).input)
        return 200, {"count": len(ids), "tokens": [each + shift for each in ids] if gives_ids else None}

    return answering(answer)


def check(url, **more):
    return tokenproof.check(target=url, api_key=KEY, profile="vllm", baseline="base.json", rules=[RULE], **more)


@pytest.fixture
def _baseline(run):
    with like_vllm() as url:
        status, text = run(
            "snapshot", "--out=base.json", "--profile=vllm", f"--target={url}", "--corpus", written("a.txt", "Hi")
        )
    assert status == 0 and "on tokenize and tokenize_chat" in text


def test_shifted_ids_are_noticed_and_the_printed_command_keeps_the_profile(_baseline):
    with like_vllm(shift=1) as url:
        report = check(url, corpus=["a.txt"])
    assert report.exit_status == 1 and "though no count moved: the tokenizer" in findings(report)
    assert "--profile=vllm" in findings(report) and "1 with other token ids" in findings(report)


def test_a_change_of_equal_length_in_the_template_is_noticed(run, _baseline):
    with like_vllm(edited(template("<|im_start|>tools", "<|im_end|>tools"))) as url:
        status, text = run("diff", "base.json", url, "--profile=vllm", "--corpus=a.txt")
    assert status == 1 and "though no count moved: the template (tools)" in text


def test_ids_that_are_no_longer_given_are_not_taken_as_equal(run, _baseline):
    with like_vllm(gives_ids=False) as url:
        status, text = run("diff", "base.json", url, "--profile=vllm", "--corpus=a.txt")
    assert status == 1 and "not compared: the token ids" in text


def test_the_files_give_the_servers_ids_and_a_missing_optional_route_is_no_fault(run):
    tokenproof.snapshot(out="base.json", models=[CHATML], profile="vllm")
    assert "plain/hello tokenize_chat" in json.loads(Path("base.json").read_bytes())["models"][CHATML]["ids"]
    with like_vllm() as url:
        report = check(url)
    assert report.exit_status == 0 and rule(report, RULE).status == "partly checked"


def test_the_profile_that_fits_is_named(run):
    with like_vllm() as url:
        status, text = run("snapshot", "--out=base.json", f"--target={url}")
    assert status == 2 and "--profile=vllm" in text


def test_a_baseline_of_another_profile_says_so(run, _baseline):
    status, text = run("diff", "base.json", edited(), "--corpus=a.txt")
    assert status == 1 and "counted with --profile=vllm" in text
