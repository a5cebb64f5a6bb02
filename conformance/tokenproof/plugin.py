"""The pytest plugin: options and collection. It has no entry point, so other projects' runs are untouched."""

import gc
from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from . import options
from .checks.runner import perform, perform_ahead
from .checks.session import Session
from .errors import SetupError
from .files import shown
from .plan import Check, Plan, make_plan
from .model.report import Result
from .report.pytest_output import Output
from .report.writers import clear_reports
from .settings import load_settings
from .text import printable, suggestion

MARKERS = {
    "large": "sends a megabyte or more",
    "paid": "makes real requests, with --paid",
    "images": "sends images",
    "provider": "holds for this provider's API, not for every Anthropic-compatible one",
    "generated": "a Hypothesis property",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser.getgroup("tokenproof").addoption)


@pytest.hookimpl(trylast=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> None:
    """pytest would print an unknown option with its value, which may be the key."""
    for word in parser.parse_known_and_unknown_args(args)[1]:
        flag, known = word.partition("=")[0], [flag for flag, _ in options.OPTIONS.values()]
        raise pytest.UsageError(f"unknown option {printable(flag)}{suggestion(flag, known)}")


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_configure(config: pytest.Config) -> None:
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    if config.option.help or config.option.markers:
        return
    worker = getattr(config, "workerinput", None)
    with _as_usage_error():
        settings = load_settings(options.given(config.option))
        if not (worker or config.option.collectonly):
            clear_reports(settings)
        plan = make_plan(replace(settings, workers=worker["workercount"]) if worker else settings)
    suite = Suite(plan)
    if not worker:
        config.pluginmanager.register(Output(config, plan))
        for path in (Path(word.partition("::")[0]) for word in config.args):
            if path.exists() and suite.pytest_ignore_collect(path):
                raise pytest.UsageError(
                    f"{shown(path)} holds no case of this run: give each of your folders as --cases=DIR"
                )
    config.args += [str(Path(folder).resolve()) for folder in settings.cases]
    config.pluginmanager.register(suite)


class CaseFile(pytest.File):
    checks: list[Check]

    def collect(self) -> Iterator["CheckItem"]:
        for check in self.checks:
            name = check.id.partition("/")[2]
            # Given as text, the id is parsed as --lf parses the ids that it has stored.
            item = CheckItem.from_parent(self, name=name, nodeid=f"{self.nodeid}::{name}")
            item.check = check
            item.extra_keyword_matches.add(check.case.rule)
            for marker in check.case.tags:
                item.add_marker(marker)
            yield item


class CheckItem(pytest.Item):
    check: Check
    result: Result | None = None

    def runtest(self) -> None:
        """Only gets the result. Output, which sees all results, sets the outcome."""
        self.result = self.config.stash[_SUITE].result_of(self.check)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, int(self.check.case.source.rpartition(":")[2]) - 1, self.check.id


class Suite:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._by_file: dict[Path, list[Check]] = defaultdict(list)
        for check in plan.checks:
            self._by_file[check.case.path].append(check)
        self._folders = {folder for path in self._by_file for folder in path.parents}
        self._session: Session | None = None
        self._ahead: dict[str, Future[Result]] = {}

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[_SUITE] = self

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if session.config.pluginmanager.has_plugin("dsession"):  # say once, not in each worker, that it cannot start
            with _as_usage_error():
                Session(self._plan).close()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = collection_path.resolve()
        return None if path in self._by_file or path in self._folders else True

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseFile | None:
        if file_path.resolve() not in self._by_file:
            return None
        file = CaseFile.from_parent(parent, path=file_path)
        file.checks = self._by_file[file_path.resolve()]
        return file

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        if stranger := next((item for item in items if not isinstance(item, CheckItem)), None):
            raise pytest.UsageError(f"{stranger.path} is no case file; run other tests apart from the suite")
        ours = [item for item in items if isinstance(item, CheckItem)]
        config.hook.pytest_deselected(items=[item for item in ours if not self._plan.selects(item.check.case.rule)])
        items[:] = sorted(
            (i for i in ours if self._plan.selects(i.check.case.rule)),
            key=lambda i: (i.check.phase, bool(i.check.case.property)),
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        config = session.config
        checks = [item.check for item in getattr(session, "items", ()) if isinstance(item, CheckItem)]
        if not checks or config.option.collectonly or config.option.setuponly:
            return (yield)
        with _as_usage_error():
            self._session = Session(self._plan)
        gc.freeze()  # thousands of items stay for good, and Hypothesis collects garbage once a thread
        with self._session:
            if not hasattr(config, "workerinput"):  # a worker does not know which checks will be its own
                self._ahead = perform_ahead(self._session, checks)
            return (yield)

    def result_of(self, check: Check) -> Result:
        assert self._session
        return self._ahead[check.id].result() if self._ahead else perform(self._session, check)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: CheckItem) -> Generator[None, Any, Any]:
        report = yield
        if report.when == "call" and item.result:
            report.tokenproof = msgspec.json.encode(item.result)  # bytes cross from an xdist worker
        return report


_SUITE = pytest.StashKey[Suite]()
