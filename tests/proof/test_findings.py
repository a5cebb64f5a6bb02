"""What a finding says, and that distinct mistakes stay distinct."""

import itertools
import re

import pytest

from servers.changes import blocks, counting, holders, rejects, stateful, together
from servers.faults import FAULTS
from servers.faults.tools import schemas
from servers.kit import Subject
from support.subjects import check
from support.suite import is_small, rule
from tokenproof.report.terminal import closing_lines, problem_lines, rule_lines

BY_NAME = {fault.name: fault for fault in FAULTS}
FIFTEEN = """
    case-sensitive text-stripped messages-win-over-text tools-added-to-text patches-one-over-at-multiples
    schema-loses-definitions call-arguments-left-out developer-as-user stop-sequences-counted top-k-refused
    x-api-key-ignored missing-key-called-invalid broken-json-gets-500 string-taken-for-messages nul-refused
""".split()  # noqa: SIM905


def findings_of(change, monkeypatch, **settings):
    return check(Subject("changed", change), monkeypatch, select=is_small, examples=3, **settings)


@pytest.mark.parametrize(
    ("fault", "headline"),
    [
        ("patches-one-over-at-multiples", "Images weigh one row and column too many when a side is a multiple of 28"),
        ("count-capped-at-8k", "Counts stop at 8,192, however long the input"),
        ("tools-left-out-on-ct", "Nothing is counted for tools: 0 tokens in place of at least 100 (on /v1/messages/"),
        ("estimate-from-characters", "The count is an estimate"),
        ("case-sensitive-for-one-model", "Every request with a model id in another letter case gets 400"),
    ],
)
def test_one_mistake_is_one_finding_that_says_what_happened(fault, headline, monkeypatch):
    (problem,) = findings_of(BY_NAME[fault].change, monkeypatch).problems
    assert problem.finding.summary.startswith(headline)


def test_a_keyword_that_counts_elsewhere_is_not_blamed(monkeypatch):
    change = schemas(lambda keyword, _: keyword not in ("$defs", "anyOf"))
    (problem,) = findings_of(change, monkeypatch).problems
    assert re.match(r"Nothing is counted for `(\$defs|anyOf)` in a tool's schema", problem.finding.summary)


def crashing_on_calls():
    def holds_a_call(body):
        return blocks(body, "tool_use") or any(message.get("tool_calls") for message in holders(body))

    return rejects(holds_a_call, None, 500, "no calls")


@pytest.mark.parametrize("rules", [[], ["image.not-fetched"]])
def test_a_rule_that_could_not_be_judged_is_not_called_broken(rules, monkeypatch):
    report = findings_of(crashing_on_calls(), monkeypatch, rules=rules)
    (problem,) = report.problems
    assert (problem.finding.rule, problem.finding.summary) == (
        "tools.history",
        'Every request with a tool call gets 500: "no calls"',
    )
    assert (report.exit_status, rule(report, "image.not-fetched").status) == (1, "not checked")


@stateful
def one_stale_replica_of_three():
    turns = itertools.cycle([0, 0, 1])
    return counting(lambda counted, model: model.count(counted) * (10 + next(turns)) // 10)


def test_a_stale_replica_is_one_finding(monkeypatch):
    report = findings_of(one_stale_replica_of_three(), monkeypatch)
    assert [problem.finding.rule for problem in report.problems] == ["count.repeatable"]
    assert [entry.id for entry in report.rules if entry.status == "broken"] == ["count.repeatable"]


def test_fifteen_mistakes_at_once_stay_distinct_and_fit_two_hundred_lines(monkeypatch):
    report = findings_of(together(*(BY_NAME[name].change for name in FIFTEEN)), monkeypatch)
    assert 12 <= len(report.problems) <= 22
    assert {BY_NAME[name].rule for name in FIFTEEN} <= {entry.id for entry in report.rules if entry.status == "broken"}
    lines = [*problem_lines(report, False), *rule_lines(report, False), *closing_lines(report)]
    assert len(lines) <= 170
