"""The GitHub Action: its use passes actionlint, and its check step runs as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from support.fakes import fake, seven
from support.peers import program
from support.suite import ROOT


def test_the_documented_workflow_passes_actionlint():
    workflow = re.search(r"```yaml\n(name: .*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)[1]
    subprocess.run(["git", "init", "-q"], check=True)
    Path(".github/workflows").mkdir(parents=True)
    # As a local action, its inputs, outputs and metadata are checked too.
    Path(".github/workflows/check.yml").write_text(re.sub(r"uses: OWNER/tokenproof@\S+", "uses: ./", workflow))
    shutil.copy(ROOT / "action.yml", ".")
    done = subprocess.run([program("TOKENPROOF_ACTIONLINT", "actionlint")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_check_step_fails_with_the_run_and_writes_the_summary(tmp_path):
    step = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))["runs"]["steps"][-1]
    (tmp_path / "tokenproof").symlink_to(Path(sys.executable).parents[1])
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary.md"}
    with fake(seven) as (url, _):
        inputs = {"TARGET": url, "CONFIG": "", "OPTIONS": "--model=a b; touch injected\n--rule=text.empty\n"}
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=os.environ | runner | inputs)
    assert done.returncode == 1 and not Path("injected").exists()
    assert "| `text.empty` | must | **broken** |" in Path("summary.md").read_text("utf-8")
    reports = Path(Path("output").read_text().strip().partition("=")[2])
    assert {file.name for file in reports.iterdir()} == {"report.json", "report.md", "report.html", "junit.xml"}
