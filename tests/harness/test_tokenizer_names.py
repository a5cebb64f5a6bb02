"""Naming the tokenizer that a server uses."""

import json
import math
import os
import unicodedata
from collections import Counter
from itertools import combinations

import pytest

from support.fakes import fake
from support.real_models import SMOLLM2, twelve_sources
from tokenproof.checks.runner import perform
from tokenproof.checks.session import Session
from tokenproof.checks.tokenizer_names import counts_like
from tokenproof.exact.fingerprints import fingerprints, identify, origins, shape, texts
from tokenproof.model.progress import Progress
from tokenproof.settings import load_settings
from tokenproof.spec.api import provider_models
from tokenproof.spec.plan import make_plan
from tokenproof_reference import App, Catalog, load_model, serving
from tokenproof_reference import Counter as Reference

GLM, MINIMAX, HY3, MIMO_PRO = "GLM-5.2-3BIT-REAP", "MiniMax-M3-3BIT-REAP", "Hy3-W8A16", "MiMo-V2.5-Pro-W8A16"
COUNT_ALIKE = [("OpenAI's o200k_base", "Inkling"), ("Qwen 2 and 3", "MiMo-V2.5"), ("Mistral's Tekken", "Nemotron 3")]
needs_the_hub = pytest.mark.skipif(not os.environ.get("TOKENPROOF_HUB"), reason="TOKENPROOF_HUB is not set")


def named(url, models, **options):
    """For each model, what it counts like, and the checks that ended with an outcome."""
    plan = make_plan(load_settings({"target": url, "api_key": "key", "models": list(models), **options}))
    checks = [check for check in plan.checks if check.case.procedure == "tokenizer-name"]
    with Session(plan, plan.settings, Progress()) as session:
        session.connect()
        ended = [checker for batch in perform(session, checks) for checker in batch if checker.outcome]
        assert len({checker.model for checker in ended}) == len(ended)
        return {model: counts_like(session, model) for model in models}, {str(each.model): each for each in ended}


def counting(count_by_model):
    """A server with a function of the text for each model, and a template that adds 9."""

    def answer(handler):
        body = json.loads(handler.body or "{}")
        if body.get("model") not in count_by_model:
            return handler.reply(404, {})
        text = body["text"] if "text" in body else body["messages"][0]["content"]
        count = count_by_model[body["model"]](text) + (0 if "text" in body else 9)
        return handler.reply(200, {"model": body["model"], "tokens": count, "input_tokens": count})

    return fake(answer)


def like(name, plus=0):
    known = fingerprints()[name]
    counts = dict(zip([*texts(False).values(), *texts(True).values()], known.bare + known.framed, strict=True))
    return lambda text: counts.get(text, 1) + plus


def unknown(salt):
    return lambda text: 5 + sum(text.encode()) % salt


def test_the_fingerprints_tell_over_twenty_tokenizers_apart():
    for form in ("bare", "framed"):
        shapes = {name: shape(getattr(known, form)) for name, known in fingerprints().items()}
        assert {len(each) for each in shapes.values()} == {len(texts(False))}
        assert [pair for pair in combinations(shapes, 2) if shapes[pair[0]] == shapes[pair[1]]] == COUNT_ALIKE
        assert len(set(shapes.values())) > 20
    assert set(origins()) == set(provider_models())
    assert {origin.tokenizer for origin in origins().values()} <= {"", *fingerprints()}
    assert all(text == unicodedata.normalize("NFC", text.strip()) for text in texts(False).values())


def test_one_count_off_is_no_longer_that_tokenizer():
    for known in fingerprints().values():
        assert identify(shape([*known.bare[:-1], known.bare[-1] + 1]), False) is None


