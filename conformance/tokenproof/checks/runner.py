"""Performs checks in stages. Within a stage, requests are on their way while earlier answers are judged."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby, zip_longest
from pkgutil import resolve_name
from typing import NamedTuple

from ..client.evidence import describe, hide_secrets
from ..client.sender import GaveUp, RateLimited, TargetDown
from ..errors import SetupError
from ..model.failure import Failure
from ..routes import NotOnRoute
from ..spec.api import BASELINE_RULE
from ..spec.plan import Check
from .checker import Checker
from .endings import Blocked, NotApplicable, NotChecked, PartlyChecked
from .judge import judge_on_some_model, queue_requests
from .session import Session
from .template_limits import declared_not_applicable

CHECKS_A_BATCH = 400
LARGE_AT_A_TIME = 4

Step = Callable[[Checker], None]


class Procedure(NamedTuple):
    """A check that is code. Its steps are given by name, so that a run imports only what it uses."""

    judge: str
    queue: str = ""
    """Queues the requests that can go ahead, with those of other checks."""


PROCEDURES = {
    "listed": Procedure("listing:listed"),
    "listed-truly": Procedure("listing:listed_truly"),
    "not-fetched": Procedure("image_fetching:not_fetched", "image_fetching:queue_images"),
    "burst": Procedure("free:burst"),
    "no-charge": Procedure("free:no_charge"),
    "exact-texts": Procedure("exact:texts", "exact:queue_corpus"),
    "exact-chats": Procedure("exact:chats", "exact:queue_corpus"),
    "tokenizer-name": Procedure("tokenizer_names:judge_name", "tokenizer_names:queue_texts"),
    "baseline": Procedure("baseline:unchanged"),
    "baseline-complete": Procedure("baseline:complete"),
}
_PROPERTY = Procedure("properties.search:judge_examples", "properties.search:queue_examples")


def perform(session: Session, checks: list[Check]) -> Iterator[list[Checker]]:
    """Gives the checks as they end, some at a time."""
    checkers = [Checker(session, check, check.case, check.model) for check in checks]
    stages: dict[str, list[Checker]] = {name: [] for name in ("written", "procedures", "large", "generated", "alone")}
    for checker in checkers:
        stages[_stage(checker)].append(checker)
    pairs = {(check.endpoint, check.model) for check in checks if check.model and check.endpoint in session.routes}
    with suppress(GaveUp):  # each check then says so
        session.smoke.ask_ahead(pairs)

    session.progress.stage("Checking cases", len(stages["written"]) + len(stages["procedures"]))
    written = stages["written"]
    batches = [written[at : at + CHECKS_A_BATCH] for at in range(0, len(written), CHECKS_A_BATCH)]
    _send(stages["procedures"] + (batches[0] if batches else []))
    # Hypothesis collects garbage when it first runs, which is quick only while few answers are held.
    for checker in stages["generated"][:1]:
        _generate(checker)
    for batch, following in zip_longest(batches, batches[1:]):
        _send(following or [])
        yield _judged(batch)
    for checker in stages["procedures"]:
        yield _judged([checker])

    session.progress.stage("Checking large and generated requests", len(stages["large"]) + len(stages["generated"]))
    large = [list(group) for _, group in groupby(stages["large"], lambda checker: checker.case.id)]
    # While a large request keeps the target busy, this process builds the next one and generates cases.
    for group, following, generated in zip_longest(large, large[1:], stages["generated"][1:]):
        _send(group or [], LARGE_AT_A_TIME)
        for checker in following or []:
            _take(checker, _begin)
            _take(checker, _expand)
        if generated:
            _generate(generated)
        yield _judged(group or [])
    _send(stages["generated"])
    yield _judged(stages["generated"])

    session.progress.stage("Checking what must run alone", len(stages["alone"]))
    for checker in sorted(stages["alone"], key=_turn_alone):
        _send([checker])
        yield _judged([checker])


def _stage(checker: Checker) -> str:
    case = checker.case
    if case.alone or "paid" in case.tags or case.rule == BASELINE_RULE:
        return "alone"
    if "large" in case.tags:
        return "large"
    if case.property:
        return "generated"
    return "procedures" if case.procedure else "written"


def _turn_alone(checker: Checker) -> tuple[bool, bool]:
    """Paid calls move the balance. The baseline is last: no answer is shown once the user's own text is sent."""
    return checker.case.rule == BASELINE_RULE, "paid" in checker.case.tags


