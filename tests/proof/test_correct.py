"""No correct server is accused, not even of a should."""

import pytest

from servers.correct import CORRECT
from support.subjects import check
from support.suite import findings


@pytest.mark.slow
@pytest.mark.parametrize("exact", [False, True], ids=["relations", "exact"])
@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_whole_suite(server, exact, monkeypatch):
    report = check(server, monkeypatch, exact)
    assert not report.problems, findings(report)
    assert sum(entry.status == "passed" for entry in report.rules) >= 38


@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_exact_corpus(server, monkeypatch):
    report = check(server, monkeypatch, exact=True, select=lambda check: check.case.procedure.startswith("exact-"))
    assert not report.problems, findings(report)
    assert {result.status for result in report.results} == {"passed"}
