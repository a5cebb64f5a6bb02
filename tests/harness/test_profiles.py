"""Profiles: routes of one's own, mistakes in the file, and what other servers are allowed."""

import json
import re
from collections import Counter as Tally
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.fakes import fake
from support.suite import ROOT, findings, rule, run_suite
from tokenproof import SetupError, snapshot
from tokenproof.spec.profiles import bundled_profiles, load_profile
from tokenproof_reference import DEMOS, ApiError, Catalog, Counter

MODEL = "demo-tagged"
COUNTER = Counter(Catalog({}, only=[MODEL]))
COUNT_TOKENS, INPUT_TOKENS = "/v1/messages/count_tokens", "/v1/responses/input_tokens"
LISTING = {"/v1/models": lambda _: {"data": [{"id": MODEL}]}}
DOCS = (ROOT / "docs" / "profiles.md").read_text("utf-8")


class Refusal(Exception):
    """Its arguments are a status and a message."""


@contextmanager
def server(routes):
    """Each route is a function from a request's body to its reply. Gives a URL and the requests seen."""

    def answer(handler):
        try:
            if (path := handler.path.partition("?")[0]) not in routes:
                raise Refusal(404, "Not found")
            handler.reply(200, routes[path](json.loads(handler.body or b"{}")))
        except Refusal as refusal:
            handler.reply(refusal.args[0], {"error": {"message": refusal.args[1]}})
        except ApiError as error:
            handler.reply(400, {"error": {"message": error.message}})
        except KeyError, TypeError, ValueError, AttributeError, RecursionError:
            handler.reply(422, {"error": {"message": f"cannot read {handler.body[:200]}"}})

    with fake(answer) as served:
        yield served


def check(routes, profile, **settings):
    with server(routes) as (url, _):
        return run_suite(**{"target": url, "profile": profile, "models": [MODEL], "examples": 1} | settings)


def is_plain(check):
    return not {"variations", "generated"} & set(check.case.tags)


def profile_file(text):
    Path("profile.yaml").write_text(text, "utf-8")
    return "profile.yaml"


def ids_of(body):
    return COUNTER.catalog.model(MODEL).ids(COUNTER.parse("tokenize", body).input)


def tokenize(body):
    """As vLLM and SGLang spell it."""
    given = {"model": body["model"], "text": body["prompt"]} if "prompt" in body else body | {"text": None}
    return {"count": COUNTER.tokenize(given), "tokens": list(ids_of(given))}


def tokenize_text(body):
    """As smg does."""
    return tokenize({"prompt": body["prompt"], "model": body["model"]})


def tokenize_content(body):
    """As llama-server does, which takes a body without `content` for an empty text."""
    return {"tokens": list(ids_of({"model": MODEL, "text": body.get("content", "")}))}


def count_tokens(body):
    return {"input_tokens": COUNTER.count_tokens(body)}


VLLM = {"/tokenize": tokenize, COUNT_TOKENS: count_tokens}


def measure(body):
    """The route that the docs describe."""
    if body.pop("special_tokens") is not False or body.keys() & {"model", "text", "messages"}:
        raise Refusal(400, "unknown field")
    names = {"engine": "model", "content": "text", "turns": "messages"}
    return {"usage": {"total": COUNTER.tokenize({names.get(name, name): value for name, value in body.items()})}}


@pytest.fixture
def gateway():
    example = re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1]
    assert len(example.splitlines()) <= 10
    return profile_file(example)


def test_the_docs_private_route_passes_and_is_exact(gateway):
    settings = {"tokenizers": {MODEL: str(DEMOS[MODEL])}, "level": "should"}
    report = check({"/internal/measure": measure}, gateway, select=is_plain, **settings)
    assert not report.problems, findings(report)
    assert report.verified[0].tokenizer and report.verified[0].template
    passed = {result.rule for result in report.results if result.status == "passed"}
    assert {"models.served", "text.as-sent", "roles.counted", "tools.definitions", "tools.history"} <= passed


