"""A run of the suite."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..checks import exact
from ..checks.causes import find_causes
from ..checks.flakiness import passing_errors
from ..checks.runner import perform
from ..checks.session import Session
from ..client.preflight import listed_models
from ..client.sender import GaveUp
from ..model.failure import Failure
from ..model.model_id import ModelId
from ..model.progress import Progress
from ..model.report import Report
from ..report.excuses import apply_excuses, read_known_failures
from ..report.files import clear_reports
from ..report.problems import severity
from ..report.verdict import Ending, Run, conclude
from ..report.writers import write_report
from ..routes import NotOnRoute
from ..settings import Settings, load_settings
from ..spec.api import provider_models
from ..spec.expansion import sample
from ..spec.plan import Check, make_plan
from ..text import counted
lazy from ..regression.baseline import read_baseline
lazy from .bundled_reference import bundled_reference


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. The report holds what was checked until then, and its files are written."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def check(*, progress: Progress | None = None, **options: Any) -> Report:
    """Checks a server and gives the report. The keywords are the config's keys, `config` and `write_known_failures`.

    Raises SetupError if the run cannot start.
    """
    with rare_garbage_collection():
        suite = Suite(load_settings(options))
        return suite.run(suite.selected_checks(), progress)


class Suite:
    """A run in two steps, for a caller that picks among the checks."""

    def __init__(self, settings: Settings, clears_reports: bool = True) -> None:
        if clears_reports:
            clear_reports(settings.reports, _inputs(settings))
        self._known = read_known_failures(settings)
        self._announced: set[Failure] = set()
        self.plan = make_plan(settings, _baseline_models(settings))

    def selected_checks(self) -> list[Check]:
        return [check for check in self.plan.checks if check.case.rule in self.plan.selected]

    def run(self, checks: list[Check], progress: Progress | None = None, max_findings: int = 0) -> Report:
        """With `max_findings`, it stops once it has so many that fail the run."""
        run = Run(Session(self.plan, self.plan.settings, progress or Progress()))
        with ExitStack() as stack:
            try:
                if checks:
                    self._perform(run, checks, stack, max_findings)
            except KeyboardInterrupt:
                run.ending = Ending.INTERRUPTED
        if run.ending is Ending.INTERRUPTED:
            run.causes = find_causes(run.session, run.checkers, may_ask=False)
        report = conclude(run, self._known)
        for path in self.plan.settings.reports:
            write_report(path, report)
        if run.ending is Ending.INTERRUPTED:
            raise Interrupted(report)
        return report

    def _perform(self, run: Run, checks: list[Check], stack: ExitStack, max_findings: int) -> None:
        session = run.session
        if not session.settings.target:
            session.settings = stack.enter_context(bundled_reference(self.plan))
        self._announce_paid_calls(checks, session.progress)
        exact.load(session)
        stack.enter_context(session).connect()
        run.has_other_models = self._has_other_models(session)
        failing_rules: set[str] = set()
        is_watched = type(session.progress) is not Progress
        for ended in perform(session, checks):
            run.checkers += ended
            session.progress.advance(len(ended))
            rules = {failure.rule for checker in ended for failure in checker.failures}
            is_news = rules if max_findings else is_watched and rules - failing_rules
            failing_rules |= rules
            if is_news and self._announce_findings(run) >= max_findings > 0:
                run.ending = Ending.STOPPED if len(run.checkers) < len(checks) else Ending.WHOLE
                break
        passing_errors(session, run.checkers)
        if failing_rules:
            session.progress.stage("Finding the causes", 0)
        run.causes = find_causes(session, run.checkers, may_ask=run.ending is Ending.WHOLE)

    def _announce_findings(self, run: Run) -> int:
        """Those so far that fail the run. Later checks may yet show that two of them are one."""
        weighed, _ = apply_excuses(self._known, find_causes(run.session, run.checkers, may_ask=False))
        broken = [cause for cause, excuse in weighed if severity(self.plan, cause, excuse) == "broken"]
        for cause in broken:
            failures = {sighting.failure for sighting in cause.sightings + cause.waiting}
            if failures.isdisjoint(self._announced):
                run.session.progress.found(cause.headline)
            self._announced |= failures
        return len(broken)

    def _announce_paid_calls(self, checks: list[Check], progress: Progress) -> None:
        settings, routes, calls = self.plan.settings, self.plan.profile.all_routes(), 0
        if not settings.paid:
            return
        for check in checks:
            if "paid" in check.case.tags and check.route:
                with suppress(NotOnRoute):
                    requests = sample(check.case, check.route, routes).requests.values()
                    calls += sum(routes[request.route].purpose == "billing" for request in requests)
        target = settings.target or "the bundled reference"
        progress.announce(f"--paid: this run makes up to {counted(calls, 'paid call')} to {target}")

    def _has_other_models(self, session: Session) -> bool:
        """Known failures may be about those, and are then not stale."""
        if not (self._known.entries and session.settings.models):
            return False
        others = {ModelId(name) for entry in self._known.entries for name in entry.models if "*" not in name}
        if set(self.plan.models) <= set(provider_models()) and self.plan.profile.is_the_providers:
            others |= set(provider_models())
        with suppress(GaveUp):
            others |= {
                ModelId(entry["id"]) for entry in listed_models(session.target) or () if entry.get("endpoints") != []
            }
        return bool(others - set(self.plan.models))


def _inputs(settings: Settings) -> list[str]:
    files = (settings.baseline, settings.config, settings.known_failures, settings.write_known_failures)
    folders = (*settings.corpus, *settings.cases, *settings.tokenizers.values())
    return [name for name in (*files, settings.ca_bundle, *folders) if name]


def _baseline_models(settings: Settings) -> list[str]:
    if not settings.baseline:
        return []
    return list(read_baseline(Path(settings.baseline)).models)


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """A run keeps nearly all that it makes, so looking for garbage would be a fifth of its work, for nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
