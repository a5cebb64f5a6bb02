"""What exact mode reports beside its verdict: readings, and rules that a template makes void."""

import shutil
from pathlib import Path

import pytest

from support.suite import findings, rule, run_suite
from tokenproof.errors import SetupError
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.app import App
from tokenproof_reference.registry import DEMOS
from tokenproof_reference.server import serving

WITHOUT_TOOLS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>"


def model_with(template, demo="demo-chatml"):
    shutil.copytree(DEMOS[demo], "model")
    Path("model/chat_template.jinja").write_text(template)
    return str(Path("model").resolve())


def check(folder, **settings):
    with serving(App(Counter(Catalog({"m": folder}, only=["m"])), "key")) as url:
        return run_suite(
            select=lambda check: not check.phase, target=url, api_key="key", models=["m"], examples=5, **settings
        )


def test_a_template_that_drops_tools_voids_their_rules_given_the_files_or_a_declaration():
    folder, names = model_with(WITHOUT_TOOLS), ("tools.definitions", "tools.history")
    declared = [{"rule": name, "reason": "the template has no tools"} for name in names]
    for report in check(folder, tokenizers={"m": folder}), check(folder, not_applicable=declared):
        assert not report.problems, findings(report)
        assert rule(report, "tools.definitions").status == "not applicable"
    assert rule(check(folder, rules=["tools.*"]), "tools.definitions").status == "broken"


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({}, 0),
        ({"readings": {"m": {"thinking": "disabled"}}}, 0),
        ({"readings": {"*": {"thinking": "default"}}}, 1),
        ({"template_options": {"m": {"enable_thinking": False}}}, 0),
        ({"template_options": {"m": {"enable_thinking": True}}}, 1),
    ],
)
def test_a_reading_is_found_or_stated(settings, status):
    template = Path(DEMOS["demo-tagged"], "chat_template.jinja").read_text()
    thinking_off = model_with("{% set enable_thinking = false %}" + template, "demo-tagged")
    report = check(thinking_off, tokenizers={"m": DEMOS["demo-tagged"]}, rules=["count.own-*"], **settings)
    assert report.exit_status == status, findings(report)
    assert settings or "readings of m on tokenize: thinking: disabled" in report.notes


def test_an_unknown_reading_is_refused():
    with pytest.raises(SetupError, match="thinking takes default, disabled"):
        run_suite(exact=True, models=["demo-tagged"], readings={"*": {"thinking": "off"}})


def test_a_mismatch_without_a_known_cause_shows_the_expected_prompt_once():
    report = check(
        model_with(
            "Intro {{ messages | length * 1234 }}"
            + Path(DEMOS["demo-chatml"], "chat_template.jinja").read_text().replace("<call>", "<a call>")
        ),
        tokenizers={"m": DEMOS["demo-chatml"]},
        rules=["count.own-*"],
    )
    (problem,) = report.problems
    assert "no known cause fits" in problem.finding.summary
    assert r"<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n" in problem.finding.detail