def _send(checkers: list[Checker], at_a_time: int = 0) -> None:
    for checker in checkers:
        _take(checker, _begin)
        procedure = _procedure(checker)
        if procedure is None:
            _take(checker, lambda each: queue_requests(each, each.expanded))
        elif procedure.queue:
            _take(checker, _named(procedure.queue))
    if checkers:
        checkers[0].target.flush(at_a_time)


def _expand(checker: Checker) -> None:
    if not checker.case.procedure:
        checker.expanded = checker.expand()


def _generate(checker: Checker) -> None:
    _take(checker, _begin)
    _take(checker, _named("properties.search:generate"))


def _judged(checkers: list[Checker]) -> list[Checker]:
    for checker in checkers:
        procedure = _procedure(checker)
        _take(checker, _named(procedure.judge) if procedure else judge_on_some_model)
        if any(failure.rule == checker.case.rule for failure in checker.failures):
            checker.outcome = "failed"
        elif not checker.is_over:
            checker.outcome = "passed"
    return checkers


def _procedure(checker: Checker) -> Procedure | None:
    if checker.case.property:
        return _PROPERTY
    return PROCEDURES[checker.case.procedure] if checker.case.procedure else None


def _named(name: str) -> Step:
    step: Step = resolve_name(f"tokenproof.checks.{name}")
    return step


def _begin(checker: Checker) -> None:
    session, case = checker.session, checker.case
    if checker.check.route and checker.check.endpoint not in session.routes:
        raise NotOnRoute
    if "paid" in case.tags and not session.settings.paid:
        raise NotChecked("needs --paid: it makes real requests")
    if not checker.model:
        checker.model = session.smoke.first_model(checker.route) if checker.check.route else session.plan.models[0]
    if not case.property and (reason := declared_not_applicable(checker, case.rule, case.id)):
        raise NotApplicable(reason)


def _take(checker: Checker, step: Step) -> None:
    """Takes a step of a check, unless an earlier one has ended it."""
    if checker.is_over:
        return
    try:
        step(checker)
    except NotOnRoute:
        pass
    except NotApplicable as ending:
        checker.outcome, checker.reason = "not applicable", str(ending)
    except NotChecked as ending:
        checker.outcome, checker.reason = "not checked", str(ending)
        checker.is_partial = isinstance(ending, PartlyChecked)
    except Exception as error:
        failure = obstacle(checker.session, error)
        checker.failures.append(failure)
        checker.outcome, checker.reason = "not checked", f"waits on: {failure.summary}"
    else:
        return
    checker.is_over = True


def obstacle(session: Session, error: Exception) -> Failure:
    if isinstance(error, Blocked):
        return error.failure
    if isinstance(error, GaveUp):
        return session.once(error, lambda: _given_up(session, error))
    summary, detail = str(error), ""
    if not isinstance(error, SetupError):
        summary = f"A fault in tokenproof itself: {type(error).__name__}"
        detail = hide_secrets(session.target, "".join(traceback.format_exception(error)))
    return Failure("", summary, detail=detail, blocks=True, fatal=True)


def _given_up(session: Session, error: GaveUp) -> Failure:
    rule = {TargetDown: "errors.no-crash", RateLimited: "free.no-rate-limit"}.get(type(error), "")
    actual = describe(session.target, error.exchange.answer)
    failure = Failure(rule, str(error), "200 and a count", actual, {"last": error.exchange}, blocks=True, fatal=True)
    if isinstance(error, TargetDown) and error.first_failed:
        failure.exchanges["the first to fail"] = error.first_failed
    failure.cause = type(error).__name__
    return failure
