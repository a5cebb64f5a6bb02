"""Runs the suite: in this process for its report, or as a user does for its output."""

import os
import subprocess
import sys
from pathlib import Path

from tokenproof.report.terminal import problem_lines
from tokenproof.runs.check import Suite, rare_garbage_collection
from tokenproof.settings import load_settings

ROOT = Path(__file__).parents[2]


def run_suite(select=lambda check: True, **options):
    """tokenproof.check(), with a choice among the checks such as pytest's -k and -m make."""
    with rare_garbage_collection():
        suite = Suite(load_settings(options))
        return suite.run(list(filter(select, suite.selected_checks())))


def is_small(check):
    return "large" not in check.case.tags


def rule(report, name):
    return next(entry for entry in report.rules if entry.id == name)


def findings(report):
    return "\n".join(text for text, _ in problem_lines(report, verbose=True))


def command(*words, cwd=None, env=None, stdin=b"", module="tokenproof"):
    """The finished process, with `.text` holding all that it printed."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "TOKENPROOF_API"))
    }
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, words)],
        cwd=cwd,
        env=environment | (env or {}),
        input=stdin,
        capture_output=True,
        timeout=240,
    )
    done.text = (done.stdout + done.stderr).decode(errors="replace")
    return done
