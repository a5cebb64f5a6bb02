"""Performs checks: one at a time, or all the selected ones ahead of whoever reads the results."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import groupby
from pkgutil import resolve_name

from ..errors import SetupError
from ..http.evidence import evidence, hide_secrets
from ..http.target import GaveUp
from ..plan import Check
from ..report.model import Finding, Outcome, Result
from ..text import printable
from .answers import audit
from .judge import judge
from .outcomes import Blocked, NotApplicable, NotChecked
from .session import Attempt, Session
from .void import declared_void

# By name, so that a run imports only what it uses.
PROCEDURES = {
    "listed": "checks.listing:listed",
    "listed-truly": "checks.listing:listed_truly",
    "not-fetched": "checks.fetching:not_fetched",
    "burst": "checks.free:burst",
    "no-charge": "checks.free:no_charge",
    "exact-texts": "checks.exact:texts",
    "exact-chats": "checks.exact:chats",
    "baseline": "checks.baseline:unchanged",
    "baseline-complete": "checks.baseline:complete",
}


def _procedure(check: Check) -> Callable[[Attempt], None]:
    name = "properties.search:search" if check.case.property else PROCEDURES.get(check.case.procedure)
    return resolve_name(f"tokenproof.{name}") if name else lambda attempt: judge(attempt, attempt.trial())


def perform(session: Session, check: Check) -> Result:
    attempt, case = Attempt(session, check, check.model), check.case
    status: Outcome = "not checked"
    reason = ""
    try:
        _carry_out(attempt)
        status = "passed"
    except NotApplicable as outcome:
        status, reason = "not applicable", str(outcome)
    except NotChecked as outcome:
        reason = str(outcome)
    except Exception as error:
        obstacle = _obstacle(session, error)
        attempt.findings.append(obstacle)
        reason = f"blocked: {obstacle.summary.partition('; ')[0]}"
    for exchange in session.target.passing_503s.copy().values():
        attempt.findings += audit(session.target, "passing-503", exchange)
    session.target.passing_503s.clear()
    if guarded := [endpoint for endpoint, is_guard in session.target.pacer.is_guard.copy().items() if is_guard]:
        attempt.notes.append(
            f"{' and '.join(guarded)} answered 429, but took more than 120 a minute: a guard against floods"
        )
    if any(finding.rule == case.rule for finding in attempt.findings):
        status = "failed"
    return Result(
        check.id,
        case.id,
        case.rule,
        check.endpoint,
        check.model,
        status,
        printable(reason),
        attempt.findings,
        attempt.notes,
    )


def _carry_out(attempt: Attempt) -> None:
    session, check = attempt.session, attempt.check
    if "paid" in check.case.tags and not session.settings.paid:
        raise NotChecked("needs --paid: it makes real requests")
    if not check.model:
        attempt.model = session.gate.first_model(check.endpoint) if check.endpoint else session.plan.models[0]
    if not check.case.property and (reason := declared_void(attempt, check.case.rule, check.case.id)):
        raise NotApplicable(reason)
    _procedure(check)(attempt)


def _obstacle(session: Session, error: Exception) -> Finding:
    if isinstance(error, Blocked):
        return error.finding
    if isinstance(error, GaveUp):
        proof = [evidence(session.target, "last", error.exchange)] if error.exchange else []
        actual = proof[0].answer if proof else ""
        return Finding(
            error.rule, error.reason, "an answer", actual, proof, cause=error.reason, blocks=True, fatal=True
        )
    summary, detail = str(error), ""
    if not isinstance(error, SetupError):
        summary, detail = (
            f"a fault in tokenproof itself: {type(error).__name__}",
            "".join(traceback.format_exception(error)),
        )
    return Finding("", summary, detail=hide_secrets(session.target, detail), cause=summary, blocks=True, fatal=True)


def _useful_threads(session: Session) -> int:
    """Enough to fill the time that an answer takes. Against a near target, more only fight over the interpreter."""
    return min(session.settings.concurrency, 4 + int(session.target.quickest_seconds * 1000))


def perform_ahead(session: Session, checks: list[Check]) -> dict[str, Future[Result]]:
    """Starts the checks, which are in the order of their phases. Closing the session stops them."""
    # Procedures mostly wait, so they get threads of their own. Properties keep this process busy, so they come last,
    # and go on while the large cases keep the target busy.
    busy, waiting = pools = (
        ThreadPoolExecutor(_useful_threads(session)),
        ThreadPoolExecutor(session.settings.concurrency),
    )
    for pool in pools:
        session.callback(pool.shutdown, wait=False, cancel_futures=True)
    early = sorted((c for c in checks if not c.phase), key=lambda c: (bool(c.case.property), not c.case.procedure))
    results = {c.id: (waiting if c.case.procedure else busy).submit(perform, session, c) for c in early}
    alone = [check for check in checks if check.phase]
    results |= {check.id: Future() for check in alone}
    stopped = threading.Event()
    session.callback(stopped.set)

    def one_by_one() -> None:
        for phase, in_phase in groupby(alone, lambda check: check.phase):
            wait([results[check.id] for check in early if phase > 1 or not check.case.property])
            for check in in_phase:
                if not stopped.is_set():
                    results[check.id].set_result(perform(session, check))

    threading.Thread(target=one_by_one, daemon=True).start()
    return results
