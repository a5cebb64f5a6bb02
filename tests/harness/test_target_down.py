"""A target that goes down, is flaky, or asks the suite to wait."""

import json
import time
from pathlib import Path

import pytest

import tokenproof
from support.fakes import fake
from support.suite import rule

KNOWN = "known_failures: [{rule: tools.*, reason: later}, {rule: errors.no-crash, reason: later}]"


@pytest.fixture(autouse=True)
def _without_waiting(monkeypatch):
    monkeypatch.setattr("tokenproof.client.sender.WAITS_WHILE_UNAVAILABLE", (0.01,) * 5)


def by_length(handler):
    count = len(json.loads(handler.body).get("text", handler.body))
    handler.reply(200, {"model": "m", "tokens": count, "input_tokens": count})


def dies_after(answers, status):
    left = iter(range(answers))
    return lambda handler: handler.reply(status, b"gateway") if next(left, None) is None else by_length(handler)


@pytest.mark.parametrize("status", [500, 502, 503, 504])
@pytest.mark.parametrize("selected", ["tools.*", "errors.no-crash"])
def test_a_target_that_died_behind_a_proxy_is_never_excused(status, selected):
    Path("known.yaml").write_text(KNOWN)
    with fake(dies_after(30, status)) as (url, _):
        report = tokenproof.check(target=url, models=["m"], rules=[selected], known_failures="known.yaml")
    assert report.exit_status == 1
    assert (
        report.problems[0].finding.summary == f"The target went down: a request that it had counted now gets {status}"
    )


def test_its_errors_are_not_written_as_known_failures():
    Path("known.yaml").write_text(KNOWN)
    with fake(dies_after(30, 502)) as (url, _):
        report = tokenproof.check(target=url, models=["m"], rules=["tools.*"], write_known_failures="known.yaml")
    assert (report.exit_status, Path("known.yaml").read_text()) == (1, KNOWN)


@pytest.mark.parametrize("status", [502, 504])
def test_passing_errors_are_retried_and_reported_once(status):
    met = set()

    def flaky(handler):
        is_new = b'"text":""' in handler.body and handler.body not in met
        met.add(handler.body)
        handler.reply(status, b"gateway") if is_new else by_length(handler)

    with fake(flaky) as (url, _):
        report = tokenproof.check(target=url, models=list("abc"), rules=["text.empty"])
    assert rule(report, "text.empty").status == "passed"
    assert [(p.status, p.finding.summary[:19]) for p in report.problems] == [("warning", "The target is flaky")]


def test_a_502_that_one_request_always_gets_is_that_requests_finding():
    def picky(handler):
        handler.reply(502, b"gateway") if b'"text":""' in handler.body else by_length(handler)

    with fake(picky) as (url, _):
        (problem,) = tokenproof.check(target=url, models=["m"], rules=["text.empty"]).problems
    assert (problem.finding.rule, problem.finding.fatal) == ("text.empty", False)
    assert problem.finding.summary.startswith('Every request with an empty text gets 502: "gateway"')


@pytest.mark.parametrize("profile", ["full", "anthropic"])
@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(profile, status, monkeypatch):
    monkeypatch.setattr("tokenproof.client.pacing.MINUTE", 2.0)
    arrivals = []

    def busy_once(handler):
        if b"ferry" in handler.body or arrivals:
            arrivals.append((time.monotonic(), handler.body))
        handler.reply(status, {}, retry_after=1) if len(arrivals) == 1 else by_length(handler)

    with fake(busy_once) as (url, _):
        report = tokenproof.check(target=url, models=["m"], profile=profile, rules=["models.served"], concurrency=1)
    refused_at, body = arrivals[0]
    assert next(at for at, again in arrivals[1:] if again == body) - refused_at >= 1
    assert status == 503 or arrivals[1][0] - refused_at >= 1
    assert rule(report, "models.served").status == "passed"
