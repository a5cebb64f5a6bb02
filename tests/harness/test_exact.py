"""Exact counts from a model's files: choices, causes, token ids, and what a template leaves out."""

import shutil
from pathlib import Path

import pytest

from servers import changes, kit
from servers.exchange import Reply
from support.suite import findings, is_small, rule, run_suite
from tokenproof.errors import SetupError
from tokenproof_reference import DEMOS, Conversation, load_model, serving

WITHOUT_TOOLS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>"
CHATML, TAGGED = DEMOS["demo-chatml"], DEMOS["demo-tagged"]
WITH_IDS = """
routes:
  own: {path: /v1/tokenize, takes: [text, chat, tools], count: tokens, ids: ids}
"""


def template_of(folder):
    return Path(folder, "chat_template.jinja").read_text()


def model_with(template, demo=CHATML):
    shutil.copytree(demo, "model")
    Path("model/chat_template.jinja").write_text(template)
    return str(Path("model").resolve())


def is_exact(check):
    return check.case.procedure.startswith("exact-")


def check(folder, change=None, select=is_exact, models=("m",), **settings):
    server = kit.Server(dict.fromkeys(models, folder))
    if change:
        change(server)
    with serving(server) as url:
        return run_suite(select, target=url, api_key=kit.KEY, models=models, examples=5, **settings)


def only_finding(report):
    assert len(report.problems) == 1, findings(report)
    return report.problems[0].finding


def test_a_template_that_drops_tools_makes_their_rules_not_applicable_given_the_files_or_a_declaration():
    folder, names = model_with(WITHOUT_TOOLS), ("tools.definitions", "tools.history")
    declared = [{"rule": name, "reason": "the template has no tools"} for name in names]
    for settings in {"tokenizers": {"m": folder}}, {"not_applicable": declared}:
        report = check(folder, select=is_small, **settings)
        assert report.exit_status == 0, findings(report)
        assert rule(report, "tools.definitions").status == "not applicable"
    assert rule(check(folder, select=is_small, rules=["tools.*"]), "tools.definitions").status == "broken"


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
def test_a_choice_is_found_or_stated(settings, status):
    thinking_off = model_with("{% set enable_thinking = false %}" + template_of(TAGGED), TAGGED)
    report = check(thinking_off, tokenizers={"m": TAGGED}, **settings)
    assert report.exit_status == status, findings(report)
    assert settings or report.notes == ["Thinking is off, which the API allows (m)."]


def test_a_choice_that_only_adds_a_constant_is_partly_checked_until_it_is_stated():
    thinking_off = changes.options(enable_thinking=False)
    unstated = check(TAGGED, thinking_off, tokenizers={"m": TAGGED})
    chats = [result for result in unstated.results if result.rule == "count.own-template"]
    assert not unstated.problems
    assert {result.status for result in chats} == {"not checked"}
    assert 'readings: {"m": {thinking: disabled}}' in chats[0].reason
    stated = check(TAGGED, thinking_off, tokenizers={"m": TAGGED}, readings={"m": {"thinking": "disabled"}})
    assert (unstated.verified[0].template, stated.verified[0].template) == ("", "its files")


def test_one_note_lists_the_models_that_make_a_choice():
    joined = changes.parts(lambda parts: "\n".join(part["text"] for part in parts))
    report = check(CHATML, joined, models=("a", "b"), tokenizers={"a": CHATML, "b": CHATML})
    assert not report.problems, findings(report)
    assert [note for note in report.notes if note.startswith("Text parts")] == [
        "Text parts are joined by a newline, which the API allows (a, b)."
    ]


def test_an_unknown_reading_is_refused():
    with pytest.raises(SetupError, match="thinking takes default, disabled"):
        run_suite(exact=True, models=["demo-tagged"], readings={"*": {"thinking": "off"}})


def test_a_choice_that_the_template_refuses_excuses_nothing():
    refusing = "{% if reasoning_effort == 'xhigh' %}{{ raise_exception('no') }}{% endif %}" + template_of(CHATML)
    folder = model_with(refusing)
    report = check(folder, changes.totals(lambda count: count + 17, Conversation), tokenizers={"m": folder})
    assert only_finding(report).summary == "Every chat counts 17 too many"
    assert [(each.tokenizer, each.template) for each in report.verified] == [("its files", "")]


def test_a_corpus_that_gets_no_count_is_not_a_pass():
    refusing = changes.rejects(lambda body: body.get("text") != "Hello", kit.TK)
    report = check(
        CHATML, refusing, lambda check: is_exact(check) and check.endpoint == kit.TK, tokenizers={"m": CHATML}
    )
    assert {result.status for result in report.results} == {"not checked"}
    assert [(each.tokenizer, each.template) for each in report.verified] == [("", "")]


