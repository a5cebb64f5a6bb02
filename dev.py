"""Sets up .venv if need be, then runs the suite or the project's own checks. Needs only Python 3.15 or later.

python dev.py suite [pytest options]    the conformance suite
python dev.py test                      ruff, mypy, import-linter and the project's tests
python dev.py tox [tox options]         the slower environments
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "suite": [["pytest", "-c", "pyproject.toml"]],
    "test": [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports", "--no-logo"],
        ["pytest", "tests", "-q", "-n", "auto"],
    ],
    "tox": [["tox"]],
}


def set_up() -> None:
    wanted, stamp = (ROOT / "pyproject.toml").read_bytes(), VENV / "installed.toml"
    if not (stamp.exists() and stamp.read_bytes() == wanted):
        print("Installing into .venv ...", flush=True)
        venv.create(VENV, with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"], cwd=ROOT, check=True)
        stamp.write_bytes(wanted)


def main(task: str = "", *options: str) -> int:
    if task not in TASKS or sys.version_info < (3, 15):
        print(__doc__, file=sys.stderr)
        return 2
    *earlier, last = TASKS[task]
    try:
        set_up()
        for program, *words in (*earlier, [*last, *options]):
            subprocess.run([PYTHON.with_name(program), *words], cwd=ROOT, check=True)
    except subprocess.CalledProcessError as failure:
        return failure.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
