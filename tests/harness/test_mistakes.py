"""Slips on the command line and in the config: none looks green, loses a file or shows the key."""

import html
import json
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from support.fakes import fake, reference, seven
from support.suite import command, findings, run_suite
from tokenproof.settings import load_settings

ONE_RULE = "--rule=text.empty"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "--baseline="], "--baseline is empty"),
        (["check", "--model=demo-chatml", "--model="], "--model is empty"),
        (["check", ONE_RULE, "--require=baseline.*"], "needs --baseline"),
        (["check", ONE_RULE, "mine"], "mine holds no case of this run"),
        (["check", "--api_key=sk-secret"], "unknown option --api_key (did you mean --api-key?)"),
        (["--api-key", "sk-secret", "check"], "options go after the command"),
        (["check", "--tokenizer=a=one", "--tokenizer=A=two"], "two sources for A"),
        (["check", "--config=readings.yaml"], "no model matches 'demo-chatlm' (did you mean demo-chatml?)"),
        (["check", "--config=tagged.yaml"], "starts with ! in quotes"),
        (["check", ONE_RULE, "--junitxml=notes.json/junit.xml"], "notes.json"),
        (["check", "--baseline=notes.json", "--report=./notes.json"], "would replace a file that this run reads"),
        (["check", "--known-failures=gone.yaml"], "cannot read gone.yaml"),
        (["check", "--known-failures=readings.yaml"], "readings.yaml:1"),
        (["check", "--write-known-failures=readings.yaml"], "readings.yaml:1"),
        (["check", "--write-known-failures=mine"], "mine"),
        (["snapshot", "--out=notes.json"], "--out replaces only a baseline"),
        (["snapshot", "--out=new/"], "--out must name a file"),
        (["count", "--model=demo-chatml", "--model=demo-tagged"], "one --model"),
    ],
)
def test_is_refused_with_its_cause(words, message):
    Path("mine").mkdir()
    Path("notes.json").write_text("[1]")
    Path("readings.yaml").write_text("readings: {demo-chatlm: {parts: newline}}")
    Path("tagged.yaml").write_text("api_key: !sk-secret")
    done = command(*words)
    assert done.returncode > 1 and message in done.text, done.text
    assert "sk-secret" not in done.text and "Traceback" not in done.text
    assert Path("notes.json").read_text() == "[1]"


def test_a_run_that_cannot_start_leaves_no_earlier_report():
    options = ["check", ONE_RULE, "--report=~/report.json"]
    home = {"HOME": str(Path("home").resolve())}
    assert command(*options, env=home).returncode == 0 and Path("home/report.json").exists()
    assert command(*options, "--rule=nothing", env=home).returncode > 1 and not Path("home/report.json").exists()


def excused_run(*target):
    Path("known.yaml").write_text(
        "known_failures: [{rule: models.served, reason: later}, {rule: reply.shape, reason: later}]"
    )
    return command("check", *target, ONE_RULE, "--known-failures=known.yaml").returncode


@pytest.mark.parametrize("status", [200, 400, 500, 502])
def test_a_target_that_counts_nothing_cannot_be_excused(status):
    with fake(lambda handler: handler.reply(status, {})) as (url, _):
        assert excused_run(f"--target={url}", "--model=m") == 1


def test_one_missing_model_can_be_excused():
    with reference() as target:
        assert excused_run(*target, "--model=not-yet") == 0


def test_a_folder_that_cannot_be_written_hides_no_finding():
    Path(".tokenproof").write_text("a file where the folder would be")
    with fake(seven) as (url, _):
        done = command("check", f"--target={url}", "--model=m", "-k", "whole/long-text")
    assert done.returncode == 1 and "BROKEN count.whole" in done.text and "too long to show" in done.text, done.text


def test_a_run_of_only_void_checks_is_not_green():
    report = run_suite(rules=["text.empty"], not_applicable=[{"rule": "text.empty", "reason": "void"}])
    assert (report.exit_status, report.verdict.partition(".")[0]) == (5, "NOTHING WAS CHECKED")


@pytest.mark.parametrize("spelt", [quote, quote_plus, html.escape, json.dumps, repr, lambda key: repr(repr(key))])
def test_an_echoed_key_is_hidden_however_it_is_escaped(spelt):
    key = "sk-first+second/third='\\\"<last=="
    with fake(lambda handler: handler.reply(400, f"bad: {spelt(key)}".encode())) as (url, _):
        text = findings(run_suite(target=url, api_key=key, models=["m"], rules=["text.empty"]))
    assert "[key]" in text and "second" not in text


def test_a_whole_number_may_have_a_point():
    Path("config.yaml").write_text("{concurrency: 2.0, examples: 2.0}")
    settings = load_settings({"config": "config.yaml"})
    report = run_suite(rules=["text.no-tools"], concurrency=settings.concurrency, examples=settings.examples)
    assert report.exit_status == 0
