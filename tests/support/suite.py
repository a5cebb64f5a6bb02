"""Runs the suite: in this process for its report, or as a user does for its output."""

import os
import subprocess
import sys
from pathlib import Path

from tokenproof.checks.runner import perform_ahead
from tokenproof.checks.session import Session
from tokenproof.plan import make_plan
from tokenproof.report.ledger import Ledger
from tokenproof.report.terminal import problem_lines
from tokenproof.report.verdict import conclude
from tokenproof.settings import Settings

ROOT = Path(__file__).parents[2]


def run_suite(select=lambda check: True, until=lambda ledger: False, **settings):
    plan = make_plan(Settings(**settings))
    checks = [check for check in plan.checks if plan.selects(check.case.rule) and select(check)]
    ledger = Ledger(plan)
    with Session(plan) as session:
        for result in perform_ahead(session, sorted(checks, key=lambda check: check.phase)).values():
            ledger.add(result.result())
            if until(ledger):
                break
    return conclude(ledger, plan.settings.target)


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
