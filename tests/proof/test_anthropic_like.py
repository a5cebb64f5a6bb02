"""Anthropic's own API passes the profile that bears its name, and a gateway is still held to more."""

import pytest

from servers import kit
from servers.anthropic_like import ANTHROPIC_LIKE
from servers.faults import FAULTS
from support.suite import findings, rule, run_suite
from tokenproof_reference.server import serving


def check_as_anthropic(subject, **settings):
    with serving(subject.app()) as url:
        models = [subject.models[0]]
        return run_suite(target=url, api_key=kit.KEY, models=models, profile="anthropic", level="should", **settings)


def test_a_server_as_strict_as_anthropics_passes():
    report = check_as_anthropic(ANTHROPIC_LIKE, examples=4)
    assert not report.problems, findings(report)
    passed = {result.rule for result in report.results if result.status == "passed"}
    assert {
        "compat.ignored",
        "compat.real-body",
        "compat.clients",
        "compat.newer-blocks",
        "tools.definitions",
    } <= passed


@pytest.mark.parametrize(
    "name", ["temperature-refused", "stop-sequences-counted", "thinking-block-refused", "utf-8-decoded-per-read"]
)
def test_a_broken_gateway_is_caught(name):
    fault = next(fault for fault in FAULTS if fault.name == name)
    report = check_as_anthropic(fault, rules=[fault.rule], examples=1)
    assert rule(report, fault.rule).status == "broken", findings(report)
