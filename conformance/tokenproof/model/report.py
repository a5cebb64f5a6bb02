"""What a run of the suite returns. Every report is drawn from it, and schemas/report.json describes it."""

from typing import Literal

from msgspec import Struct

from .failure import Outcome

REPORT_VERSION = 1

Severity = Literal["broken", "warning", "known failure"]
RuleStatus = Literal["passed", "broken", "warning", "known failure", "partly checked", "not checked", "not applicable"]
Colour = Literal["green", "yellow", "red"]


class Evidence(Struct, frozen=True):
    name: str
    request: str
    answer: str
    curl: str
    """A shell command that needs no file, so it is long where the body is."""


class Finding(Struct, frozen=True):
    rule: str
    """Empty if the finding is about the run, not about a rule."""
    summary: str
    expected: str = ""
    actual: str = ""
    evidence: list[Evidence] = []
    detail: str = ""
    cause: str = ""
    level: str = ""
    also_breaks: str = ""
    model: str = ""
    endpoint: str = ""
    only: str = ""
    blocks: bool = False
    fatal: bool = False


class Problem(Struct):
    """One cause: its finding, and where it showed."""

    finding: Finding
    status: Severity
    source: str = ""
    says: str = ""
    excuse: str = ""
    checks: list[str] = []
    """The checks that met it. The first is the one that the finding shows."""
    models: list[str] = []
    rules: list[str] = []
    """Every rule that it breaks, the finding's own first."""
    waiting: int = 0
    """How many checks cannot be judged until it is fixed."""


class Result(Struct):
    check: str
    case: str
    rule: str
    endpoint: str
    model: str
    status: Outcome
    reason: str = ""


class RuleReport(Struct, frozen=True):
    id: str
    level: str
    statement: str
    status: RuleStatus
    reason: str
    by_model: dict[str, RuleStatus]


class Verified(Struct):
    """How far one model's counts were shown to be right."""

    model: str
    tokenizer: str = ""
    template: str = ""
    """By what each was verified, such as "recorded counts" or "its files". Empty if it was not, or was found wrong."""
    counts_like: str = ""
    """A sentence that names the tokenizer which the target really uses for it, where that is known."""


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
    rules: list[RuleReport]
    problems: list[Problem]
    """In the order in which to fix them."""
    results: list[Result]
    notes: list[str] = []
    verified: list[Verified] = []
    colour: Colour = "yellow"
    """Green only if nothing is broken, the run was whole, and some model's counts were verified."""
    started: str = ""
    """In ISO 8601, UTC."""
    seconds: float = 0
