"""vLLM's own routes, with no engine. Its render route gives the ids of the prompt that a real request would have."""

import re

import pytest

from support.peer_runs import (
    KEY,
    MODEL,
    advice,
    bodies,
    check,
    confirm_by_curl,
    count_by_transformers,
    found,
    post,
    survives_a_baseline,
)
from support.peers import vllm
from support.suite import findings, rule

WINDOW = "8192"


@pytest.fixture(scope="module")
def url(smol):
    with vllm(KEY, MODEL, smol) as url:
        yield url


@pytest.mark.parametrize("with_files", [False, True])
def test_its_dropped_reasoning_is_one_finding_that_says_so(url, smol, hf, with_files):
    report = check(url, profile="vllm", tokenizers={MODEL: str(smol)} if with_files else {})
    # Its count_tokens refuses documents, search results and Anthropic's own tools, and drops documents in a result.
    # For a template that takes only strings, its two routes also join the parts of a system prompt differently.
    assert set(found(report)) == {("parity.endpoints", "warning"), ("compat.newer-blocks", "warning")}, findings(report)
    (finding,) = (problem.finding for problem in report.problems if "reasoning" in problem.finding.summary)
    assert finding.rule == "parity.endpoints" and "/tokenize" in finding.summary
    assert all(len(problem.rules) == 1 for problem in report.problems)
    assert bool(report.verified[0].tokenizer) == with_files
    confirm_by_curl(report)

    as_chat, as_messages = bodies(finding)
    rendered = len(post(url, "/v1/chat/completions/render", as_chat)["token_ids"])
    assert rendered == count_by_transformers(hf, smol, as_chat)
    assert rendered == post(url, "/v1/messages/count_tokens", as_messages)["input_tokens"]
    assert rendered > post(url, "/tokenize", as_chat)["count"]


def test_the_default_profile_names_its_own(url):
    assert f"fit --profile=vllm, with --model={MODEL}." in advice(url)


def test_a_baseline_holds(url):
    assert survives_a_baseline(url, "vllm")


def test_a_context_window_is_one_note_and_no_broken_rule(smol):
    with vllm(KEY, MODEL, smol, "--max-model-len", WINDOW, "--max-tokenize-tokens", WINDOW) as url:
        report = check(url, profile="vllm", tokenizers={MODEL: str(smol)})
    assert report.exit_status == 0, findings(report)
    assert {name for name, _ in found(report)} == {"parity.endpoints", "compat.newer-blocks"}
    assert len([note for note in report.notes if re.search(r"past about 8,[012]00 tokens", note)]) == 1
    assert "context window" in rule(report, "count.whole").reason
