import base64
import gzip
import json
import re

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from support.fakes import fake
from support.suite import command, run_suite
from tokenproof import __version__
from tokenproof.report.writers import as_html, as_json, as_markdown
from tokenproof.schemas import schemas

HOSTILE = "</pre><script>alert(1)</script> | ``` \n# [link](x)"


@pytest.fixture
def report():
    with fake(lambda handler: handler.reply(200, {"model": HOSTILE, "tokens": 7, "input_tokens": 7})) as (url, _):
        return run_suite(target=url, models=["a|<b>", "c"], rules=["models.spelling", "text.empty"], seed=41)


def test_json_follows_its_schema(report):
    document = json.loads(as_json(report))
    Draft202012Validator(schemas()["report"]).validate(document)
    assert (document["suite_version"], document["seed"], document["exit_status"]) == (__version__, 41, 1)


def test_the_targets_text_stays_text(report):
    page, markdown = as_html(report), as_markdown(report)
    assert "&lt;script&gt;alert(1)" in page and "<script" not in page and "a|<b>" not in page
    assert "<script>alert(1)" in markdown
    outside_fences = re.sub(r"(?ms)^(`{3,})text\n.*?\n\1$", "", markdown)
    assert "script" not in outside_fences.replace("description", "")
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in outside_fences.splitlines() if row.startswith("|")} == {5}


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
