import base64
import gzip
import json
import re

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from support.fakes import fake
from support.reports import problem_of, report_of
from support.suite import command, run_suite
from tokenproof import __version__
from tokenproof.model.report import Verified
from tokenproof.report.html_report import as_html
from tokenproof.report.json_report import as_json
from tokenproof.report.markdown_report import as_markdown
from tokenproof.schemas import schemas

HOSTILE = "</pre><script>alert(1)</script> | ``` \n# [link](x)"


@pytest.fixture
def report():
    with fake(lambda handler: handler.reply(200, {"model": HOSTILE, "tokens": 7, "input_tokens": 7})) as (url, _):
        return run_suite(target=url, models=["a|<b>", "c"], rules=["models.spelling", "text.empty"], seed=41)


def test_json_follows_its_schema(report):
    document = json.loads(as_json(report))
    Draft202012Validator(schemas()["report"]).validate(document)
    assert document.keys() == schemas()["report"]["properties"].keys()
    assert (document["suite_version"], document["seed"], document["exit_status"]) == (__version__, 41, 1)


def test_the_targets_text_stays_text(report):
    page, markdown = as_html(report), as_markdown(report)
    assert "&lt;script&gt;alert(1)" in page and "<script>alert" not in page and "a|<b>" not in page
    assert "<script>alert(1)" in markdown
    outside_fences = re.sub(r"(?ms)^(`{3,})text\n.*?\n\1$", "", markdown)
    assert not re.search(r"(?<!\\)<(script|b>)", outside_fences)
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in outside_fences.splitlines() if row.startswith("|")} == {4, 5}


def test_each_report_opens_with_what_was_verified():
    verified = [Verified("m", "recorded counts", "its files"), Verified("n", counts_like="counts like GPT-2")]
    report = report_of({"a/m": "failed", "a/n": "passed"}, verified=verified)
    for text in (as_json(report), as_markdown(report), as_html(report)):
        top = text[: text.index("a is off")]
        assert all(words in top for words in ("recorded counts", "its files", "counts like GPT-2"))


def test_the_colour_is_the_reports_whatever_the_verdict_says():
    report = report_of({"a/m": "passed"}, colour="yellow")
    assert 'class="banner yellow"' in as_html(report) and "🟡" in as_markdown(report)


@pytest.mark.parametrize("size", [1, 15, 60, 3000])
def test_the_summary_stays_under_200_lines_and_hides_no_finding_in_silence(size):
    checks = [f"rule{number}/model{number}" for number in range(size)]
    long = "word\n" * 5000
    problems = [problem_of(check.split("/")[0], check, summary=f"headline {long}", detail=long) for check in checks]
    verified = [Verified(check, counts_like=check) for check in checks]
    markdown = as_markdown(report_of(dict.fromkeys(checks, "failed"), problems, notes=[long] * size, verified=verified))
    assert len(markdown.splitlines()) < 200 and len(markdown.encode()) < 1 << 20
    section = markdown[markdown.index("### What to fix") : markdown.index("### Rules")]
    left_out = re.search(r"(?m)^- and ([\d,]+) more", section)
    assert section.count("headline") + (int(left_out[1].replace(",", "")) if left_out else 0) == size
    assert size > 60 or not left_out


def test_a_long_command_is_whole_in_the_page_and_left_out_of_the_summary():
    long = "printf %s " + "A" * 9000
    report = report_of({"a/m": "failed"}, [problem_of("a", curl=long), problem_of("a", curl=""), problem_of("a")])
    page, markdown = as_html(report), as_markdown(report)
    assert long in page and page.count('class="curl"') == 2
    assert "AAAA" not in markdown and "see the HTML report" in markdown and "curl -sS http://one.invalid" in markdown


def test_the_openapi_description_is_valid():
    description = json.loads(command("export", "openapi").stdout)
    validate(description)
    assert set(description["paths"]["/v1/tokenize"]["post"]["responses"]) == {
        "200",
        "400",
        "401",
        "413",
        "415",
        "422",
        "503",
    }


def test_exported_cases_hold_whole_requests():
    cases = {
        (case["id"], case["endpoint"]): case
        for case in json.loads(command("export", "cases", "--model=M").stdout)["cases"]
    }
    empty = cases["text/empty", "tokenize"]
    assert json.loads(empty["requests"]["empty"]["body"]) == {"model": "M", "text": ""}
    assert empty["expect"] == [{"count": {"of": "empty", "exactly": 0}}]
    packed = cases["limits/body/chunked", "count_tokens"]["requests"]["one-more"]
    assert len(gzip.decompress(base64.b64decode(packed["body_gzip_base64"]))) == 33_554_433
