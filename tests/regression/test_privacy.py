"""Whatever a target answers, the user's own text reaches neither the terminal nor a report."""

import json
from pathlib import Path

import pytest

import tokenproof
from regression.demos import CHATML, KEY, LOWERCASE, TAGGED, altered, edited, json_lines, written
from regression.edits import template
from support.suite import findings
from tokenproof_reference import DEMOS

SECRET = "Zanzibar"
REPORTS = ["r.json", "r.md", "r.html"]


@pytest.fixture(autouse=True)
def _corpus():
    written("mine.jsonl", json_lines([SECRET, {"messages": [{"role": "user", "content": f"{SECRET} merger"}]}]))


def is_leaked(*texts):
    written_files = [path.read_text() for path in Path().rglob("*") if path.is_file() and path.name != "mine.jsonl"]
    return any(SECRET.lower() in text.lower() for text in (*texts, *written_files))


def echoing(status, for_good):
    """Answers the user's text with that text. `for_good`, it also answers every later request with it."""
    heard = []

    def change(body, *usual):
        if SECRET in json.dumps(body):
            heard.append(body)
        elif not (heard and for_good):
            return usual
        return status, {"error": {"message": json.dumps(heard)}, "tokens": json.dumps(heard)}

    return altered(change)


@pytest.mark.parametrize(("status", "for_good"), [(200, False), (400, True), (500, True), (502, False), (502, True)])
def test_an_echo_is_never_shown(run, impatient, status, for_good):
    tokenproof.snapshot(out="base.json", corpus=["mine.jsonl"])
    with echoing(status, for_good) as url:
        options = {"target": url, "api_key": KEY, "baseline": "base.json", "corpus": ["mine.jsonl"]}
        report = tokenproof.check(rules=["baseline.*"], reports=REPORTS, **options)
    assert report.exit_status == 1 and not is_leaked(findings(report))
    for words in ["diff", "base.json"], ["snapshot", "--out=base.json", "--target"]:
        with echoing(status, for_good) as url:
            exit_status, text = run(*words, url, "--corpus=mine.jsonl")
        assert exit_status == 2 and not is_leaked(text)
        assert for_good or "mine.jsonl:1: " in text


def test_later_models_are_still_compared_once_answers_are_withheld(run):
    tokenproof.snapshot(out="base.json", corpus=["mine.jsonl"])
    with altered(lambda body, *usual: usual) as url:
        status, text = run("diff", "base.json", url, "--corpus=mine.jsonl")
    assert status == 0 and f"{CHATML}: equal" in text and f"{TAGGED}: equal" in text


@pytest.mark.parametrize(
    "edit",
    [
        LOWERCASE,
        template("{{ message.content }}", "{{ message.content }}{{ '!!' if 'bar merger' in message.content }}"),
        template(
            "{{ message.content }}",
            "{{ raise_exception(message.content) if 'bar merger' in message.content else message.content }}",
        ),
    ],
    ids=["tokenizer", "template", "refusal"],
)
def test_a_diff_gives_the_place_of_an_entry_and_never_its_text(run, edit):
    reports = (f"--report={name}" for name in REPORTS)
    status, text = run("diff", DEMOS[CHATML], edited(edit), "--corpus=mine.jsonl", "-v", *reports)
    assert status == 1 and "mine.jsonl:2" in text and not is_leaked(text)