def test_a_mismatch_without_a_known_cause_names_none_and_shows_the_prompt():
    other = "Intro {{ messages | length * 1234 }}" + template_of(CHATML).replace("<call>", "<a call>")
    finding = only_finding(check(model_with(other), tokenizers={"m": CHATML}))
    assert not finding.cause
    assert r"<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n" in finding.detail


def test_two_causes_that_fit_are_both_given():
    finding = only_finding(check(CHATML, changes.options(add_generation_prompt=False), tokenizers={"m": CHATML}))
    assert finding.summary.startswith("The opening of the reply is left out, or every chat counts ")


def test_an_estimate_is_one_finding_on_any_route():
    estimate = changes.counting(lambda counted, _: len(repr(counted)) // 3)
    for profile in "full", "anthropic":
        finding = only_finding(check(CHATML, estimate, tokenizers={"m": CHATML}, profile=profile))
        assert (finding.rule, finding.cause) == ("count.own-tokenizer", "the count is an estimate")


def test_a_skipped_step_of_the_tokenizer_is_named():
    def without_the_split(definition):
        del definition["pre_tokenizer"]["pretokenizers"][0]

    finding = only_finding(check(CHATML, changes.tokenizers(without_the_split), tokenizers={"m": CHATML}))
    assert finding.cause == "step 1 of the pre-tokenizer (Split) is skipped"
    assert "AutoTokenizer" in finding.detail


@pytest.mark.parametrize("profile", ["full", "anthropic"])
def test_the_sweep_finds_one_lost_token(profile):
    def without_the_last_merge(definition):
        definition["model"]["vocab"].pop("".join(definition["model"]["merges"].pop()))

    report = check(CHATML, changes.tokenizers(without_the_last_merge), tokenizers={"m": CHATML}, profile=profile)
    finding = only_finding(report)
    assert finding.rule == "count.own-tokenizer"
    assert "vocabulary/" in finding.detail
    assert profile == "anthropic" or len(finding.evidence[0].request) < 200


def test_reasoning_dropped_on_one_route_is_one_warning():
    dropped = changes.each_message(lambda message: message.pop("reasoning_content", None), on=kit.TK)
    folder = model_with(
        template_of(CHATML).replace("{%", "{{ messages | map(attribute='reasoning_content') | join }}{%", 1)
    )
    report = check(folder, dropped, tokenizers={"m": folder})
    finding = only_finding(report)
    assert (finding.rule, report.problems[0].status) == ("parity.endpoints", "warning")
    assert "on /v1/tokenize earlier reasoning (reasoning_content) is dropped" in finding.summary


def giving_ids(ids_of):
    """The reference, with the ids that `ids_of(model, input)` gives beside each count."""

    def change(server):
        async def handle(original, call, send):
            body = await call.read()
            request = server.counter.parse(kit.TK, body)
            model = server.counter.catalog.model(request.model)
            await Reply(200, {"tokens": model.count(request.input), "ids": ids_of(model, request.input)}).send(send)

        async def only_counting(original, call, send):
            await (handle(original, call, send) if call.endpoint else original(call, send))

        changes.around("handle", only_counting)(server)

    return change


def check_ids(ids_of):
    Path("ids.yaml").write_text(WITH_IDS)
    return check(CHATML, giving_ids(ids_of), tokenizers={"m": CHATML}, profile="ids.yaml")


def test_right_ids_pass():
    report = check_ids(lambda model, counted: model.ids(counted))
    assert not report.problems, findings(report)
    assert report.verified[0].template == "its files"


def test_shifted_ids_are_named():
    finding = only_finding(check_ids(lambda model, counted: [token + 1 for token in model.ids(counted)]))
    assert finding.summary.startswith("Every token id is 1 too high")


def test_a_change_of_equal_length_shows_where_the_prompts_part():
    (start,), (end,) = (load_model("demo-chatml").ids(text) for text in ("<|im_start|>", "<|im_end|>"))

    def ids_of(model, counted):
        return [start if token == end and not isinstance(counted, str) else token for token in model.ids(counted)]

    finding = only_finding(check_ids(ids_of))
    assert finding.rule == "count.own-template"
    assert "The prompts part at token " in finding.detail
    assert 'should be  "<|im_end|>' in finding.detail
    assert 'is         "<|im_start|>' in finding.detail


def test_exact_takes_an_id_that_names_the_files():
    report = check(CHATML, models=(CHATML,), exact=True)
    assert report.verified[0].template == "its files"
    with pytest.raises(SetupError, match="--exact knows no files for m"):
        check(CHATML, exact=True)
