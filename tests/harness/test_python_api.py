import asyncio
from pathlib import Path

import pytest

import tokenproof
from support.fakes import fake, seven
from support.suite import rule

OWN_CASES = """\
- id: greeting
  rule: acme.policy
  says: Our greeting stays within its budget.
  endpoint: tokenize
  models: [B]
  requests: {greeting: {text: Hello}}
  expect: [count: {of: greeting, exactly: 2}]
"""


def test_check_gives_a_report_and_prints_and_writes_nothing(capfd):
    with fake(seven) as (url, _):
        report = tokenproof.check(target=url, api_key="key", models=("m",), rules=["text.empty"])
    assert (report.exit_status, rule(report, "text.empty").status) == (1, "broken")
    assert [problem.finding.summary for problem in report.problems] == [
        "An empty text counts 7, and should count 0 (on /v1/tokenize)"
    ]
    assert capfd.readouterr() == ("", "") and not list(Path().iterdir())


def test_it_can_be_called_from_a_running_event_loop():
    async def in_a_notebook():
        return tokenproof.check(rules=["text.empty"], reports=[Path("report.json")])

    assert asyncio.run(in_a_notebook()).exit_status == 0 and Path("report.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"modles": ["m"]}, r"did you mean models\?"), ({"models": "m"}, "models: 'm' is not of type 'array'")],
)
def test_a_wrong_keyword_is_named(options, message):
    with pytest.raises(tokenproof.SetupError, match=message):
        tokenproof.check(**options)


def test_an_own_case_has_its_own_rule_and_model():
    Path("mine.yaml").write_text(OWN_CASES)
    with fake(seven) as (url, _):
        report = tokenproof.check(target=url, models=["a", "b"], cases=["mine.yaml"], rules=["acme.*"])
    assert [result.check for result in report.results] == ["mine/greeting[tokenize-b]"]
    assert (report.exit_status, rule(report, "acme.policy").by_model) == (1, {"b": "broken"})
    with pytest.raises(tokenproof.SetupError, match="the run has no model B"):
        tokenproof.check(cases=["mine.yaml"])


def test_an_own_rule_whose_cases_are_for_another_model_is_not_checked():
    Path("mine.yaml").write_text(OWN_CASES)
    options = {"cases": ["mine.yaml"], "rules": ["acme.*", "text.empty"], "require": ["acme.policy"]}
    report = tokenproof.check(models=["demo-chatml"], **options)
    assert (report.exit_status, rule(report, "acme.policy").status) == (1, "not checked")
