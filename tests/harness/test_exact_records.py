"""Recorded counts as a plain run uses them. These need no model's files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from servers import kit
from support.suite import command, findings, run_suite
from tokenproof.exact import records
from tokenproof.exact.records import RecordedCounts, recorded_counts, recorded_models
from tokenproof.model.model_id import ModelId
from tokenproof_reference import DEMOS, PINS, serving

GLM, DEMO = "GLM-5.2-3BIT-REAP", DEMOS["demo-chatml"]


@pytest.fixture(scope="module")
def impostor():
    """It counts GLM's id with a demo model."""
    with serving(kit.Server({GLM: DEMO})) as url:
        yield {"target": url, "api_key": kit.KEY, "models": [GLM.lower()]}


def check_exact(**options):
    return run_suite(lambda check: check.case.procedure.startswith("exact-"), **options)


@pytest.mark.parametrize("model", recorded_models())
def test_the_records_describe_todays_probes(model):
    counts = recorded_counts(model)
    assert counts.outdated("texts") + counts.outdated("chats") == [], "run `tokenproof record`: see docs/exact.md"
    assert (counts.record.repo, counts.record.revision) == (PINS[str(model)].repo, PINS[str(model)].revision)


def test_eight_tokenizers_and_six_templates_are_recorded():
    made = [recorded_counts(model).record for model in recorded_models()]
    assert sum(len(record.texts) > 100 for record in made) >= 8
    assert sum(len(record.chats) > 50 for record in made) >= 6


def test_a_wrong_tokenizer_is_one_finding_with_the_revision_and_the_remedy(impostor):
    report = check_exact(**impostor)
    (problem,) = report.problems
    assert (problem.finding.rule, problem.status) == ("count.own-tokenizer", "broken")
    assert "zai-org/GLM-5.2 at cf457fa734ab" in problem.finding.detail
    assert f"--tokenizer={GLM}=FOLDER" in problem.finding.detail
    assert not report.verified[0].tokenizer


def test_given_files_win(impostor):
    report = check_exact(**impostor, tokenizers={GLM: DEMO})
    assert not report.problems, findings(report)
    assert (report.verified[0].tokenizer, report.verified[0].template) == ("its files", "its files")


def test_a_profile_that_allows_estimates_only_warns(impostor):
    report = check_exact(**impostor, profile="anthropic")
    assert {problem.status for problem in report.problems} == {"warning"}


@pytest.mark.parametrize("edited", ["probe_digests", "readings_digest"])
def test_records_of_edited_probes_accuse_no_one(impostor, monkeypatch, edited):
    monkeypatch.setattr(records, edited, {"probe_digests": dict, "readings_digest": str}[edited])
    fresh = RecordedCounts(recorded_counts(ModelId(GLM)).model, recorded_counts(ModelId(GLM)).record)
    monkeypatch.setattr("tokenproof.checks.exact.recorded_counts", lambda _: fresh)
    report = run_suite(lambda check: check.case.procedure == "exact-chats", **impostor)
    assert not report.problems, findings(report)
    assert all(result.status == "not checked" and "tokenproof record" in result.reason for result in report.results)


def test_a_plain_run_imports_no_tokenizer(impostor):
    options = {**impostor, "rules": ["count.own-*"], "examples": 1}
    report = f"tokenproof.check(**{options!r})"
    program = f"import sys, tokenproof; print({report}.exit_status, 'tokenizers' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "False"], done.stderr


def test_record_takes_no_other_file_for_the_upstream_one():
    refused = command("record", f"--tokenizer={GLM}={DEMO}", "--out=made")
    assert refused.returncode == 2
    assert "is not the upstream file" in refused.text
    assert "snapshot" in command("record", "--model=demo-chatml", "--out=made").text
    assert not Path("made").exists()
    assert command("record", f"--tokenizer={GLM}={DEMO}", "--rebuilt-from=a demo", "--out=made").returncode == 0
    made = json.loads(Path("made", f"{GLM}.json").read_text())
    assert made["made_from"] == {"tokenizer": "rebuilt from a demo", "template": "not recorded"}
    assert made["texts"]["english/empty"]["count"] == 0
    assert not made["chats"]
    assert "special-spellings/common" not in made["texts"]
