"""Runs the selected cases, and turns the report into pytest's outcomes, summary and exit status."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import pytest

from ..cli.progress import Display
from ..errors import SetupError
from ..model.report import Problem, Report, Result
from ..report.terminal import Line, closing_lines, finding_lines, problem_lines, rule_lines, short_command, title
from ..runs.check import Interrupted, Suite
from ..text import printable, some
from ..version import __version__
from .collection import CaseItem

_HEADLINES = "tokenproof/headlines"


@contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(str(error)) from None


class Output:
    def __init__(self, config: pytest.Config, suite: Suite) -> None:
        self._config, self._suite = config, suite
        self._report: Report | None = None
        self._fixed: list[str] = []
        # Findings are shown once each, in place of pytest's section for each failed item.
        config.option.tbstyle = "no"

    def pytest_report_header(self) -> list[str]:
        plan, settings = self._suite.plan, self._suite.plan.settings
        return [
            f"tokenproof {__version__}: {settings.target or 'the bundled reference'}",
            printable(f"profile {settings.profile}, level {settings.level}, seed {settings.seed}"),
            f"models: {printable(some(plan.models))}",
        ]

    def pytest_sessionstart(self) -> None:
        if terminal := self._terminal():
            terminal.showfspath = False
            if self._config.option.reportchars == "fE":
                terminal.reportchars = "E"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        option = self._config.option
        if option.collectonly or option.setuponly or session.testsfailed:
            return None
        items = [item for item in session.items if isinstance(item, CaseItem)]
        checks = [check for item in items for check in item.checks]
        with as_usage_error(), Display() as display:
            try:
                self._report = self._suite.run(checks, display, option.maxfail or 0)
            except Interrupted as interrupted:
                self._report = interrupted.report
        self._log_outcomes(items, self._report)
        return True

    def _log_outcomes(self, items: list[CaseItem], report: Report) -> None:
        """A finding is one failure, on the case that shows it. pytest has only "skipped" for all else but a pass."""
        results: dict[str, list[Result]] = defaultdict(list)
        for result in report.results:
            results[result.case].append(result)
        case_of = {result.check: result.case for result in report.results}
        led: dict[str, list[Problem]] = defaultdict(list)
        met: dict[str, Problem] = {}
        for problem in report.problems:
            if problem.status == "broken":
                led[case_of.get(problem.checks[0], "") if problem.checks else ""].append(problem)
            met = dict.fromkeys((case_of.get(check, "") for check in problem.checks), problem) | met
        for item in items:
            if problems := led.get(item.case.id):
                self._log(item.nodeid, item.location, "failed", "\n".join(map(_as_text, problems)))
            elif own := results.get(item.case.id):
                self._log_unless_failed(item, own, met.get(item.case.id))
        for number, problem in enumerate(led[""], 1):
            self._log(f"run::problem[{number}]", ("run", None, f"problem[{number}]"), "failed", _as_text(problem))
        self._note_what_is_fixed(report, results, led, met)

    def _log_unless_failed(self, item: CaseItem, results: list[Result], problem: Problem | None) -> None:
        other = next((result for result in results if result.status != "passed"), None)
        if other is None:
            self._log(item.nodeid, item.location, "passed", None)
            return
        kind, reason = str(other.status), other.reason
        if problem and any(result.status == "failed" for result in results):
            kind = "same cause" if problem.status == "broken" else problem.status
            reason = problem.excuse or problem.finding.summary
        where = item.location[0], (item.location[1] or 0) + 1, f"{kind}: {reason}"
        self._log(item.nodeid, item.location, "skipped", where, kind)

    def _log(
        self, node_id: str, location: Any, outcome: Literal["passed", "failed", "skipped"], text: Any, kind: str = ""
    ) -> None:
        hook = self._config.hook
        if self._config.option.verbose > 0:
            hook.pytest_runtest_logstart(nodeid=node_id, location=location)
        hook.pytest_runtest_logreport(report=pytest.TestReport(node_id, location, {}, outcome, text, "call", kind=kind))
        if self._config.option.xmlpath:  # its writer closes an item at the teardown
            hook.pytest_runtest_logreport(report=pytest.TestReport(node_id, location, {}, "passed", None, "teardown"))

    def _note_what_is_fixed(
        self, report: Report, results: dict[str, list[Result]], led: dict[str, list[Problem]], met: dict[str, Problem]
    ) -> None:
        if not (cache := getattr(self._config, "cache", None)):
            return
        earlier: dict[str, list[str]] = cache.get(_HEADLINES, {})
        passing = {
            case for case, own in results.items() if all(result.status == "passed" for result in own)
        } - met.keys()
        if self._config.option.lf:
            self._fixed = [headline for case in earlier.keys() & passing for headline in earlier[case]]
        standing = {case: headlines for case, headlines in earlier.items() if case not in passing}
        standing |= {case: [problem.finding.summary for problem in own] for case, own in led.items() if case and own}
        if standing != earlier:
            cache.set(_HEADLINES, standing)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        if report.when != "call":
            return None
        kind = getattr(report, "kind", "")
        word = (kind or report.outcome).upper() if self._config.option.verbose > 0 else ""
        return "xfailed" if kind == "known failure" else report.outcome, "", word

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """The verdict is the last line, after pytest's own."""
        if self._report:
            session.exitstatus = self._report.exit_status
        yield
        if self._report:
            self._write(closing_lines(self._report))

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self) -> None:
        if self._report:
            verbose = self._config.option.verbose > 0
            self._write(problem_lines(self._report, verbose), "what to fix")
            self._write(((printable(headline), "green") for headline in sorted(self._fixed)), "now fixed")
            self._write(rule_lines(self._report, verbose), "rules")

    def _write(self, lines: Iterable[Line], heading: str = "") -> None:
        if (terminal := self._terminal()) and (listed := list(lines)):
            if heading:
                terminal.section(heading)
            for text, colour in listed:
                terminal.write_line(text, **({colour: True} if colour else {}))

    def _terminal(self) -> pytest.TerminalReporter | None:
        return self._config.pluginmanager.get_plugin("terminalreporter")


def _as_text(problem: Problem) -> str:
    return "\n  ".join([title(problem), *finding_lines(problem, short_command)])