@pytest.mark.parametrize("profile", ["full", "anthropic"])
@pytest.mark.parametrize(
    ("count", "words"),
    [
        (like("Llama 3", plus=1), "counts like Llama 3"),
        (lambda text: len(text) // 4, "counts characters / 4: an estimate"),
        (lambda text: math.ceil((len(text.encode()) + 31) / 3.5), "counts bytes / 3.5: an estimate"),
        (lambda text: round(len(text.split()) * 1.3), "counts words × 1.3: an estimate"),
        (lambda text: len(json.dumps([text])) // 4, "counts characters of escaped JSON / 4: an estimate"),
        (lambda text: 7, "gives every text the same count"),
        (unknown(31), ""),
    ],
)
def test_for_your_own_model_the_name_is_only_information(profile, count, words):
    with counting({"mine": count}) as (url, seen):
        assert named(url, ["mine"], profile=profile) == ({"mine": words}, {})
    assert len(seen) <= 40


@pytest.mark.parametrize("profile", ["full", "anthropic"])
def test_a_model_whose_counts_we_have_is_broken_by_anothers(profile):
    over = sum(fingerprints()["GPT-2"].bare) / sum(fingerprints()["GLM-5.2"].bare) - 1
    with counting({GLM: like("GPT-2")}) as (url, _):
        words, checks = named(url, [GLM], profile=profile)
    [failure] = checks[GLM].failures
    assert failure.summary == f"{GLM} {words[GLM]}" == f"{GLM} counts like GPT-2, {over:.0%} over on this corpus"
    [(text_id, exchange)] = failure.exchanges.items()
    is_framed = profile == "anthropic"
    right = like("GLM-5.2", plus=9 if is_framed else 0)(texts(is_framed)[text_id])
    assert (failure.level, int(failure.expected.split()[0]), failure.actual) == ("", right, str(exchange.count))


@pytest.mark.parametrize(
    ("served", "levels"),
    [
        ({GLM: like("GLM-5.2"), MINIMAX: unknown(31), HY3: unknown(37), MIMO_PRO: like("Qwen 2 and 3")}, {}),
        ({MINIMAX: like("Qwen 2 and 3")}, {MINIMAX: "must"}),
        ({MINIMAX: like("Llama 3")}, {MINIMAX: "should"}),
        ({MINIMAX: like("Llama 3"), GLM: like("Llama 3")}, {MINIMAX: "must", GLM: "must"}),
        ({MINIMAX: unknown(31), HY3: unknown(31)}, {MINIMAX: "must", HY3: "must"}),
    ],
    ids=["each its own", "another maker's", "a stranger's", "one for two makers", "an unknown one for two makers"],
)
def test_a_model_whose_counts_we_lack(served, levels):
    with counting(served) as (url, _):
        _, checks = named(url, served)
    failures = [failure for check in checks.values() for failure in check.failures]
    assert {str(failure.model): failure.level or "must" for failure in failures} == levels
    assert len({failure.cause for failure in failures}) <= 1
    assert {model for model, check in checks.items() if check.outcome == "passed"} == served.keys() - levels.keys()


@pytest.mark.parametrize("files", [{"tokenizers": {GLM.lower(): "."}}, {"exact": True}])
def test_given_files_win(files):
    with counting({GLM: like("GPT-2")}) as (url, _):
        assert named(url, [GLM], **files) == ({GLM: "counts like GPT-2"}, {})


def test_a_text_without_a_count_leaves_it_unchecked():
    def answer(handler):
        handler.reply(*((200, {"tokens": 3, "input_tokens": 3}) if handler.body.isascii() else (400, {})))

    with fake(answer) as (url, _):
        words, checks = named(url, [GLM])
    assert (words[GLM], checks[GLM].outcome) == ("", "not checked")


@needs_the_hub
@pytest.mark.parametrize(("repo", "name"), [("openai-community/gpt2", "GPT-2"), (SMOLLM2, "SmolLM2")])
def test_another_engine_gives_the_recorded_counts(repo, name):
    count = load_model("any", repo).count
    assert [count(text) for text in texts(False).values()] == fingerprints()[name].bare
    assert [count(text) for text in texts(True).values()] == fingerprints()[name].framed


@pytest.mark.slow
def test_the_real_models_pass_and_are_named_through_their_own_templates(tmp_path):
    sources = twelve_sources(tmp_path)
    reference = Reference(Catalog(sources, only=sources))
    with serving(App(reference, "key")) as url:
        for profile in ("full", "anthropic"):
            words, checks = named(url, sources, profile=profile)
            assert Counter(check.outcome for check in checks.values()) == {"passed": 12}
            assert {model for model in words if words[model]} == {MIMO_PRO}
    for model, origin in origins().items():
        turns = (
            {"model": str(model), "messages": [{"role": "user", "content": text}]} for text in texts(True).values()
        )
        likeness = identify(shape([reference.count_tokens(turn) for turn in turns]), True)
        if origin.tokenizer:
            assert origin.tokenizer in likeness.tokenizers
        elif model != MIMO_PRO:
            assert likeness is None
