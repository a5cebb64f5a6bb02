"""Each broken server is caught under the rule that it breaks."""

import re

import pytest

from servers.faults import FAULTS
from support.subjects import EXACT_RULES, check
from support.suite import findings, rule
from tokenproof.spec.api import BASELINE_RULE, rules

# Only a case of errors.unavailable, which needs a model that is down, ever meets a 503.
SEEN_UNDER = {"ct-503-in-openai-shape": ["errors.unavailable"]}
DIAGNOSES = {
    "begin-twice": "the begin token is added twice",
    "begin-in-text": "every text is 1 over: a begin token",
    "end-token": "end token|another special token",
    "constant": "a constant is|every chat is 1 over",
    "no-reply-opening": "the opening of the reply is left out",
    "tools-left-out": "tools are left out",
    "system-left-out": "the system prompt is left out",
    "calls-left-out": "tool calls are left out",
    "ascii-escaped": "non-ASCII .*escaped",
    "html-escaped": "HTML characters .*escaped",
    "compact-json": "is packed",
    "arguments-twice": "call arguments are encoded twice",
    "null-as-word": "null content is printed as a word",
    "unset-field": "an unset field leaks into each tool",
    "other-tokenizer": "these counts are those of demo-[a-z]+'s tokenizer",
    "other-template": "laid out by demo-[a-z]+'s template",
    "capped": "capped at",
    "trimmed": "is trimmed",
    "normalised": "text is normalised to",
    "normaliser-skipped": "normaliser is skipped",
    "parts-as-repr": "a list of parts is printed as Python spells it",
    "estimate": "the count is an estimate",
}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_is_caught_under_its_rule(fault, monkeypatch):
    exact = "exact" in fault.needs

    def is_caught(ledger):
        return any(fault.rule in (finding.rule, finding.also_breaks) for _, finding, _ in ledger.weighed)

    own_rules = [fault.rule, *EXACT_RULES * exact, *SEEN_UNDER.get(fault.name, ())]
    for generated in False, True:  # the written cases are quicker, and catch nearly all
        report = check(
            fault,
            monkeypatch,
            exact,
            rules=own_rules,
            until=is_caught,
            select=lambda c, g=generated: bool(c.case.property) == g,
        )
        if report.problems:
            break
    assert rule(report, fault.rule).status == "broken", findings(report)
    assert report.exit_status == 1
    assert all(problem.finding.rule for problem in report.problems), findings(report)


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault.cause], ids=lambda fault: fault.name)
def test_exact_mode_names_the_cause(fault, monkeypatch):
    report = check(fault, monkeypatch, exact=True, select=lambda check: check.case.procedure.startswith("exact-"))
    assert report.problems
    for problem in report.problems:
        assert re.search(DIAGNOSES[fault.cause], problem.finding.summary), findings(report)


def test_every_rule_has_a_fault():
    assert {fault.rule for fault in FAULTS} == rules().keys() - {BASELINE_RULE}
