"""No correct server is accused, not even of a should."""

import pytest

from servers.correct import CORRECT, COUNTING_OTHERWISE, ON_THE_WIRE
from support.subjects import check
from support.suite import findings


def assert_passes(server, monkeypatch, exact, large):
    """To save time, the servers and the two modes take turns at the models, and each has a few examples of its own."""
    number = CORRECT.index(server)
    model = server.models[(number + exact) % len(server.models)]

    def select(check):
        return check.model in ("", model) and (large or "large" not in check.case.tags)

    report = check(server, monkeypatch, exact, select=select, examples=4, seed=number)
    assert not report.problems, findings(report)
    assert len({result.rule for result in report.results if result.status == "passed"}) >= 42


@pytest.mark.slow
@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_suite(server, monkeypatch):
    assert_passes(server, monkeypatch, exact=False, large=server in ON_THE_WIRE or server.name.startswith("template-"))


@pytest.mark.slow
@pytest.mark.parametrize("server", COUNTING_OTHERWISE, ids=lambda server: server.name)
def test_passes_the_suite_with_exact_counts(server, monkeypatch):
    assert_passes(server, monkeypatch, exact=True, large=False)


@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_exact_corpus(server, monkeypatch):
    report = check(server, monkeypatch, exact=True, select=lambda check: check.case.procedure.startswith("exact-"))
    assert not report.problems, findings(report)
    assert {result.status for result in report.results} == {"passed"}
