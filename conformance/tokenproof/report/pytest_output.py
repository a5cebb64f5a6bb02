"""Turns results into pytest's outcomes, summary and exit status. Under xdist it runs in the controller alone."""

from collections.abc import Generator, Iterable
from typing import Any

import msgspec
import pytest

from ..version import __version__
from ..errors import SetupError
from ..plan import Plan
from ..text import counted, printable, some
from .ledger import Ledger
from .model import Problem, Report, Result
from .terminal import Line, finding_lines, problem_lines, rule_lines
from .verdict import SEVERITIES, conclude
from .writers import write_report

# pytest has only "skipped" for all that is neither a pass nor a failure.
_LETTERS = {"not checked": "s", "not applicable": "-", "warning": "w", "known failure": "x", "same cause": "f"}


class Output:
    def __init__(self, config: pytest.Config, plan: Plan) -> None:
        self._config, self._plan, self._ledger = config, plan, Ledger(plan)
        self._announced: set[int] = set()
        self._report: Report | None = None
        self._target = plan.settings.target or "the bundled reference"
        self._paid_calls_stated = False
        # Findings are shown once each, grouped by rule, in place of pytest's section for each failed check.
        config.option.tbstyle = "no"

    def pytest_report_header(self) -> list[str]:
        settings = self._plan.settings
        return [
            f"tokenproof {__version__}: {self._target}",
            f"profile {settings.profile}, level {settings.level}, seed {settings.seed}",
            f"models: {printable(some(self._plan.models))}",
        ]

    def pytest_sessionstart(self) -> None:
        if terminal := self._terminal():
            terminal.showfspath = False
            if self._config.option.reportchars == "fE":
                terminal.reportchars = "E"

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._state_paid_calls(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._state_paid_calls(ids)

    def _state_paid_calls(self, node_ids: Iterable[str]) -> None:
        if self._plan.settings.paid and not self._paid_calls_stated and (terminal := self._terminal()):
            names = {node_id.rpartition("::")[2] for node_id in node_ids}
            calls = self._plan.paid_calls([check for check in self._plan.checks if check.id.partition("/")[2] in names])
            terminal.write_line(
                f"--paid: this run makes up to {counted(calls, 'paid call')} to {self._target}", bold=True
            )
            terminal.flush()
            self._paid_calls_stated = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        if encoded := vars(report).pop("tokenproof", None):
            self._set_outcome(report, msgspec.json.decode(encoded, type=Result))
        elif report.failed and not hasattr(report, "about_the_run"):
            self._ledger.add_own_problem(f"{report.nodeid} did not finish: {report.longreprtext[-300:]}")
            self._announced.update(map(id, self._ledger.problems.values()))
        return (yield)

    def _set_outcome(self, report: pytest.TestReport, result: Result) -> None:
        own = sorted(self._ledger.add(result), key=lambda pair: SEVERITIES.index(pair[1].status))
        new = [(f, p) for f, p in own if p.status == "broken" and not (f.cause and id(p) in self._announced)]
        if new:
            case = self._ledger.checks[result.check].case
            self._announced.update(id(problem) for _, problem in new)
            report.outcome = "failed"
            report.longrepr = "\n".join(line for f, _ in new for line in finding_lines(f, case.source, case.says))
        elif result.status != "passed":
            kind, reason = str(result.status), result.reason
            if own:
                finding, problem = own[0]
                kind, reason = problem.status.replace("broken", "same cause"), problem.excuse or finding.summary
            report.outcome, report.kind = "skipped", kind  # type: ignore[attr-defined]
            report.longrepr = (report.location[0], (report.location[1] or 0) + 1, f"{kind}: {reason}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        kind = getattr(report, "kind", "")
        return ("xfailed" if kind == "known failure" else "skipped", _LETTERS[kind], kind.upper()) if kind else None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        status, option = session.exitstatus, self._config.option
        if status not in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR) and not option.collectonly:
            try:
                self._conclude(session, stopped_early=bool(session.shouldfail) or status == pytest.ExitCode.INTERRUPTED)
            except SetupError as error:
                print(f"\nERROR: {error}")
                session.exitstatus = pytest.ExitCode.USAGE_ERROR
        return (yield)

    def _conclude(self, session: pytest.Session, stopped_early: bool) -> None:
        report = self._report = conclude(self._ledger, self._target, stopped_early)
        for number, problem in enumerate(report.problems, 1):
            if problem.status == "broken" and id(problem) not in self._announced:
                self._announce(problem, number)
        # xdist ends a run with -x as if it had been interrupted.
        if session.exitstatus != pytest.ExitCode.INTERRUPTED or (
            report.exit_status == 1 and self._config.option.maxfail
        ):
            session.exitstatus = report.exit_status
        for path in self._plan.settings.reports:
            write_report(path, report)

    def _announce(self, problem: Problem, number: int) -> None:
        """A failure for a problem that no single check owns, so that pytest's own reports show it too."""
        name = f"{problem.finding.rule or 'run'}[{number}]"
        text = "\n".join(finding_lines(problem.finding, problem.source))
        phases: list[Any] = ["setup", "call", "teardown"]
        for when in phases:
            failed = when == "call"
            report = pytest.TestReport(
                f"run::{name}",
                ("run", None, name),
                {},
                "failed" if failed else "passed",
                text if failed else None,
                when,
                about_the_run=True,
            )
            self._config.hook.pytest_runtest_logreport(report=report)

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._report:
            self._section("findings", problem_lines(self._report, self._config.option.verbose > 0))
            self._section("rules", rule_lines(self._report))

    def _section(self, title: str, lines: Iterable[Line]) -> None:
        if (terminal := self._terminal()) and (listed := list(lines)):
            terminal.section(title)
            for text, colour in listed:
                terminal.write_line(text, **({colour: True} if colour else {}))

    def _terminal(self) -> pytest.TerminalReporter | None:
        return self._config.pluginmanager.get_plugin("terminalreporter")
