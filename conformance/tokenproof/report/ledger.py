"""Gathers the results of a run, and weighs each finding."""

from pathlib import Path

from ..known_failures import Entry, entries_for, read_entries, write_entries
from ..plan import Check, Plan
from ..spec.api import rules
from ..text import counted, printable
from .model import Finding, Problem, Result, Severity


class Ledger:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.checks = {check.id: check for check in plan.checks}
        self.results: dict[str, Result] = {}
        self.problems: dict[tuple[str, ...], Problem] = {}
        self.weighed: list[tuple[Check, Finding, Severity]] = []
        self.notes: dict[str, None] = {}
        settings = plan.settings
        listed = settings.write_known_failures or settings.known_failures
        is_new = settings.write_known_failures and not Path(listed).exists()
        self._entries = read_entries(Path(listed)) if listed and not is_new else []
        self._at_home: set[tuple[str, ...]] = set()
        self._used: set[Entry] = set()

    def add(self, result: Result) -> list[tuple[Finding, Problem]]:
        """Gives the findings under the check's own rule, each with the problem that it belongs to."""
        check, own = self.checks[result.check], []
        self.results[check.id] = result
        self.notes |= dict.fromkeys(result.notes)
        for finding in result.findings:
            if not (finding.blocks or finding.rule == check.case.rule or self.plan.selects(finding.rule)):
                continue
            severity, excuse = self._weigh(check, finding)
            self.weighed.append((check, finding, severity))
            key = (severity, finding.cause) if finding.cause else (severity, check.case.id, finding.summary)
            at_home = finding.rule == check.case.rule
            problem = self.problems.setdefault(key, Problem(finding, severity, check.case.source, excuse=excuse))
            if at_home and key not in self._at_home:  # a case of the finding's own rule explains it best
                self._at_home.add(key)
                problem.source, problem.says = check.case.source, check.case.says
                problem.checks.insert(0, check.id)
            elif check.id not in (*problem.checks[:1], *problem.checks[-1:]):
                problem.checks.append(check.id)
            if (model := finding.model or check.model) and model not in problem.models:
                problem.models.append(model)
            own += [(finding, problem)] * at_home
        return own

    def add_own_problem(self, summary: str, source: str = "") -> None:
        """A failure of the run, not of a rule."""
        self.problems["run", summary, source] = Problem(Finding("", printable(summary), fatal=True), "broken", source)

    def _weigh(self, check: Check, finding: Finding) -> tuple[Severity, str]:
        if finding.fatal:
            return "broken", ""
        if entries := [entry for entry in self._entries if entry.covers(check, finding)]:
            self._used.update(entries)
            return "known failure", printable(entries[0].reason)
        is_must = (finding.level or rules()[finding.rule].level) == "must"
        return "broken" if is_must or self.plan.settings.level == "should" else "warning", ""

    def stale_entries(self) -> dict[Entry, str]:
        """The known failures that match nothing or now pass."""
        stale = {}
        for entry in (entry for entry in self._entries if entry not in self._used):
            covered = [check for check in self.plan.checks if entry.covers(check)]
            if not covered:
                stale[entry] = "matches nothing"
            elif self._all_pass(covered, by_rule=not entry.case):
                stale[entry] = "now passes"
        return stale

    def _all_pass(self, checks: list[Check], by_rule: bool) -> bool:
        """A check that did not run proves nothing, unless it never can: a template may refuse its conversation."""
        if by_rule and any(rules()[c.case.rule].everywhere for c in checks) and len(self.results) < len(self.checks):
            return False  # the failure may lie in another rule's case, which was not selected
        results = [self.results.get(check.id) for check in checks]
        return any(r and r.status != "not checked" for r in results) and all(
            r and (r.status != "not checked" or r.reason.startswith("refused")) for r in results
        )

    def write_known_failures(self) -> str:
        """Brings the file up to date, and says what changed."""
        path, stale = Path(self.plan.settings.write_known_failures), self.stale_entries()
        failures = [(c, finding) for c, finding, severity in self.weighed if severity == "broken" and not finding.fatal]
        added = entries_for(failures, self.plan.checks)
        write_entries(path, [index for index, entry in enumerate(self._entries) if entry in stale], added)
        return f"wrote {printable(str(path))}: {counted(len(added), 'known failure')} added, {len(stale)} removed"
