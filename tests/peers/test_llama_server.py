"""llama-server has a tokenizer and a template engine of its own."""

from random import Random

import httpx
import pytest

from support.peer_inputs import text
from support.peer_runs import (
    KEY,
    MODEL,
    advice,
    bodies,
    check,
    confirm_by_curl,
    first_finding,
    found,
    post,
    survives_a_baseline,
)
from support.peers import WITH_REASONING, llama_server
from support.real_models import SMOLLM2
from support.suite import findings, rule
from tokenproof import diff
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.files import locate
from tokenproof_reference.loading import read_templates


@pytest.fixture(scope="module")
def url():
    with llama_server(KEY, MODEL, WITH_REASONING) as url:
        yield url


def test_it_is_exact_and_bills_what_it_counts(url, smol):
    report = check(url, profile="llama-cpp", tokenizers={MODEL: str(smol)}, paid=True)
    assert sorted(found(report)) == [("compat.newer-blocks", "warning"), ("errors.no-crash", "warning")], findings(
        report
    )
    assert report.verified[0].tokenizer and report.verified[0].template
    assert rule(report, "usage.messages").status == "passed"
    confirm_by_curl(report)

    # A document's text is missing from the real prompt too.
    usages = [
        post(url, "/v1/messages", body | {"max_tokens": 1})["usage"]
        for body in bodies(first_finding(report, "compat.newer-blocks"))
    ]
    short, long = (usage["input_tokens"] + usage["cache_read_input_tokens"] for usage in usages)
    assert short == long


def test_what_it_does_otherwise_than_the_provider_breaks_only_the_full_profile(url):
    rules = ["models.unknown", "roles.empty", "errors.media-type"]
    report = check(url, rules=rules)
    assert {rule(report, name).status for name in rules} == {"broken"}, findings(report)
    confirm_by_curl(report)


def test_the_default_profile_names_its_own(url):
    assert f"fit --profile=llama-cpp, with --model={MODEL}." in advice(url)


def test_a_baseline_holds_until_the_template_changes(url):
    assert survives_a_baseline(url, "llama-cpp")
    with llama_server(KEY, MODEL, WITH_REASONING.replace("You may call", "You may also call")) as edited:
        (model,) = diff("base.json", edited, profile="llama-cpp", api_key=KEY).models
    assert model.differs and "the template" in model.headline


def test_plain_chats_count_the_same():
    random, counter = Random(3), Counter(Catalog({"smol": SMOLLM2}))
    template = read_templates(locate(SMOLLM2))["default"]
    with llama_server("key", "smol", template) as url, httpx.Client(base_url=url, trust_env=False) as client:
        for _ in range(300):
            roles = ["user", "assistant"] * random.randint(0, 2) + ["user"]
            body = {"model": "smol", "messages": [{"role": role, "content": text(random)} for role in roles]}
            if random.random() < 0.5:
                body["system"] = text(random)
            reply = client.post("/v1/messages/count_tokens", json=body, headers={"x-api-key": "key"})
            assert reply.json() == {"input_tokens": counter.count_tokens(body)}, body
