"""Each broken server is caught under the rule that it breaks, and nearly each gets one or two findings."""

import json
import os
import re

import pytest

from servers.faults import FAULTS
from support.sampling import is_sampled
from support.subjects import check, whole_run
from support.suite import findings, rule
from tokenproof.files import write_atomically
from tokenproof.spec.api import BASELINE_RULE, rules

SHARES = 8
"""The catalogue is tried in so many tests, which can run side by side."""
DIAGNOSES = {
    "begin-twice": "every chat counts 1 too many",
    "begin-in-text": "every text counts 1 too many",
    "end-token": "every (text|chat) counts 1 too many",
    "constant": r"every chat counts \d too many",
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
    "other-tokenizer": "the counts are those of demo-[a-z]+'s tokenizer",
    "other-template": "laid out by demo-[a-z]+'s template",
    "capped": "counts stop at",
    "trimmed": "is trimmed",
    "normalised": "text is normalised to",
    "normaliser-skipped": "normaliser is skipped",
    "parts-as-repr": "a list of parts is printed as Python spells it",
    "estimate": "the count is an estimate",
}


def has_files(fault):
    return "kimi" not in fault.needs or os.environ.get("TOKENPROOF_MODELS")


@pytest.mark.slow
@pytest.mark.parametrize("fault", list(filter(has_files, FAULTS)), ids=lambda fault: fault.name)
def test_each_is_caught_under_its_rule(fault, monkeypatch):
    report = check(fault, monkeypatch, "exact" in fault.needs, rules=[fault.rule])
    if not report.problems:  # a rule such as errors.shape is also judged on other rules' cases
        report = whole_run(fault, monkeypatch)
    assert (report.exit_status, rule(report, fault.rule).status) == (1, "broken"), findings(report)


@pytest.mark.slow
@pytest.mark.parametrize("share", range(SHARES))
def test_nine_in_ten_get_one_or_two_findings_and_the_first_names_the_rule(share, tmp_path_factory):
    """Each share keeps its results beside the others, and the last to end judges them all."""
    faults = [fault for fault in FAULTS if has_files(fault) and is_sampled(fault.name, one_in=5)]
    results = {fault.name: is_told_clearly(fault) for fault in faults[share::SHARES]}
    folder = tmp_path_factory.getbasetemp().parent / f"shares-{os.environ.get('PYTEST_XDIST_TESTRUNUID', os.getpid())}"
    write_atomically(folder / f"{share}.json", json.dumps(results))
    if len(files := list(folder.glob("*.json"))) == SHARES:
        unclear = [name for file in files for name, is_clear in json.loads(file.read_bytes()).items() if not is_clear]
        print(f"{len(faults) - len(unclear)} of {len(faults)} are clear; not {', '.join(unclear)}")
        assert len(unclear) <= len(faults) / 10, unclear


def is_told_clearly(fault):
    with pytest.MonkeyPatch.context() as patch:
        report = whole_run(fault, patch)
    assert report.exit_status == 1 and all(problem.finding.rule for problem in report.problems), fault.name
    return len(report.problems) <= 2 and report.problems[0].finding.rule == fault.rule


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault.cause], ids=lambda fault: fault.name)
def test_exact_mode_names_the_cause(fault, monkeypatch):
    report = check(fault, monkeypatch, exact=True, select=lambda check: check.case.procedure.startswith("exact-"))
    assert report.problems
    for problem in report.problems:
        assert re.search(DIAGNOSES[fault.cause], problem.finding.summary, re.IGNORECASE), findings(report)


def test_every_rule_has_a_fault():
    assert {fault.rule for fault in FAULTS} == rules().keys() - {BASELINE_RULE}