def test_a_fault_on_a_private_route_is_found(gateway):
    report = check({"/internal/measure": lambda body: measure(body | {"tools": None})}, gateway, rules=["tools.*"])
    assert [problem.finding.rule for problem in report.problems] == ["tools.definitions"]
    assert '"turns"' in report.problems[0].finding.evidence[0].curl


def test_the_docs_name_every_key_and_bundled_profile():
    schema = json.loads((ROOT / "schemas" / "profile.json").read_bytes())
    for name in *schema["properties"], *schema["$defs"]["route"]["properties"], *bundled_profiles():
        assert f"| `{name}`" in DOCS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("endpoints: [tokenize, count-tokens]", "yaml:1: .*count-tokens"),
        ("endpoints: [tokenize]\nrules:\n- count.*\n- tool.*", r"yaml:4: .*did you mean tools\.\*"),
        ("endpoints: [tokenize]\nwithout_tag: [large]", "without_tag"),
        ("endpoints: [tokenize]\nwithout_tags: [image]", "yaml:2: .*image"),
        ("says: nothing", "`routes` or `endpoints`"),
        ("routes:\n  count-tokens:", "count-tokens"),
        ("routes:\n  count_token:", "yaml:2: a route needs `path`.*did you mean count_tokens"),
        ("routes:\n  chat: {path: /count, count: n}", "the name chat is taken"),
        ("routes:\n  mine: {path: /count}", "`count` or `ids`"),
        ("routes:\n  mine: {path: count, count: n}", "yaml:2: .*must start with /"),
        ("routes:\n  mine: {path: /count, counts: n}", "counts"),
        ("routes:\n  mine: {path: /count, count: n, fields: {prompt: text}}", "prompt"),
        ("routes:\n  mine: {path: /count, count: n, takes: [text, tools]}", "need chat"),
        ("routes:\n  mine: {path: /count, count: n, format: responses, takes: [text]}", "only the format chat"),
        ("routes:\n  mine: {path: /count, count: n, fields: {input: turns}}", "the format chat has no field input"),
        ("routes:\n  mine: {path: /count, count: n, fixed: {messages: []}}", "would replace messages"),
        ("routes:\n  mine: {path: /count, count: n, fields: {text: null}}", "text.*`takes`"),
    ],
)
def test_a_mistake_in_a_profile_is_refused(text, message):
    with pytest.raises(SetupError, match=message):
        load_profile(profile_file(text))


def test_a_misspelt_bundled_profile_is_refused():
    with pytest.raises(SetupError, match="did you mean llama-cpp"):
        load_profile("llama.cpp")


def test_a_profile_of_the_first_release_loads():
    text = "says: Ours.\nrules: [models.served, count.*]\nendpoints: [count_tokens]\nwithout_tags: [provider, large]\n"
    profile = profile_file(text + "expects_the_twelve: false\nallows_estimates: true\n")
    report = check({COUNT_TOKENS: count_tokens}, profile, rules=["models.served", "count.repeatable"])
    assert report.exit_status == 0 and rule(report, "count.repeatable").status == "passed"
    assert {result.endpoint for result in report.results} == {"count_tokens"}


def test_an_optional_route_may_be_absent_but_no_other():
    report = check({"/v1/tokenize": tokenize_text}, "sglang", rules=["models.served"])
    assert report.exit_status == 0 and rule(report, "models.served").status == "passed"
    assert [note.split()[3] for note in report.notes] == ["tokenize_chat", "count_tokens"]
    assert check({"/tokenize": tokenize_text}, "vllm", rules=["models.served"]).exit_status == 1


def test_a_snapshot_leaves_out_an_optional_route_that_has_no_worker():
    def no_worker(body):
        raise Refusal(404, f"No worker available for model '{body['model']}'")

    with server({"/v1/tokenize": tokenize_text, COUNT_TOKENS: no_worker}) as (url, _):
        snapshot(target=url, profile="sglang", models=[MODEL], out="base.json")
    ids = json.loads(Path("base.json").read_bytes())["models"][MODEL]["ids"]
    assert {key.split()[-1] for key in ids} == {"tokenize"}


