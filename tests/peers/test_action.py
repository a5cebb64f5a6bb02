"""The GitHub Action: its use passes actionlint, and its last step runs as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.fakes import fake, seven
from support.peers import program
from support.suite import ROOT
from tokenproof_reference import DEMOS


@pytest.mark.parametrize("page", ["docs/ci.md", "docs/reports.md", "docs/tutorial.md"])
def test_the_documented_workflow_passes_actionlint(page):
    workflow = re.search(r"```yaml\n(name: .*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]
    subprocess.run(["git", "init", "-q"], check=True)
    Path(".github/workflows").mkdir(parents=True)
    # As a local action, its inputs, outputs and metadata are checked too.
    Path(".github/workflows/check.yml").write_text(re.sub(r"uses: OWNER/tokenproof@\S+", "uses: ./", workflow))
    shutil.copy(ROOT / "action.yml", ".")
    done = subprocess.run([program("TOKENPROOF_ACTIONLINT", "actionlint")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def run_step(**inputs):
    """Gives the exit status, the job's summary and the names of the reports."""
    step = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))["runs"]["steps"][-1]
    Path("tokenproof").symlink_to(Path(sys.executable).parents[1])
    Path("summary.md").touch()
    runner = {"RUNNER_TEMP": os.getcwd(), "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary.md"}
    environment = os.environ | runner | dict.fromkeys(step["env"], "") | inputs
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment)
    reports = Path(Path("output").read_text().strip().partition("=")[2])
    return done.returncode, Path("summary.md").read_text("utf-8"), {file.name for file in reports.iterdir()}


def test_the_step_fails_with_the_check_and_writes_the_summary():
    with fake(seven) as (url, _):
        status, summary, reports = run_step(TARGET=url, OPTIONS="--model=a b; touch injected\n--rule=text.empty\n")
    assert status == 1 and not Path("injected").exists()
    assert "| `text.empty` | must | **broken** |" in summary
    assert reports == {"report.json", "report.md", "report.html", "junit.xml"}


@pytest.mark.parametrize(("new", "expected"), [("demo-chatml", 0), ("demo-tagged", 1)])
def test_the_step_runs_a_diff(new, expected):
    shutil.copytree(DEMOS[new], "new; touch injected")
    status, summary, reports = run_step(OLD=str(DEMOS["demo-chatml"]), NEW="new; touch injected")
    assert (status, reports) == (expected, {"report.json", "report.md", "report.html"})
    assert summary.startswith("## tokenproof diff") and not Path("injected").exists()


@pytest.mark.parametrize("inputs", [{}, {"OLD": "a"}, {"OLD": "a", "NEW": "b", "TARGET": "http://c.invalid"}])
def test_the_step_refuses_inputs_that_do_not_go_together(inputs, capfd):
    assert run_step(**inputs) == (2, "", set())
    assert "::error::Give " in capfd.readouterr().out
