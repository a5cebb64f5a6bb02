"""Targets that cannot be reached, or that misbehave on the wire."""

import gzip
import json
import socket
import threading
import time
from pathlib import Path

import pytest
import trustme

from servers.kit import KEY, Subject
from support.fakes import fake, seven
from support.suite import findings, rule, run_suite
from tokenproof.errors import SetupError
from tokenproof_reference.server import serving

ONE_RULE = {"models": ["demo-chatml"], "rules": ["text.empty"], "api_key": KEY}


def only_on_the_case(misbehave):
    return lambda handler: misbehave(handler) if b'"text":""' in handler.body else seven(handler)


def hang(handler):
    threading.Event().wait(3)


def reset(handler):
    handler.close_connection = True


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(2000):
        handler.wfile.write(b" " * 65536)


def trickle(handler):
    for byte in b"HTTP/1.1 200 OK\r\nx: " + b"x" * 80:
        handler.wfile.write(bytes([byte]))
        time.sleep(0.1)


def inflating(handler):
    handler.reply(200, gzip.compress(b" " * (64 << 20), 1), content_encoding="gzip")


def page(handler):
    handler.reply(200, b"<html>Welcome</html>", content_type="text/html")


def test_an_unreachable_host():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match=r"^cannot reach http://127"):
            run_suite(target=f"http://127.0.0.1:{unused.getsockname()[1]}", **ONE_RULE)


def test_tls_fails_without_the_ca_bundle_and_works_with_it():
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    with serving(Subject("reference").app(), ssl_certfile=str(Path("server.pem").resolve())) as url:
        url = url.replace("http", "https")
        with pytest.raises(SetupError, match=r"^TLS failed .*certificate"):
            run_suite(target=url, **ONE_RULE)
        assert run_suite(target=url, ca_bundle="ca.pem", **ONE_RULE).exit_status == 0


@pytest.mark.parametrize(
    ("settings", "path", "message"),
    [
        ({"api_key": "wrong"}, "", "rejected the key"),
        ({"api_key": ""}, "", "wants a key"),
        ({}, "/api", "^wrong base URL"),
    ],
)
def test_a_wrong_key_or_base_url(settings, path, message):
    with serving(Subject("reference").app()) as url, pytest.raises(SetupError, match=message):
        run_suite(target=url + path, **ONE_RULE | settings)


def test_a_web_site_is_a_wrong_base_url():
    with fake(page) as (url, _), pytest.raises(SetupError, match=r"^wrong base URL.*an HTML page"):
        run_suite(target=url, **ONE_RULE)


def test_a_redirect_is_not_followed():
    with fake(seven) as (elsewhere, arrived):

        def redirect(handler):
            handler.reply(307, b"", location=f"{elsewhere}/v1/tokenize")

        with fake(redirect) as (url, _), pytest.raises(SetupError, match=f"a redirect to {elsewhere}"):
            run_suite(target=url, **ONE_RULE)
        with fake(only_on_the_case(redirect)) as (url, _):
            assert "not followed" in findings(run_suite(target=url, **ONE_RULE))
    assert arrived == []


@pytest.mark.parametrize("everywhere", [False, True])
@pytest.mark.parametrize(
    ("misbehave", "says"),
    [
        (hang, "no whole answer"),
        (trickle, "no whole answer"),
        (reset, "the connection broke"),
        (endless, "ran past 8 MiB"),
        (inflating, "ran past 8 MiB"),
    ],
)
def test_no_usable_answer_is_a_clear_finding(misbehave, says, everywhere):
    with fake(misbehave if everywhere else only_on_the_case(misbehave)) as (url, _):
        report = run_suite(target=url, timeout=1 if "whole" in says else 20, **ONE_RULE)
    assert (report.exit_status, len(report.problems)) == (1, 1)
    assert says in findings(report)


def test_a_page_in_place_of_a_count_is_never_green():
    with fake(only_on_the_case(page)) as (url, _):
        report = run_suite(target=url, **ONE_RULE)
    assert (report.exit_status, rule(report, "reply.shape").status, rule(report, "text.empty").status) == (
        1,
        "broken",
        "not checked",
    )


def test_a_lasting_503_is_retried_a_few_times_and_never_excused(monkeypatch):
    monkeypatch.setattr("tokenproof.client.sender.WAITS_WHILE_UNAVAILABLE", (0.01,) * 5)
    Path("known.yaml").write_text("known_failures: [{rule: text.empty, reason: later}]")
    with fake(only_on_the_case(lambda handler: handler.reply(503, b"down"))) as (url, seen):
        report = run_suite(target=url, known_failures="known.yaml", **ONE_RULE)
    assert (report.exit_status, 'gets 503: "down"' in findings(report)) == (1, True)
    assert sum(b'"text":""' in body for *_, body in seen) == 6


def test_a_target_that_dies_is_one_finding():
    def dying(handler):
        seven(handler) if b'"Hello"' in handler.body and len(seen) < 3 else reset(handler)

    with fake(dying) as (url, seen):
        report = run_suite(target=url, models=["m"], rules=["roles.*"], concurrency=4)
    assert [problem.finding.summary for problem in report.problems] == [
        "The target went down: a request that it had counted now gets no answer"
    ]
    assert len(seen) < 100 and rule(report, "roles.counted").status == "not checked"


def test_a_server_that_takes_one_connection_at_a_time_is_not_accused():
    def empty_aware(handler):
        body = json.loads(handler.body)
        handler.reply(200, {"model": body["model"], "tokens": len(body.get("text", "")), "input_tokens": 7})

    with fake(empty_aware, threads=False) as (url, _):
        report = run_suite(target=url, models=list("abcdef"), rules=["text.empty"], timeout=15)
    assert rule(report, "text.empty").status == "passed"


def test_the_configured_rate_spaces_requests():
    arrivals = []
    with fake(lambda handler: (arrivals.append(time.monotonic()), seven(handler))) as (url, _):
        report = run_suite(target=url, models=list("abc"), rules=["text.empty"], rate=600)
        assert (
            rule(
                run_suite(target=url, models=["m"], rules=["free.no-rate-limit"], rate=100 * 2), "free.no-rate-limit"
            ).status
            == "not checked"
        )
    assert len(report.results) == 3 and arrivals[6] - arrivals[0] > 0.5
