"""The suite against servers that are not ours, and against the reference on a real vocabulary."""

import os
import subprocess

import pytest

from support.peers import litellm, llama_server, smollm2_with_tools
from support.real_models import SMOLLM2
from support.suite import findings, rule, run_suite
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.app import App
from tokenproof_reference.server import serving

KEY, MODEL = "sk-Peer-4f1a", "smol"


@pytest.fixture(scope="module")
def llama():
    with llama_server(KEY, MODEL) as url:
        yield url


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return {MODEL: str(smollm2_with_tools(tmp_path_factory.mktemp("smol")))}


def check(url, **settings):
    return run_suite(target=url, api_key=KEY, models=[MODEL], **settings)


def broken(report):
    return {entry.id for entry in report.rules if entry.status == "broken"}


def test_llama_servers_deviations_are_found_and_curl_confirms_each(llama):
    report = check(llama)
    known = {"models.served", "models.listed", "models.unknown", "roles.empty", "image.patches", "limits.body"}
    assert known | {"errors.fields", "errors.media-type"} <= broken(report)
    assert not broken(report) & {"roles.counted", "tools.definitions", "tools.history", "system.forms", "reply.shape"}
    for proof in (proof for problem in report.problems for proof in problem.finding.evidence):
        command = f"{proof.curl} --noproxy '*' --write-out '\\n%{{http_code}}'"
        done = subprocess.run(
            ["bash", "-c", command], env=os.environ | {"TOKENPROOF_API_KEY": KEY}, capture_output=True
        )
        body, _, status = done.stdout.decode(errors="replace").rpartition("\n")
        assert proof.answer.startswith(f"{status} {body[:60]}"), proof.curl


def test_llama_server_is_exact_and_bills_what_it_counts(llama, files):
    report = check(llama, profile="anthropic", tokenizers=files, paid=True, require=["count.own-*", "usage.messages"])
    assert report.exit_status == 0, findings(report)
    assert {problem.finding.rule for problem in report.problems} == {"errors.no-crash"}


def test_litellm_drops_parts_of_schemas_and_bills_otherwise(llama):
    with litellm(KEY, MODEL, llama, KEY) as url:
        report = check(url, profile="anthropic", paid=True)
    assert broken(report) == {"tools.definitions", "usage.messages"}, findings(report)


@pytest.mark.parametrize("own_template", [False, True])
def test_the_reference_on_smollm2(files, own_template):
    sources = {MODEL: SMOLLM2} if own_template else files
    with serving(App(Counter(Catalog(sources, only=sources)), KEY)) as url:
        report = check(url, level="should", tokenizers=sources if own_template else {})
    assert not report.problems, findings(report)
    assert rule(report, "tools.definitions").status == ("not applicable" if own_template else "passed")
