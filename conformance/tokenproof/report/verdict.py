"""A ledger to a report: each rule's status, and the verdict."""

from collections import Counter, defaultdict

from ..version import __version__
from ..plan import Check
from ..spec.api import BASELINE_RULE, matches, rules
from ..text import counted, some
from .ledger import Ledger
from .model import Report, RuleReport, RuleStatus, Severity

REPORT_VERSION = 1
SEVERITIES: tuple[Severity, ...] = ("broken", "known failure", "warning")
NOT_SELECTED = "not selected"
NOTHING_CHECKED = 5  # pytest's status when no test ran


def conclude(ledger: Ledger, target: str, stopped_early: bool = False) -> Report:
    plan, settings = ledger.plan, ledger.plan.settings
    rule_reports = _rule_reports(ledger, "the run stopped early" if stopped_early else NOT_SELECTED)
    if settings.write_known_failures:
        ledger.notes[ledger.write_known_failures()] = None
    else:
        for entry, why in ledger.stale_entries().items():
            ledger.add_own_problem(f"the known failure {entry.name} {why}: remove it", entry.source)
    for rule in rule_reports:
        if matches(rule.id, settings.require) and rule.status in ("not checked", "partly checked"):
            ledger.add_own_problem(f"{rule.id} is required, but {rule.status}: {rule.reason}")
    order = {rule: position for position, rule in enumerate(rules())}
    positions = {check: position for position, check in enumerate(ledger.checks)}
    problems = sorted(
        ledger.problems.values(),
        key=lambda p: (
            SEVERITIES.index(p.status),
            not p.finding.blocks,
            order.get(p.finding.rule, len(order)),
            min(map(positions.__getitem__, p.checks), default=0),
        ),
    )
    tally = Counter(rule.status for rule in rule_reports if plan.in_profile(rule.id))
    failed = any(problem.status == "broken" for problem in problems)
    none_passed = all(result.status != "passed" for result in ledger.results.values())
    nothing = tally.keys() <= ({"not checked", "not applicable"} if none_passed else {"not checked"})
    if failed:
        word = "FAILED"
    elif nothing or stopped_early:
        word = "NOTHING WAS CHECKED" if nothing else "STOPPED EARLY"
    else:
        word = "NO NEW FAILURE" if tally["known failure"] else "NOTHING BROKEN"
    statuses: tuple[RuleStatus, ...] = (*SEVERITIES, "passed", "partly checked", "not checked", "not applicable")
    counts = ", ".join(f"{tally[status]} {status}" for status in statuses if tally[status])
    return Report(
        version=REPORT_VERSION,
        suite_version=__version__,
        seed=settings.seed,
        target=target,
        profile=settings.profile,
        level=settings.level,
        models=plan.models,
        verdict=f"{word}. Of {counted(tally.total(), 'rule')}: {counts}.",
        exit_status=1 if failed else NOTHING_CHECKED if nothing else 0,
        notes=list(ledger.notes),
        rules=rule_reports,
        problems=problems,
        results=[ledger.results[check] for check in ledger.checks if check in ledger.results],
    )


def _rule_reports(ledger: Ledger, why_not_run: str) -> list[RuleReport]:
    plan = ledger.plan
    checks: dict[str, list[Check]] = defaultdict(list)
    for check in plan.checks:
        checks[check.case.rule].append(check)
    found: dict[str, list[tuple[str, Severity, str]]] = defaultdict(list)
    for check, finding, severity in sorted(ledger.weighed, key=lambda weighed: weighed[0].id):  # xdist has no order
        for name in {finding.rule, finding.also_breaks}:
            found[name].append((finding.model or check.model, severity, finding.summary))

    def status(own: list[Check], findings: list[tuple[str, Severity, str]]) -> tuple[RuleStatus, str]:
        for severity in SEVERITIES:
            if summaries := list(dict.fromkeys(summary for _, weight, summary in findings if weight == severity)):
                return severity, some(summaries, 1)
        results = [ledger.results.get(check.id) for check in own]
        gaps = Counter(r.reason if r else why_not_run for r in results if not r or r.status == "not checked")
        void = [result for result in results if result and result.status == "not applicable"]
        if gaps:
            return "not checked" if gaps.total() == len(own) else "partly checked", some(
                [why for why, _ in gaps.most_common()], 1
            )
        if len(void) == len(own):
            return "not applicable", void[0].reason
        # A template that drops tools passes a check such as "no tools add nothing"; that is no reason for green.
        if 2 * len(void) > len(own):
            return "not applicable", f"in {len(void)} of {len(own)} checks: {void[0].reason}"
        return "passed", f"not applicable in {len(void)} of {len(own)} checks: {void[0].reason}" if void else ""

    reports = []
    for name, rule in rules().items():
        if name == BASELINE_RULE and not plan.settings.baseline:
            continue
        own, by_model = checks[name], {}
        overall: tuple[RuleStatus, str] = (
            "not checked",
            rule.unchecked or f"not in the profile {plan.settings.profile}",
        )
        if own:
            overall = status(own, found[name])
            for model in dict.fromkeys(check.model for check in own):
                on_model = [finding for finding in found[name] if finding[0] == model]
                by_model[model] = status([check for check in own if check.model == model], on_model)[0]
        reports.append(RuleReport(name, rule.level, rule.says, *overall, by_model))
    return reports
