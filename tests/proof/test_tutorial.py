"""Follows docs/tutorial.md in one shell: its commands, its edits, and the output that it shows."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.suite import ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
STATUS = "the-exit-status-is"


class Reader:
    """Someone who follows the page, in a shell that stays open."""

    def __init__(self, clone):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.shell = subprocess.Popen(
            ["bash"],
            cwd=clone,
            env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def run(self, command):
        """Gives what it printed. Its exit status must be the one in its comment, or else 0."""
        print(command.replace("8000", str(self.port)), f"echo {STATUS} $?", sep="\n", file=self.shell.stdin, flush=True)
        output = ""
        for line in self.shell.stdout:
            if STATUS in line:
                break
            output += line.replace(f"127.0.0.1:{self.port}", "127.0.0.1:8000")
        stated = re.search(r"# exits (\d)", command)
        assert line.split()[-1] == (stated[1] if stated else "0"), f"{command}\n{output}"
        if command.endswith("&"):
            self._wait_for_the_server()
        return output

    def _wait_for_the_server(self):
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        pytest.fail("the example server did not start")

    def leave(self):
        os.killpg(self.shell.pid, signal.SIGKILL)
        self.shell.communicate()


@pytest.fixture
def reader(tmp_path):
    clone = tmp_path / "clone"
    clone.mkdir()
    for folder in ("examples", "reference"):
        (clone / folder).symlink_to(ROOT / folder)
    reader = Reader(clone)
    yield reader
    reader.leave()


def blocks(page):
    return BLOCK.findall((ROOT / page).read_text("utf-8"))


def apply_edit(path, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] == sign) for sign in "-+")
    source = path.read_text("utf-8")
    assert source.count(old) == 1, old
    path.write_text(source.replace(old, new), "utf-8")


def steady_lines(text):
    """Without the numbers that move whenever a case is added."""
    return re.sub(r"\d+(?= (other )?checks)|(?<=\.yaml:)\d+", "N", text).splitlines()


def headlines(text):
    return [line for line in steady_lines(text) if re.match(r"\d+\. ", line)]


def assert_shown(shown, output):
    assert [line for line in steady_lines(shown) if line not in steady_lines(output)] == [], output


def test_the_tutorial_goes_from_a_first_draft_to_green(reader, tmp_path):
    project, outputs = tmp_path / "my-server", []
    for language, text in blocks("docs/tutorial.md"):
        if language == "sh":
            for command in text.replace("\\\n", "").splitlines():
                output = reader.run(command)
                if command.startswith("tokenproof check"):
                    outputs.append(output)
        elif language == "diff":
            apply_edit(project / "server.py", text)
        elif language == "text":
            assert_shown(text, outputs[-1])

    draft, with_files, _, green = outputs
    all_findings = next(text for language, text in blocks("docs/tutorial.md") if language == "text")
    assert headlines(draft) == headlines(all_findings)
    assert "BROKEN roles.developer" not in with_files and "BROKEN errors.auth" not in with_files
    assert "BROKEN" not in green
    assert re.findall(r"rule: (\S+)", (project / "known-failures.yaml").read_text("utf-8")) == ["models.listed"]
    assert (project / "report.html").is_file()

    finding_in_the_readme = next(text for language, text in blocks("README.md") if language == "text")
    assert_shown(finding_in_the_readme, draft)