def test_an_optional_route_that_crashes_is_not_left_out():
    def crash(_):
        raise Refusal(500, "Oops")

    report = check(VLLM | {COUNT_TOKENS: crash}, "vllm", rules=["models.served"])
    assert report.exit_status == 1 and "gets 500" in findings(report)


def test_two_routes_that_disagree_on_a_chat_are_one_finding():
    def without_reasoning(body):
        for message in body.get("messages", ()):
            message.pop("reasoning_content", None)
        return tokenize(body)

    assert rule(check(VLLM, "vllm", rules=["parity.*"]), "parity.endpoints").status == "passed"
    report = check(VLLM | {"/tokenize": without_reasoning}, "vllm", rules=["parity.*"], level="should")
    (problem,) = report.problems
    assert (
        report.exit_status == 1 and "/tokenize" in problem.finding.summary and COUNT_TOKENS in problem.finding.summary
    )


def test_a_text_route_is_compared_with_a_chat_route():
    def by_another_tokenizer(body):
        return {"tokens": [0] * (len(tokenize_content(body)["tokens"]) * 6 // 5)}

    def status(text_route):
        routes = {"/tokenize": text_route, COUNT_TOKENS: count_tokens}
        report = check(routes, "llama-cpp", select=lambda check: check.case.id == "counts/one-tokenizer")
        return report.exit_status, [result.status for result in report.results]

    assert status(tokenize_content) == (0, ["passed"])
    assert status(by_another_tokenizer) == (1, ["failed"])


def test_a_developer_message_need_not_count_as_a_system_message_but_should_count():
    def found(change):
        def route(body):
            messages = [change(each) if each["role"] == "developer" else each for each in body.get("messages", ())]
            return tokenize(body | {"messages": messages})

        settings = {"tokenizers": {MODEL: str(DEMOS[MODEL])}, "select": lambda check: check.case.id in cases}
        return [(each.finding.rule, each.status) for each in check({"/tokenize": route}, "vllm", **settings).problems]

    cases = {"counts/exact-chats", "losses/developer"}
    assert found(lambda message: {"role": "system", "content": f"Developer: {message['content']}"}) == []
    assert found(lambda _: {"role": "system", "content": ""}) == [("roles.counted", "warning")]


def with_a_window(route, field):
    def limited(body):
        reply = route(body)
        if reply[field] > 8192:
            raise Refusal(400, "too long")
        return reply

    return limited


WINDOWED = {"/tokenize": with_a_window(tokenize, "count"), COUNT_TOKENS: with_a_window(count_tokens, "input_tokens")}


def test_a_context_window_is_one_note_and_no_broken_rule():
    report = check(WINDOWED, "vllm", level="should", rules=["count.whole", "reply.shape", "text.any"])
    assert not report.problems, findings(report)
    (note,) = report.notes
    assert re.search(r"past about 8,[012]00 tokens", note)


def test_the_provider_may_have_no_context_window():
    report = check(WINDOWED, "full", select=lambda check: check.case.id == "whole/long/user-turn")
    assert rule(report, "count.whole").status == "broken"


def test_another_refusal_of_long_input_is_not_taken_for_a_window():
    def refuses_long_tools(body):
        if len(json.dumps(body.get("tools"))) > 5000:
            raise Refusal(400, "too long")
        return count_tokens(body)

    report = check({COUNT_TOKENS: refuses_long_tools}, "anthropic", select=lambda check: "long-in-tools" in check.id)
    assert report.exit_status == 1 and not report.notes


SERVERS = {
    "vllm": VLLM,
    "sglang": VLLM | {"/v1/tokenize": tokenize},
    "llama-cpp": {"/tokenize": tokenize_content, COUNT_TOKENS: count_tokens},
    "anthropic": {COUNT_TOKENS: count_tokens},
    "anthropic and --profile=openai": {COUNT_TOKENS: count_tokens, INPUT_TOKENS: lambda _: {"input_tokens": 3}},
}


def advice(routes, **settings):
    """All that a run says, and the requests that it sent."""
    with server(routes) as (url, seen):
        try:
            return findings(run_suite(target=url, rules=["models.served"], **settings)), seen
        except SetupError as error:
            return str(error), seen


@pytest.mark.parametrize("fitting", SERVERS)
def test_the_profile_that_fits_is_named(fitting):
    said, seen = advice(SERVERS[fitting], models=[MODEL])
    assert f"fit --profile={fitting}." in said
    probes = Tally((path, body) for path, _, body in seen if b'"Hello"' in body)
    assert max(probes.values()) == 1
    assert max(Tally(path for path, _ in probes if path not in SERVERS[fitting]).values()) == 1
    assert f"fit --profile={fitting}, with --model={MODEL}." in advice(SERVERS[fitting] | LISTING)[0]


@pytest.mark.parametrize("route", [tokenize_text, lambda body: tokenize_text(body | {"model": MODEL})])
def test_a_profile_is_found_though_no_model_is_known(route):
    assert "fit --profile=sglang, with --model naming" in advice({"/v1/tokenize": route})[0]


def test_the_wrong_one_of_two_profiles_with_one_path_is_corrected():
    assert "fit --profile=llama-cpp." in advice(SERVERS["llama-cpp"], models=[MODEL], profile="vllm")[0]
    assert "fit --profile=vllm." in advice(VLLM, models=[MODEL], profile="llama-cpp")[0]


@pytest.mark.parametrize("routes", [LISTING, {}])
def test_a_server_that_cannot_count_is_told_so_once(routes):
    said, _ = advice(routes)
    assert said.count("has none of the known counting routes") == 1
    assert "--profile" not in said and "--model" not in said


def test_a_refusal_that_quotes_the_request_is_not_blamed_on_the_model():
    said, _ = advice({"/v1/tokenize": lambda body: body["input"], COUNT_TOKENS: count_tokens}, models=[MODEL])
    assert "gets 422" in said and "--model" not in said and "--profile" not in said


@pytest.fixture
def _paid_at_once(monkeypatch):
    monkeypatch.setattr("tokenproof.client.sender.PAID_A_MINUTE", 100_000)


def paid(routes, profile, name):
    return rule(check(routes, profile, paid=True, rules=[name], select=lambda check: "image" not in check.id), name)


@pytest.mark.usefixtures("_paid_at_once")
class TestBills:
    def test_cache_writes_are_part_of_the_bill_outside_the_full_profile(self):
        def messages(body):
            rest = COUNTER.count_tokens(body) - 50
            return {"usage": {"input_tokens": rest, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 20}}

        routes = VLLM | {"/v1/messages": messages}
        assert paid(routes, "vllm", "usage.messages").status == "passed"
        assert paid(routes, "full", "usage.messages").status == "broken"

    @pytest.mark.parametrize(
        ("profile", "excess", "status"),
        [("anthropic", 3, "passed"), ("anthropic", 300, "broken"), ("vllm", 3, "broken")],
    )
    def test_only_an_estimate_may_differ_and_only_a_little(self, profile, excess, status):
        routes = VLLM | {"/v1/messages": lambda body: {"usage": {"input_tokens": COUNTER.count_tokens(body) + excess}}}
        assert paid(routes, profile, "usage.messages").status == status

    def test_a_chat_route_may_refuse_max_tokens(self):
        limits = []

        def chat(body):
            if "max_tokens" in body:
                raise Refusal(400, "Use max_completion_tokens")
            limits.append(body["max_completion_tokens"])
            return {"usage": {"prompt_tokens": COUNTER.tokenize(body)}}

        assert paid(VLLM | {"/v1/chat/completions": chat}, "vllm", "usage.chat").status == "passed"
        assert set(limits) == {1}

    def test_a_server_may_show_strict_to_the_template(self):
        def counted(body):
            turns = [{"role": item["role"], "content": item["content"]} for item in body["input"]]
            system = {"role": "system", "content": body.get("instructions")}
            tools = [{"type": "function", "function": tool} for tool in body.get("tools", ())]
            return {"input_tokens": COUNTER.tokenize({"model": MODEL, "messages": [system, *turns], "tools": tools})}

        routes = {INPUT_TOKENS: counted, "/v1/responses": lambda body: {"usage": counted(body)}}
        assert paid(routes, "openai", "usage.responses").status == "passed"
