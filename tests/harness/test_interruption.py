"""Ctrl-C ends any run, with an honest report of the part that ran."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support.fakes import fake, seven


def hang(handler):
    threading.Event().wait(60)


def limit_the_rate(handler):
    handler.reply(429, {}, retry_after=100)


@pytest.mark.parametrize("obstruct", [hang, limit_the_rate])
def test_ctrl_c_does_not_wait_for_the_target(obstruct):
    """Either obstruction lasts longer than the test waits."""
    obstructed = threading.Event()

    def answer(handler):
        if len(seen) < 1500:
            return seven(handler)
        obstructed.set()
        return obstruct(handler)

    Path("known.yaml").write_text(known := "known_failures: [{case: gone/away, reason: later}]")
    with fake(answer) as (url, seen):
        options = [f"--target={url}", "--model=a", "--report=report.json", "--write-known-failures=known.yaml"]
        with subprocess.Popen(
            [sys.executable, "-m", "tokenproof", "check", *options],
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:
            assert obstructed.wait(60)
            process.send_signal(signal.SIGINT)
            output = process.communicate(timeout=20)[0]
    report = json.loads(Path("report.json").read_bytes())
    assert process.returncode == report["exit_status"] == 2
    assert output.splitlines()[-1] == report["verdict"] and report["verdict"].startswith("INTERRUPTED")
    assert "the run stopped early" in {rule["reason"] for rule in report["rules"]}
    assert Path("known.yaml").read_text() == known
