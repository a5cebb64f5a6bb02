"""A build asks for deepseek-recipe only where that has a wheel."""

import os
import platform
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest


@pytest.mark.skipif(not os.environ.get("TOKENPROOF_HUB"), reason="needs the network, for hatchling")
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="starts from Linux with glibc")
@pytest.mark.parametrize("takes_manylinux", [True, False])
def test_the_dependency_follows_the_wheels_that_python_takes(tmp_path, takes_manylinux):
    # With this module a Python refuses glibc's wheels, as Alpine's does (PEP 600).
    (tmp_path / "_manylinux.py").write_text(f"def manylinux_compatible(*_): return {takes_manylinux}")
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--wheel", "-o", tmp_path, Path(__file__).parents[2]]
    subprocess.run(build, check=True, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        metadata = wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))
    assert metadata.count(b"Requires-Dist: deepseek-recipe") == (1 if takes_manylinux else 0)
