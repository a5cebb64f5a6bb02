"""The product as users get it: from a wheel and from a git URL, outside the checkout."""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from support.suite import ROOT


def run(*words, stdin=""):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "PYTHONPATH"))}
    return subprocess.run(
        list(map(str, words)), input=stdin, capture_output=True, text=True, env=environment, timeout=400
    )


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "uv", "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    venv.create(folder)
    source = wheel if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", folder / "bin/python", source]
    subprocess.run(install, check=True)
    return folder / "bin"


def test_the_wheel_has_two_top_level_names_and_no_pytest_entry(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        entries = archive.read(next(name for name in names if name.endswith("entry_points.txt")))
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {
        "tokenproof",
        "tokenproof_reference",
    }
    assert b"pytest11" not in entries


def test_every_command_works(programs):
    tokenproof = programs / "tokenproof"
    assert run(tokenproof, "count", "--model=demo-chatml", stdin="a a").stdout == "2\n"
    with subprocess.Popen(
        [tokenproof, "serve", "--port=0", "--api-key=key", "--model=demo-tagged"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = [server.stdout.readline() for _ in range(2)][1].split()[-1]
            target = [f"--target={url}", "--api-key=key", "--model=demo-tagged"]
            assert run(tokenproof, "snapshot", *target, "--out=baseline.json").returncode == 0
            assert run(tokenproof, "diff", "baseline.json", url, "--api-key=key").returncode == 0
            done = run(
                tokenproof,
                "check",
                *target,
                "--exact",
                "--baseline=baseline.json",
                "--report=r.html",
                "--examples=3",
                "-m",
                "not large",
            )
        finally:
            server.terminate()
    assert done.returncode == 0, done.stdout + done.stderr
    assert "NOTHING BROKEN" in Path("r.html").read_text("utf-8")


def test_deepseeks_layout_comes_with_it(programs):
    assert run(programs / "python", "-c", "import deepseek_recipe").stderr == ""


def test_another_projects_pytest_is_untouched(programs):
    Path("conftest.py").write_text("def pytest_addoption(parser):\n    parser.addoption('--target')\n")
    Path("test_theirs.py").write_text("def test_it(request):\n    assert request.config.option.target == 'x'\n")
    done = run(programs / "pytest", "--target=x")
    assert (done.returncode, "1 passed" in done.stdout, "tokenproof " in done.stdout) == (0, True, False)
