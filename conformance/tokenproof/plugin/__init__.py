"""The pytest plugin. It has no entry point, so other projects' runs are untouched."""

from collections.abc import Generator
from pathlib import Path

import pytest

from ..cli import options
from ..files import shown
from ..runs.check import Suite, rare_garbage_collection
from ..settings import load_settings
from ..text import printable, suggestion
from .collection import Collection
from .output import Output, as_usage_error

MARKERS = {
    "large": "sends a megabyte or more",
    "paid": "makes real requests, with --paid",
    "images": "sends images",
    "provider": "holds for this provider's API, not for every server that counts",
    "variations": "repeats a plainer case in many forms",
    "generated": "a Hypothesis property",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tokenproof")
    options.declare(group.addoption)
    # One process keeps a target busy, and only one that sees all failures can join them by their cause.
    group._addoption("-n", "--numprocesses", metavar="N", help="has no effect; see `concurrency` in the config")


@pytest.hookimpl(trylast=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> None:
    """pytest would print an unknown option with its value, which may be the key."""
    for word in parser.parse_known_and_unknown_args(args)[1]:
        flag, known = word.partition("=")[0], [flag for flag, _ in options.OPTIONS.values()]
        raise pytest.UsageError(f"unknown option {printable(flag)}{suggestion(flag, known)}")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main() -> Generator[None, object, object]:
    with rare_garbage_collection():
        return (yield)


def pytest_configure(config: pytest.Config) -> None:
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    if config.option.help or config.option.markers:
        return
    with as_usage_error():
        settings = load_settings(options.given(config.option))
        suite = Suite(settings, clears_reports=not config.option.collectonly)
    collection = Collection(suite)
    for path in (Path(word.partition("::")[0]) for word in config.args):
        if path.exists() and collection.pytest_ignore_collect(path):
            raise pytest.UsageError(
                f"{shown(path)} holds no case of this run: give each of your folders as --cases=DIR"
            )
    config.args += [str(Path(folder).resolve()) for folder in settings.cases]
    config.pluginmanager.register(collection)
    config.pluginmanager.register(Output(config, suite))
