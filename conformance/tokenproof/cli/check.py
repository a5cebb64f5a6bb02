"""The suite under pytest, apart from whatever project the current folder belongs to."""

import os
from argparse import Namespace
from pathlib import Path

import pytest

from ..files import WORK_FOLDER
from ..schemas import CASES


def run(arguments: Namespace) -> int:
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    isolated = ["-c", str(Path(__file__).with_name("check.ini")), "--rootdir=.", "--noconftest"]
    plugins = ["--disable-plugin-autoload", "-p", "tokenproof.plugin"]
    cache = ["-o", f"cache_dir={(WORK_FOLDER / 'cache').resolve()}"]
    return pytest.main([*isolated, *plugins, *cache, *arguments.argv, str(CASES)])
