"""The programs that are measured: found, started and timed as their users would have them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the tests know how to start the peers

from support import peers, real_models

__all__ = ["peers"]

KEY = "Benchmark-Key"
TOKENPROOF = Path(sys.executable).with_name("tokenproof")
MAX_SECONDS = 240

Command = Sequence[str | Path]


class Run(NamedTuple):
    seconds: float
    output: str
    cpu_seconds: float


@contextmanager
def workspace() -> Iterator[Path]:
    """A scratch folder. It holds the bytecode of every Python program started from now on, which a first run warms."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        yield Path(scratch)


def twelve_sources(scratch: Path) -> dict[str, str]:
    if not os.environ.get("TOKENPROOF_MODELS"):
        sys.exit("set TOKENPROOF_MODELS to the folder of the models' files: see tests/support/real_models.py")
    return real_models.twelve_sources(scratch)


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(command: Command, statuses: Sequence[int] = (0,)) -> Run:
    """Run in an empty folder, so that nothing stored by an earlier run helps."""
    with tempfile.TemporaryDirectory() as folder:
        start, cpu_at_start = time.perf_counter(), _cpu_of_children()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=MAX_SECONDS)
        seconds = time.perf_counter() - start
    if done.returncode not in statuses:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return Run(seconds, done.stdout, _cpu_of_children() - cpu_at_start)


@contextmanager
def reference(sources: Mapping[str, str]) -> Iterator[str]:
    """`tokenproof serve` with one worker. Gives its URL."""
    models = [f"--tokenizer={model}={source}" for model, source in sources.items()]
    command = [TOKENPROOF, "serve", "--port=0", f"--api-key={KEY}", *models]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            urls = (line.split()[-1] for line in server.stdout or () if line.startswith("Listening on"))
            yield next(urls, "") or sys.exit("the reference did not start")
        finally:
            server.kill()
