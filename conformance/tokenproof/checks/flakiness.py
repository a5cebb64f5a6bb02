"""Errors that passed when their request was sent again."""

from ..client.evidence import describe
from ..model.failure import Failure
from .answers import audit
from .checker import Checker
from .session import Session


def passing_errors(session: Session, checkers: list[Checker]) -> None:
    """No one check owns them, so they are added to the last."""
    target, failures = session.target, []
    for exchange in target.sender.passing_errors.copy().values():
        if exchange.answer.status == 503:  # the API allows it, in the right words
            failures += audit(target, "passing-503", exchange)
        else:
            summary = f"The target is flaky: a request got {exchange.answer.status}, and was answered when sent again"
            actual, shown = describe(target, exchange.answer), {"sent-again": exchange}
            flaky = Failure("errors.no-crash", summary, "an answer at once", actual, shown, cause="flakiness")
            flaky.blocks = True  # so that it is reported whichever rules are selected
            failures.append(flaky)
    if checkers:
        checkers[-1].failures += failures
    if guarded := [target.routes[name].path for name, is_guard in target.sender.pacer.is_guard.items() if is_guard]:
        session.note(f"{' and '.join(guarded)} answered 429, but took more than 120 a minute: a guard against floods.")
