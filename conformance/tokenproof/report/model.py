"""The one result model that every report is drawn from. schemas/report.json describes it."""

from typing import Literal

from msgspec import Struct

Outcome = Literal["passed", "failed", "not checked", "not applicable"]
Severity = Literal["broken", "warning", "known failure"]
RuleStatus = Literal["passed", "broken", "warning", "known failure", "partly checked", "not checked", "not applicable"]


class Evidence(Struct, frozen=True):
    name: str
    request: str
    answer: str
    curl: str


class Finding(Struct, frozen=True):
    rule: str
    """Empty if the finding is about the run, not about a rule."""
    summary: str
    expected: str = ""
    actual: str = ""
    evidence: list[Evidence] = []
    detail: str = ""
    cause: str = ""
    """Findings with the same cause are reported once."""
    level: str = ""
    """Set where it is lower than the rule's."""
    also_breaks: str = ""
    model: str = ""
    endpoint: str = ""
    """These are set where the finding is about one model or endpoint, whichever check met it."""
    only: str = ""
    """`wording`, if the status was right."""
    blocks: bool = False
    """It keeps other checks from running, so it counts whichever rules are selected."""
    fatal: bool = False
    """The target did not answer, or the run itself is at fault: no level or known failure excuses it."""


class Result(Struct):
    check: str
    case: str
    rule: str
    endpoint: str
    model: str
    status: Outcome
    reason: str = ""
    findings: list[Finding] = []
    notes: list[str] = []


class Problem(Struct):
    finding: Finding
    status: Severity
    source: str = ""
    says: str = ""
    excuse: str = ""
    checks: list[str] = []
    models: list[str] = []


class RuleReport(Struct, frozen=True):
    id: str
    level: str
    statement: str
    status: RuleStatus
    reason: str
    by_model: dict[str, RuleStatus]


class Report(Struct, frozen=True):
    version: int
    suite_version: str
    seed: int
    target: str
    profile: str
    level: str
    models: list[str]
    verdict: str
    exit_status: int
    notes: list[str]
    rules: list[RuleReport]
    problems: list[Problem]
    results: list[Result]
