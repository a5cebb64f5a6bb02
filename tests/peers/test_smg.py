"""smg, with no worker behind it, tokenizes texts only."""

import json
import shutil

import pytest

from support.peer_runs import KEY, MODEL, advice, bodies, check, first_finding, found, post, survives_a_baseline
from support.peers import smg
from support.suite import findings, rule
from tokenproof import diff


@pytest.fixture(scope="module")
def url(smol):
    with smg(KEY, MODEL, smol) as url:
        yield url


@pytest.mark.parametrize("with_files", [False, True])
def test_nothing_is_found(url, smol, with_files):
    report = check(url, profile="sglang", level="should", tokenizers={MODEL: str(smol)} if with_files else {})
    assert not report.problems, findings(report)
    assert bool(report.verified[0].tokenizer) == with_files and not report.verified[0].template
    assert rule(report, "text.as-sent").status == "passed" and rule(report, "roles.counted").status == "not applicable"


def test_the_default_profile_names_its_own(url, monkeypatch):
    monkeypatch.setattr("tokenproof.client.sender.WAITS_WHILE_UNAVAILABLE", (0.01,))  # its model list is 503
    assert "fit --profile=sglang, with --model naming one of its models." in advice(url)


def test_two_swapped_ids_are_found_though_no_count_moves(url, smol, tmp_path, hf):
    swapped = shutil.copytree(smol, tmp_path / "swapped")
    tokenizer = json.loads((swapped / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    ids["Ġthe"], ids["Ġof"] = ids["Ġof"], ids["Ġthe"]
    (swapped / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert survives_a_baseline(url, "sglang")

    with smg(KEY, MODEL, swapped) as other:
        (model,) = diff("base.json", other, profile="sglang", api_key=KEY).models
        assert model.differs and not model.moved
        report = check(other, profile="sglang", tokenizers={MODEL: str(smol)}, rules=["count.own-tokenizer"])
        assert found(report) == [("count.own-tokenizer", "broken")], findings(report)
        (body,) = bodies(first_finding(report, "count.own-tokenizer"))
        by_transformers = hf("encode_texts", smol, [body["prompt"]])[0]
        assert post(url, "/v1/tokenize", body)["tokens"] == by_transformers
        assert post(other, "/v1/tokenize", body)["tokens"] != by_transformers
