"""Start a server's process, wait until it answers, and end it. Its output goes to a log in the scratch folder."""

import os
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

LOOPBACK = "127.0.0.1"
START_SECONDS = 300


class Probe(NamedTuple):
    """A request that succeeds once a server is ready: a POST if it has a body."""

    path: str
    body: dict | None = None
    key: str | None = None

    def succeeds(self, url):
        method = "POST" if self.body else "GET"
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            reply = httpx.request(method, url + self.path, json=self.body, headers=headers, timeout=2, trust_env=False)
        except httpx.TransportError:
            return False
        return reply.is_success


@contextmanager
def serving(command, probe, scratch, environment=None):
    port = free_port()
    url = f"http://{LOOPBACK}:{port}"
    with running([*command, "--host", LOOPBACK, "--port", str(port)], scratch, environment) as process:
        wait_for(process, url, probe, scratch)
        yield url


@contextmanager
def running(command, scratch, environment=None, pass_fds=()):
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | (environment or {})
    with Path(scratch, "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=scratch, env=environment, stdout=log, stderr=log, pass_fds=pass_fds)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(process, url, probe, scratch):
    deadline = time.monotonic() + START_SECONDS
    while not probe.succeeds(url):
        if process.poll() is not None or time.monotonic() > deadline:
            log = Path(scratch, "log").read_text("utf-8", "replace")
            raise RuntimeError(f"{shlex.join(map(str, process.args))} did not start:\n{log[-3000:]}")
        time.sleep(0.1)


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]
