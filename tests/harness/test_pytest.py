"""The suite as users run it."""

import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from servers.kit import KEY
from support.fakes import MODELS, fake, reference, seven
from support.suite import ROOT, command

QUICK = ["-m", "not large and not generated"]


def report_of(*words):
    done = command("check", "--report=report.json", *words)
    return done, json.loads(Path("report.json").read_text("utf-8"))


def statuses(report):
    return {rule["id"]: rule["status"] for rule in report["rules"]}


def test_pytest_alone_checks_the_reference(tmp_path):
    done = command("--paid", "--report", tmp_path / "r.json", "-p", "no:cacheprovider", cwd=ROOT, module="pytest")
    report = json.loads((tmp_path / "r.json").read_text("utf-8"))
    assert done.returncode == 0, done.text
    assert "--paid: this run makes up to 28 paid calls" in done.text
    assert {rule: status for rule, status in statuses(report).items() if status != "passed"} == {
        "count.own-tokenizer": "partly checked",
        "count.own-template": "partly checked",
        "free.no-charge": "not checked",
    }


def test_a_server_that_always_answers_seven_is_red():
    with fake(seven) as (url, seen):
        done, report = report_of(f"--target={url}/v1/", "--model=demo-chatml", "--junitxml=junit.xml", *QUICK)
    assert done.returncode == 1
    for rule in ("count.own-tokenizer", "count.whole", "text.empty", "roles.counted", "image.patches", "errors.auth"):
        assert statuses(report)[rule] == "broken"
    assert "Traceback" not in done.text
    assert re.search(
        r"\n1\. BROKEN count.own-tokenizer: Every request counts 7\n(.+\n)+.* at cases/counts.yaml", done.text
    )
    assert "Every request counts 7" in Path("junit.xml").read_text("utf-8")
    assert not [
        path for path, *_ in seen if not path.startswith(("/v1/tokenize", "/v1/messages/count_tokens", "/v1/models"))
    ]


def test_a_deselected_case_sends_nothing():
    with fake(seven) as (url, seen):
        done = command("check", f"--target={url}", *MODELS, "-k", "nothing-has-this-name")
        assert (done.returncode, seen) == (5, [])
        command("check", f"--target={url}", *MODELS, "--rule=text.empty", "-k", "chatml")
    bodies = [json.loads(body) for *_, body in seen]
    assert {body["model"] for body in bodies} == {"demo-chatml"}
    assert {body.get("text", "the smoke test") for body in bodies} == {"", "Hello", "the smoke test"}


def test_stop_at_the_first_failure_then_rerun_it():
    with fake(seven) as (url, _):
        options = ["check", f"--target={url}", *MODELS, "--rule=text.*"]
        stopped = command(*options, "-x")
        again = command(*options, "--lf")
    assert stopped.returncode == again.returncode == 1
    assert " 1 failed" in stopped.text and "the run stopped early" in stopped.text, stopped.text
    assert "Warning" not in stopped.text
    assert re.search(r"= 1 failed(, \d+ deselected)? in", again.text)


def test_the_option_for_several_processes_is_still_taken():
    with fake(seven) as (url, _):
        options = [f"--target={url}", *MODELS, "--rule=text.*", "--rule=errors.model", *QUICK]
        (alone, expected), (shared, actual) = report_of(*options), report_of(*options, "-n2")
    assert alone.returncode == shared.returncode == 1
    assert (actual["rules"], actual["results"]) == (expected["rules"], expected["results"])
    assert len(actual["problems"]) == len(expected["problems"])


def test_a_missing_route_is_one_failure():
    def only_count_tokens(handler):
        seven(handler) if "count_tokens" in handler.path else handler.reply(404, {"detail": "Not Found"})

    with fake(only_count_tokens) as (url, _):
        done, report = report_of(f"--target={url}", *MODELS, "--rule=text.*", "--junitxml=junit.xml")
    assert done.returncode == 1
    assert [problem["finding"]["summary"][:28] for problem in report["problems"]] == ["POST /v1/tokenize is missing"]
    assert len(ElementTree.parse("junit.xml").findall(".//failure")) == 1
    assert statuses(report)["text.empty"] == "not checked"


def test_a_wrong_wording_and_shape_are_one_failure_each_and_hide_nothing():
    def curt(handler):
        known = json.loads(handler.body)["model"] == "demo-chatml"
        seven(handler) if known else handler.reply(
            400, {"type": "error", "error": {"type": "invalid_request_error", "message": "no"}}
        )

    with fake(curt) as (url, _):
        done, report = report_of(f"--target={url}", MODELS[0], "-k", "unknown and not shape")
    assert sorted(problem["finding"]["rule"] for problem in report["problems"]) == ["errors.model", "errors.shape"]
    assert statuses(report)["models.unknown"] == "passed"
    assert " 2 failed" in done.text


