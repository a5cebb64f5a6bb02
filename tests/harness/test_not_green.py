"""What was not seen is not passed."""

import json

import tokenproof
from servers.kit import KEY, Subject
from support.fakes import fake, seven
from support.suite import rule
from tokenproof_reference.server import serving


def test_a_wording_that_a_wrong_shape_hides_is_not_passed():
    def terse(handler):
        if handler.headers.get("authorization") != f"Bearer {KEY}" and handler.headers.get("x-api-key") != KEY:
            return handler.reply(401, {"detail": "no"})
        body = json.loads(handler.body)
        return seven(handler) if body.get("messages") or body.get("text") else handler.reply(422, {"detail": []})

    with fake(terse) as (url, _):
        report = tokenproof.check(target=url, api_key=KEY, models=["m"], rules=["errors.auth"], require=["errors.auth"])
    assert (report.exit_status, rule(report, "errors.auth").status) == (1, "partly checked")
    assert "shape hides" in rule(report, "errors.auth").reason


def test_not_fetched_passes_only_if_the_listener_is_known_to_be_reachable():
    with serving(Subject("reference").app()) as url:
        options = {"target": url, "api_key": KEY, "models": ["demo-chatml"]}
        options |= {"rules": ["image.not-fetched"], "require": ["image.not-fetched"]}
        unknown = tokenproof.check(**options)
        known = tokenproof.check(**options, listener={"url": "http://127.0.0.1:0"})
    assert (unknown.exit_status, rule(unknown, "image.not-fetched").status) == (1, "partly checked")
    assert "set `listener`" in rule(unknown, "image.not-fetched").reason
    assert (known.exit_status, rule(known, "image.not-fetched").status) == (0, "passed")


def test_a_run_that_verified_no_model_is_not_green():
    options = {"rules": ["count.own-*"], "models": ["demo-chatml", "demo-tagged"], "examples": 1}
    without, with_files = (tokenproof.check(**options, exact=exact) for exact in (False, True))
    assert (without.exit_status, without.colour) == (0, "yellow")
    assert without.verdict.endswith("No model's tokenizer or template was verified.")
    assert with_files.colour == "green"
    assert with_files.verdict.endswith("the tokenizer of 2 and the template of 2 of 2 models.")
