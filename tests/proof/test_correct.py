"""No correct server is accused, not even of a should."""

import zlib

import pytest

from servers.correct import CORRECT
from support.sampling import EXHAUSTIVE, is_sampled
from support.subjects import check
from support.suite import findings

RUNS = [
    pytest.param(server, exact, id=f"{server.name}-{'exact' if exact else 'relations'}")
    for server in CORRECT
    for exact in (False, True)
    if EXHAUSTIVE or exact == is_sampled(server.name, one_in=2)
]


@pytest.mark.slow
@pytest.mark.parametrize(("server", "exact"), RUNS)
def test_passes_the_whole_suite(server, exact, monkeypatch):
    """On both models, with a seed of its own that stays when the list changes."""
    report = check(server, monkeypatch, exact, seed=zlib.crc32(server.name.encode()) % 1000)
    assert not report.problems, findings(report)
    assert len({result.rule for result in report.results if result.status == "passed"}) >= 42


@pytest.mark.parametrize("server", CORRECT, ids=lambda server: server.name)
def test_passes_the_exact_corpus(server, monkeypatch):
    report = check(server, monkeypatch, exact=True, select=lambda check: check.case.procedure.startswith("exact-"))
    assert not report.problems, findings(report)
    # A choice that adds the same to every chat cannot be told from a mistake, so it is not vouched for.
    judged = [result for result in report.results if "To confirm it, set readings" not in result.reason]
    assert {result.status for result in judged} == {"passed"}