def test_a_should_fails_only_at_its_level():
    def no_gif(handler):
        handler.reply(400, {}) if b"image/gif" in handler.body else seven(handler)

    with fake(no_gif) as (url, _):
        options = [f"--target={url}", MODELS[0], "--rule=image.forms", "-k", "gif"]
        (lenient, report), (strict, _) = report_of(*options), report_of(*options, "--level=should")
    assert (lenient.returncode, statuses(report)["image.forms"], strict.returncode) == (0, "warning", 1)


@pytest.mark.parametrize(
    ("options", "status", "says"),
    [
        (
            ["--rule=count.own-tokenizer", "--require=count.own-*"],
            1,
            "count.own-tokenizer is required, but partly checked",
        ),
        (["--rule=text.empty", "--require=text.empty"], 0, "NOTHING BROKEN"),
        (["--rule=usage.*"], 5, "NOTHING WAS CHECKED"),
        (["--rule=text.emtpy"], 4, "did you mean text.empty?"),
        (["--report=out.txt"], 4, "must end in .json, .md or .html"),
        (["--tokenizer=demo-chatml=nowhere"], 4, "nowhere is neither a folder nor a hub repo"),
    ],
)
def test_exit_status(options, status, says):
    with reference() as target:
        done = command("check", *target, *QUICK, *options)
    assert (done.returncode, says in done.text) == (status, True), done.text


def test_the_key_is_in_no_output_and_curl_repeats_each_request():
    def echo(handler):
        handler.reply(200, {"tokens": 7, "input_tokens": 7, "model": f"\x1b[2J<b>``` {handler.headers}"})

    Path("config.yaml").write_text("headers: {X-Tenant: tenant-secret-1}\n")
    with fake(echo) as (url, seen):
        reports = ["--report=r.md", "--report=r.html", "--junitxml=junit.xml", "--config=config.yaml", "-v"]
        done, report = report_of(
            f"--target={url}",
            f"--api-key={KEY}",
            MODELS[0],
            "-k",
            "key or media-type/none or long-text or kind/nul or spelling/upper",
            *reports,
        )
        sent = {(path, headers.get("authorization"), headers.get("content-type"), body) for path, headers, body in seen}
        curls = [proof["curl"] for problem in report["problems"] for proof in problem["finding"]["evidence"]]
        seen.clear()
        subprocess.run(
            ["bash", "-ec", "\n".join(curls)],
            env=os.environ | {"TOKENPROOF_API_KEY": KEY, "X_TENANT": "t"},
            check=True,
            capture_output=True,
        )
    assert len(seen) == len(curls) > 3
    for path, headers, body in seen:
        assert (path, headers.get("authorization"), headers.get("content-type"), body) in sent
    for text in (
        done.text,
        *(
            file.read_text("utf-8", "replace")
            for file in Path().rglob("*")
            if file.is_file() and file.name != "config.yaml"
        ),
    ):
        assert KEY[:-1].lower() not in text.lower() and "tenant-secret" not in text and "\x1b" not in text


def test_a_failing_property_prints_a_case_that_fails_again():
    def trips_on_history(handler):
        body = json.loads(handler.body)
        handler.reply(
            200, {"model": "m", "tokens": 7 + (len(body.get("messages", ())) > 1 and "text" in body), "input_tokens": 7}
        )

    with fake(trips_on_history) as (url, seen):
        options = [f"--target={url}", "--model=m", "--rule=text.precedence"]
        _, first = report_of(*options, "-m", "generated")
        assert len(seen) < 400
        _, second = report_of(*options, "-m", "generated")
        (kept,) = (problem["finding"]["detail"] for problem in first["problems"])
        Path("mine").mkdir()
        Path("mine/kept.yaml").write_text(kept)
        done, again = report_of(*options, "--cases=mine", "-k", "found", "-n2")
    assert second["problems"] == first["problems"]
    assert kept.count("role:") == 2 and "tools" not in kept
    assert (done.returncode, again["problems"][0]["checks"]) == (1, ["kept/precedence-found[tokenize-m]"])


def test_another_projects_settings_do_not_leak_in():
    Path("pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    Path("conftest.py").write_text("raise SystemExit('imported')\n")
    done = command("check", "--rule=text.empty", env={"PYTEST_ADDOPTS": "--neither-this"})
    assert (done.returncode, "1 passed" in done.text) == (0, True), done.text
