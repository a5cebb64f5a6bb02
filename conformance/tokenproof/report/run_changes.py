"""What changed between two runs of one server. Only a check that both runs judged can show a change."""

from collections import Counter
from enum import StrEnum

from msgspec import Struct

from ..exact.mismatch import RULES as EXACT_RULES
from ..model.failure import Outcome
from ..model.model_id import distinct
from ..model.report import Problem, Report, Result
from ..text import counted
from .outline import rules_of


class Kind(StrEnum):
    """In the order in which they are shown."""

    NEWLY_BROKEN = "newly broken"
    NEW_BUT_NOT_FAILING = "new, as a warning or a known failure"
    NOT_CHECKED_BEFORE = "found where the first run did not check"
    FIXED = "fixed"
    PARTLY_FIXED = "partly fixed"
    NOT_CHECKED_AGAIN = "not checked again"
    STILL_THERE = "still there"


class Change(Struct, frozen=True):
    kind: Kind
    problem: Problem
    """The first run's if it is fixed, partly fixed or not checked again; otherwise the second's."""
    extent: str = ""


class _Fate(StrEnum):
    """Of a problem of the first run, in one of its checks."""

    GONE = "gone from"
    REMAINS = "still in"
    UNKNOWN = "not checked again in"


class _Run:
    def __init__(self, report: Report) -> None:
        self.level, self.suite_version = report.level, report.suite_version
        self.results = {result.check.lower(): result for result in report.results}
        self._models = distinct(report.models)
        self._passed_cases = {(result.case, result.endpoint) for result in report.results if result.status == "passed"}
        self.passed_rules = {rule.id for rule in report.rules if rule.status == "passed"}
        self._problems: dict[str, list[Problem]] = {}
        for problem in report.problems:
            for check in _checks_of(problem):
                self._problems.setdefault(check, []).append(problem)

    def outcome(self, check: str) -> Outcome | None:
        return self.results[check].status if check in self.results else None

    def judged(self, check: str) -> bool:
        return self.outcome(check) in ("passed", "failed")

    def passes_on_another_model(self, earlier: Result) -> bool:
        """Some cases run on one model only, and not on the same one in every run."""
        is_covered = earlier.rule in self.passed_rules and earlier.model in self._models
        return is_covered and (earlier.case, earlier.endpoint) in self._passed_cases

    def problems_at(self, check: str) -> list[Problem]:
        return self._problems.get(check, [])

    def has_the_like(self, problem: Problem, check: str) -> bool:
        return any(_share_a_rule(problem, other) for other in self.problems_at(check))


def changes_between(first: Report, second: Report) -> list[Change]:
    before, after = _Run(first), _Run(second)
    changes = [_from_the_second(problem, first, before, after) for problem in second.problems]
    changes += filter(None, (_from_the_first(problem, second, before, after) for problem in first.problems))
    return sorted(changes, key=lambda change: list(Kind).index(change.kind))


def judged_by_both(first: Report, second: Report) -> int:
    before, after = _Run(first), _Run(second)
    return sum(1 for check in before.results if before.judged(check) and after.judged(check))


def judged_only_by_the_first(first: Report, second: Report) -> int:
    return judged_by_both(first, first) - judged_by_both(first, second)


def _from_the_second(problem: Problem, first: Report, before: _Run, after: _Run) -> Change:
    checks = _checks_of(problem)
    worse = [check for check in checks if _got_worse(problem, check, before, after)]
    was_there = any(before.has_the_like(problem, check) or before.outcome(check) == "failed" for check in checks)
    rule_passed = problem.finding.rule in before.passed_rules
    if was_there and not rule_passed and before.suite_version != after.suite_version:
        worse = []  # a later version sees the same mistake in more checks
    exact = [check for check in checks if check.startswith("counts/exact-")]
    if exact and problem.finding.rule in EXACT_RULES.values() and not any(map(before.judged, exact)):
        worse = []  # only the second run had the model's files, which every case is then compared with
    if worse or (rule_passed and not checks):
        kind = Kind.NEWLY_BROKEN if problem.status == "broken" else Kind.NEW_BUT_NOT_FAILING
        return Change(kind, problem, f"in {counted(len(worse), 'check')} that did not have it" if worse else "")
    return Change(Kind.STILL_THERE if was_there or _is_among(problem, first) else Kind.NOT_CHECKED_BEFORE, problem)


def _got_worse(problem: Problem, check: str, before: _Run, after: _Run) -> bool:
    if not before.judged(check):
        return False
    earlier = before.problems_at(check)
    if problem.status == "broken" and before.level == after.level:
        earlier = [other for other in earlier if other.status != "warning"]
    if not earlier:
        return True
    if any(_share_a_rule(problem, other) for other in earlier):
        return False
    now_fails = (before.outcome(check), after.outcome(check)) == ("passed", "failed")
    return now_fails or problem.finding.rule in before.passed_rules


def _from_the_first(problem: Problem, second: Report, before: _Run, after: _Run) -> Change | None:
    """None if it is all still there, as the second run's own problems say."""
    fates = Counter(_fate(problem, check, before, after) for check in _checks_of(problem))
    if not fates[_Fate.GONE]:
        if fates[_Fate.REMAINS] or _is_among(problem, second):
            return None
        return Change(Kind.NOT_CHECKED_AGAIN, problem)
    if not (fates[_Fate.REMAINS] or fates[_Fate.UNKNOWN]):
        return Change(Kind.FIXED, problem)
    extent = ", ".join(f"{fate} {counted(fates[fate], 'check')}" for fate in _Fate if fates[fate])
    return Change(Kind.PARTLY_FIXED, problem, extent)


def _fate(problem: Problem, check: str, before: _Run, after: _Run) -> _Fate | None:
    """None for a check that says nothing: it moved to another model, or the first run could not judge it either."""
    if after.has_the_like(problem, check):
        return _Fate.REMAINS
    if check not in after.results:
        has_moved = check in before.results and after.passes_on_another_model(before.results[check])
        return None if has_moved else _Fate.UNKNOWN
    outcome = after.outcome(check)
    if outcome == "passed" or (outcome == "failed" and problem.finding.rule in after.passed_rules):
        return _Fate.GONE
    if not before.judged(check):
        return None
    return _Fate.REMAINS if outcome == "failed" else _Fate.UNKNOWN


def _checks_of(problem: Problem) -> list[str]:
    """A check's id holds a model's, whose letter case does not matter."""
    return [check.lower() for check in problem.checks]


def _share_a_rule(one: Problem, other: Problem) -> bool:
    return one.finding.rule == other.finding.rule or not set(rules_of(one)).isdisjoint(rules_of(other))


def _is_among(problem: Problem, report: Report) -> bool:
    """For a problem of the run itself, which no check met."""
    return not problem.checks and any(other.finding.summary == problem.finding.summary for other in report.problems)
