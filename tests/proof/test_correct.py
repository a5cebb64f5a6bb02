"""No correct server is accused, not even of a should."""

import pytest

from servers.correct import CORRECT
from support.subjects import check
from support.suite import findings


@pytest.mark.slow
@pytest.mark.parametrize("exact", [False, True], ids=["relations", "exact"])
@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_whole_suite(server, exact, monkeypatch):
    # To save time, the megabytes are sent in one of the two runs, and each server has a few examples of its own.
    select = (lambda check: "large" not in check.case.tags) if exact else (lambda check: True)
    report = check(server, monkeypatch, exact, select=select, examples=4, seed=CORRECT.index(server))
    assert not report.problems, findings(report)
    assert sum(entry.status == "passed" for entry in report.rules) >= 33


@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_exact_corpus(server, monkeypatch):
    report = check(server, monkeypatch, exact=True, select=lambda check: check.case.procedure.startswith("exact-"))
    assert not report.problems, findings(report)
    assert {result.status for result in report.results} == {"passed"}
