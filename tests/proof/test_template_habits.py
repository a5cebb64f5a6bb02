"""What a real template does is a warning on an unknown model. What only looks like it stays broken."""

from pathlib import Path

import pytest
import yaml

from servers import changes, kit
from support.suite import findings
from support.templates import MODEL, folder_with, printed_config, suite_on, with_status
from tokenproof.checks.template_habits import known_traits
from tokenproof.spec.api import matches
from tokenproof.spec.cases import bundled_cases
from tokenproof_reference import DEMOS

WHOLE = Path(DEMOS["demo-chatml"], "chat_template.jinja").read_text()
NO_TEXT_BESIDE_CALLS = WHOLE.replace("{{ message.content }}", "{{ '' if message.tool_calls else message.content }}")
CALLS_BY_ID = WHOLE.replace("{{ call.function | tojson }}", "{{ call.id }} {{ call.function.arguments | tojson }}")
NO_TOOLS = WHOLE.replace("{% if tools %}", "{% if false %}")
NO_TOOLS_OR_ROUNDS = (
    NO_TOOLS + "{% if messages | selectattr('role', 'eq', 'tool') | list %}{{ raise_exception('no') }}{% endif %}"
)
OF_THE_PROVIDER = "Hy3-W8A16"


def of_cases(*globs):
    return lambda check: matches(check.case.id, globs)


ROUNDS = of_cases("tools/round/*", "tools/call-name", "forms/round/*")
PLAIN_CASES = of_cases("tools/description/*", "tools/round/*", "roles/string/*", "blocks/block/*")


@pytest.fixture
def serve(tmp_path, monkeypatch):
    def with_template(template, change=lambda server: None, models=(MODEL,)):
        return suite_on(dict.fromkeys(models, folder_with(template, tmp_path / "model")), monkeypatch, change)

    return with_template


@pytest.mark.parametrize("template", [NO_TEXT_BESIDE_CALLS, CALLS_BY_ID], ids=["text beside calls", "calls by id"])
def test_a_habit_is_a_warning_that_fails_at_level_should_and_that_the_files_settle(template, serve, tmp_path):
    with serve(template) as run:
        report = run(ROUNDS)
        (warning,) = with_status(report, "warning")
        assert f"--tokenizer={MODEL}=" in warning.detail
        assert report.exit_status == 0
        assert run(ROUNDS, level="should").exit_status == 1
        assert not run(ROUNDS, level="should", tokenizers={MODEL: str(tmp_path / "model")}).problems
        assert run(ROUNDS, tokenizers={MODEL: DEMOS["demo-chatml"]}).exit_status == 1


@pytest.mark.parametrize("template", [NO_TEXT_BESIDE_CALLS, NO_TOOLS], ids=["a habit", "a loss"])
def test_nothing_is_relaxed_for_a_model_of_the_provider(template, serve):
    with serve(template, models=[OF_THE_PROVIDER]) as run:
        report = run(PLAIN_CASES)
    assert report.exit_status == 1
    assert not any(problem.finding.detail for problem in report.problems), findings(report)


def without_text_beside_calls(kind, on=None):
    def edit(chat):
        for message in chat.messages:
            if "tool_calls" in message and isinstance(message["content"], kind):
                message["content"] = ""

    return changes.conversations(edit, on=on)


@pytest.mark.parametrize(
    "change",
    [
        without_text_beside_calls(object, on=kit.CT),
        without_text_beside_calls(list),
        changes.conversations(lambda chat: chat.tools.clear(), on=kit.CT),
        changes.each_tool(lambda tool: tool.get("parameters", {}).get("properties", {}).clear()),
        changes.rejects(lambda body: "tools" in body, status=500),
    ],
    ids=["text on one route", "text in one form", "tools on one route", "every property", "a crash on tools"],
)
def test_what_no_template_does_is_broken_and_not_put_down_to_one(change, serve):
    with serve(WHOLE, change) as run:
        report = run(lambda check: ROUNDS(check) or of_cases("tools/description/*", "tools/schema/*")(check))
    broken = with_status(report, "broken")
    assert broken, findings(report)
    assert not any("--tokenizer" in finding.detail for finding in broken), findings(report)


def test_one_printed_line_covers_every_loss_of_every_model(serve, tmp_path):
    with serve(NO_TOOLS_OR_ROUNDS, models=[MODEL, "llama3:8b [q4], #2"]) as run:
        tools, results = with_status(run(PLAIN_CASES), "broken")
        assert printed_config(tools) == printed_config(results)
        config = tmp_path / "config.yaml"
        config.write_text(yaml.safe_dump(printed_config(tools)))
        report = run(PLAIN_CASES, level="should", config=config)
    assert not report.problems, findings(report)
    statuses = {(result.case, result.status) for result in report.results if result.rule == "roles.counted"}
    assert {("roles/string/tool", "not applicable"), ("roles/string/system", "passed")} <= statuses


def test_the_printed_line_keeps_what_is_already_declared(serve):
    declared = {"rule": "tools.definitions", "reason": "it has no tools"}
    with serve(NO_TOOLS_OR_ROUNDS) as run:
        (finding,) = with_status(run(PLAIN_CASES, not_applicable=[declared]), "broken")
    first, second = printed_config(finding)["not_applicable"]
    assert (first, second["rule"]) == (declared, "tools.history")


def test_a_declaration_covers_only_its_own_model(serve):
    with serve(NO_TOOLS, models=["acme", "acme/large"]) as run:
        report = run(PLAIN_CASES, not_applicable=[{"rule": "tools.*", "model": "acme", "reason": "it has no tools"}])
    assert [problem.models for problem in report.problems] == [["acme/large"]]


def test_habits_name_cases_that_exist():
    for glob in (glob for habit in known_traits().habits for glob in habit.cases):
        assert any(matches(case.id, [glob, f"{glob}/*"]) for case in bundled_cases()), glob
