"""Sends the requests of a written or generated case, and judges the answers."""

from dataclasses import replace

from ..client.evidence import describe, quoted
from ..client.sender import LARGE_BYTES, TargetDown
from ..model.exchange import Exchange
from ..model.failure import Failure, Mismatch, Symptom
from ..spec.api import Error
from ..spec.expansion import ExpandedCase
from ..spec.relations import Adds, NamesModel, Relation, Shaped
from . import exact
from .answers import audit, visible_wording, what_it_got
from .checker import Checker
from .context_window import is_past_the_window
from .endings import Blocked, NotApplicable, NotChecked, PartlyChecked
from .template_limits import allow_for_the_template

ESTIMATE_SHARE, ESTIMATE_TOKENS = 0.05, 8
"""How far an estimate may be from the bill, where the profile allows estimates."""


def queue_requests(checker: Checker, expanded: ExpandedCase | None = None) -> None:
    expanded = checker.expanded = expanded or checker.expand()
    target, requests = checker.target, list(expanded.requests.values())
    for name in {request.route for request in requests}:
        if target.routes[name].purpose == "counting":
            checker.session.smoke.require(target.routes[name], checker.model)
    if any(request.headers for request in requests):
        _require_an_alterable_key(target.key, str([request.headers for request in requests]))
    if checker.case.ordered or checker.case.races:
        checker.pending = target.queue_in_order(requests)
    else:
        checker.pending = [target.queue(request) for request in requests]


def _require_an_alterable_key(key: str, headers: str) -> None:
    if ("{key-swapped}" in headers and key.swapcase() == key) or ("{key-cut}" in headers and len(key) < 2):
        raise NotApplicable("the key cannot be altered in this way")


def judge_on_some_model(checker: Checker) -> None:
    """A check that picks its own model moves on to another if the template of this one refuses the conversation."""
    if not checker.check.model and checker.case.may_refuse:
        for model in checker.session.smoke.working_models(checker.route)[1:]:
            if not any(pending.result().answer.status in (400, 422) for pending in checker.pending):
                break
            if exact.has_template(checker):  # then a refusal can be judged
                break
            checker.model = model
            queue_requests(checker)
            checker.target.flush()
    judge(checker)


def judge(checker: Checker) -> None:
    expanded = checker.expanded
    assert expanded
    exchanges = checker.exchanges
    for name, pending in zip(expanded.requests, checker.pending, strict=True):
        try:
            exchange = exchanges[name] = pending.result()
        except TargetDown:
            _blame_a_large_request(checker)
            raise
        checker.failures += audit(checker.target, name, exchange, expanded.errors.get(name, ()))
    for name, exchange in exchanges.items():
        if name in expanded.valid:
            if exchange.count is None:
                return _judge_refusal(checker, name, exchange)
        elif not _has_a_right_status(checker, expanded, name, exchange):
            return None
    counts = {name: exchanges[name].count or 0 for name in expanded.valid}
    if all(_holds(checker, relation, counts) for relation in expanded.relations):
        if checker.case.races:
            _race(checker, {name: exchanges[name] for name in expanded.valid})
        checker.failures += exact.compare(checker, [exchanges[name] for name in expanded.valid])
        _require_visible_wording(checker, expanded)
    return None


def _blame_a_large_request(checker: Checker) -> None:
    """Large cases run few at a time, so what the target answered last is what brought it down."""
    large = {name: exchange for name, exchange in checker.exchanges.items() if exchange.request.size >= LARGE_BYTES}
    if large and "large" in checker.case.tags:
        summary = f"The target went down after a request of {max(each.request.size for each in large.values()):,} bytes"
        checker.fail(summary, "a count for the next request", "no count", large, cause=TargetDown.__name__, fatal=True)


def _fail_on_answer(checker: Checker, subject: str, expected: str, name: str, exchange: Exchange) -> Failure:
    answer, target = exchange.answer, checker.target
    summary = f"{subject} {what_it_got(target, exchange)}"
    failure = checker.fail(summary, expected, describe(target, answer), {name: exchange})
    if answer.is_crash and checker.case.rule != "errors.no-crash":
        failure.also_breaks = "errors.no-crash"
    failure.fatal = answer.status == 503 and exchange.request.waits_out_503
    return failure


def _judge_refusal(checker: Checker, name: str, exchange: Exchange) -> None:
    """A valid request got no count."""
    answer, request, case = exchange.answer, exchange.request, checker.case
    route = checker.target.routes[request.route]
    if route.purpose == "billing" and answer.status != 200:
        problem = "is missing" if route.is_missing(answer) else what_it_got(checker.target, exchange)
        raise NotChecked(f"{route.path} {problem}")
    for failure in checker.failures:
        if failure.rule == "reply.shape" and name in failure.exchanges:
            raise Blocked(replace(failure, blocks=True))
    if is_past_the_window(checker, exchange):
        raise NotApplicable("the request is longer than the model's context window")
    if answer.status in (400, 422):
        if exact.files_refuse(checker, request):
            raise NotApplicable("the model's own template refuses the conversation")
        may_refuse = case.may_refuse is True or name in (case.may_refuse or ())
        if may_refuse and (case.procedure or not exact.files_count(checker, request)):
            checker.may_be_refused = True
            raise NotChecked(f"refused, as a template may: {quoted(checker.target, route.error_message(answer), 100)}")
    failure = _fail_on_answer(checker, "A valid request", "200 and a count", name, exchange)
    failure.symptom = Symptom.NOT_COUNTED
    if answer.is_refusal:
        allow_for_the_template(checker, failure)


