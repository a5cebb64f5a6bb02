"""Dynamo estimates on both of its counting routes, and bills true counts."""

import pytest

from support.peer_bodies import chat
from support.peer_runs import MODEL, advice, check, count_by_transformers, found, post, survives_a_baseline
from support.peers import dynamo
from support.suite import findings


@pytest.fixture(scope="module")
def url(smol):
    with dynamo(MODEL, smol) as url:
        yield url


@pytest.mark.parametrize(("profile", "with_files"), [("openai", False), ("openai", True), ("anthropic", False)])
def test_its_estimate_is_one_finding_that_says_so(url, smol, profile, with_files):
    report = check(url, profile=profile, paid=True, tokenizers={MODEL: str(smol)} if with_files else {})
    first, *others = found(report)
    assert first == ("count.own-tokenizer", "broken") and "estimate" in report.problems[0].finding.summary
    assert any(name.startswith("usage.") for name in report.problems[0].rules)
    # Its count_tokens refuses documents and search results.
    assert set(others) <= ({("compat.newer-blocks", "warning")} if profile == "anthropic" else set()), findings(report)


def test_transformers_agrees_with_its_bill_and_not_with_its_count(url, smol, hf):
    counts = set()
    for text in " harbour" * 60, " 3141592" * 60:
        body = chat({"role": "user", "content": text}, model=MODEL)
        billed = post(url, "/v1/responses", {"model": MODEL, "input": text, "max_output_tokens": 16})["usage"]
        assert billed["input_tokens"] == count_by_transformers(hf, smol, body)
        counts.add(post(url, "/v1/responses/input_tokens", {"model": MODEL, "input": text})["input_tokens"])
    (count,) = counts
    assert billed["input_tokens"] > 2 * count


def test_the_default_profile_names_both_that_fit(url):
    assert f"fit --profile=anthropic and --profile=openai, with --model={MODEL}." in advice(url)


def test_a_baseline_holds(url):
    assert survives_a_baseline(url, "openai")