def _has_a_right_status(checker: Checker, expanded: ExpandedCase, name: str, exchange: Exchange) -> bool:
    answer = exchange.answer
    if name not in expanded.errors:
        return _survives(checker, name, exchange)
    if any(isinstance(relation, Shaped) and relation.of == name for relation in expanded.relations):
        if not answer.is_refusal:
            raise NotChecked("the request was not refused, so there is no error to look at")
        return True
    errors = expanded.errors[name]
    if any(error.status == answer.status for error in errors):
        return True
    statuses = " or ".join(dict.fromkeys(str(error.status) for error in errors))
    failure = _fail_on_answer(checker, f"A request with {errors[0].when}", statuses, name, exchange)
    failure.summary += f"; it should get {statuses}"
    failure.symptom, failure.cause = Symptom.NOT_REFUSED, errors[0].about
    return False


def _survives(checker: Checker, name: str, exchange: Exchange) -> bool:
    # Some servers report a template's refusal as 503. That is no crash, but it proves nothing either.
    if exchange.answer.status == 503:
        exchange = checker.target.send(exchange.request)
    if exchange.answer.status == 503:
        raise NotChecked("refused with 503, which may or may not be the request's doing")
    if exchange.answer.succeeded or exchange.answer.is_refusal:
        return True
    failure = _fail_on_answer(checker, "A malformed or unusual request", "a count or a 4xx", name, exchange)
    failure.symptom, failure.cause = Symptom.CRASH, "a crash"
    if failure.also_breaks:  # the case only sent it on the way to its own question
        failure.rule, failure.also_breaks, failure.level = "errors.no-crash", "", ""
        raise NotChecked("a request that leads up to it crashes the target")
    return False


def _require_visible_wording(checker: Checker, expanded: ExpandedCase) -> None:
    def has_wording(error: Error) -> bool:
        return error.rule == checker.case.rule and bool(error.message or error.starts or error.contains)

    for name, errors in expanded.errors.items():
        if any(map(has_wording, errors)) and not visible_wording(checker.exchanges[name].answer):
            raise PartlyChecked("the status is right, but the error's shape hides its type and message")


def _holds(checker: Checker, relation: Relation, counts: dict[str, int]) -> bool:
    if isinstance(relation, NamesModel):
        return all(_names_the_model(checker, name) for name in relation.names)
    if not (mismatch := relation.mismatch(counts)):
        return True
    if checker.session.plan.profile.allows_estimates and _is_a_fair_estimate(checker, mismatch, counts):
        return True
    exchanges = {name: checker.exchanges[name] for name in (*mismatch.compared, *relation.names)}
    if exact.files_fail_too(checker, relation):
        raise NotApplicable("the model's own template does not count this")
    failure = checker.fail("A count is wrong", mismatch.expected, mismatch.actual, exchanges)
    failure.symptom, failure.mismatch = Symptom.WRONG_COUNT, mismatch
    if mismatch.is_near and isinstance(relation, Adds) and relation.near_miss not in ("", checker.case.rule):
        failure.rule, failure.level = relation.near_miss, ""
        if all(exact.files_count(checker, exchange.request) for exchange in exchanges.values()):
            checker.failures.remove(failure)  # exact counts say it better
            return True
    allow_for_the_template(checker, failure)
    return failure.rule != checker.case.rule


def _is_a_fair_estimate(checker: Checker, mismatch: Mismatch, counts: dict[str, int]) -> bool:
    if "paid" not in checker.case.tags:
        return mismatch.is_near
    count, *bills = counts.values()
    return len(set(bills)) == 1 and abs(mismatch.excess) <= max(ESTIMATE_TOKENS, ESTIMATE_SHARE * count)


def _names_the_model(checker: Checker, name: str) -> bool:
    exchange = checker.exchanges[name]
    named = exchange.answer.json.get("model")
    if named == str(checker.model):
        return True
    shown = quoted(checker.target, named, 100)
    checker.fail(
        f'The reply names the model "{shown}"', checker.model, shown, {name: exchange}, cause="the id in replies"
    )
    return False


def _race(checker: Checker, alone: dict[str, Exchange]) -> None:
    names = list(alone) * checker.case.races
    racing = [checker.target.queue(alone[name].request, afresh=True) for name in names]
    checker.target.flush(at_a_time=len(racing))
    for name, exchange in zip(names, [pending.result() for pending in racing], strict=True):
        if exchange.count is None:
            subject = f"One of {len(names)} requests that arrive together"
            _fail_on_answer(checker, subject, "200 and a count", name, exchange).cause = "requests together"
            return
        if exchange.count != alone[name].count:
            summary = (
                f"A request counts {alone[name].count:,}, and {exchange.count:,} when {len(names)} arrive together"
            )
            failure = checker.fail(summary, f"{alone[name].count:,}", f"{exchange.count:,}", {name: exchange})
            failure.rule, failure.symptom = "count.repeatable", Symptom.UNSTEADY
            return
