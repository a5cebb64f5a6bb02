"""Sends a trial's requests and judges the answers."""

from collections.abc import Iterable

import msgspec

from ..http.evidence import describe, evidence, quoted
from ..http.exchange import COUNTING, GENERATING, PATHS, Exchange
from ..http.preflight import lacks_route
from ..report.model import Evidence, Finding
from ..spec.trial import Relation, Trial
from ..text import printable
from .answers import audit
from .outcomes import Blocked, NotApplicable, NotChecked
from .relations import mismatch
from .session import Attempt
from .void import why_void

Exchanges = dict[str, Exchange]
_INEXACT = "the same words add different amounts in different places: text is estimated, or counted in pieces"


def judge(attempt: Attempt, trial: Trial) -> None:
    exchanges = _send(attempt, trial)
    for name, exchange in exchanges.items():
        attempt.findings += audit(attempt.target, name, exchange, trial.errors.get(name))
    for name, exchange in exchanges.items():
        if name in trial.valid and not _is_counted(attempt, name, exchange):
            return
        if name not in trial.valid and not _status_holds(attempt, trial, name, exchange):
            return
    counts = {name: exchanges[name].count or 0 for name in trial.valid}
    if not all(_holds(attempt, relation, exchanges, counts) for relation in trial.relations):
        return
    if attempt.case.races:
        _race(attempt, {name: exchanges[name] for name in trial.valid})
    if attempt.oracle and any(map(attempt.session.plan.selects, ("count.own-tokenizer", "count.own-template"))):
        for name in trial.valid:
            attempt.findings += attempt.oracle.judge(exchanges[name])


def _send(attempt: Attempt, trial: Trial) -> Exchanges:
    target, requests = attempt.target, list(trial.requests.values())
    for endpoint in {request.endpoint for request in requests} & set(COUNTING):
        attempt.session.gate.require(endpoint, attempt.model)
    alterations = str([request.headers for request in requests if request.headers])
    if ("{key-swapped}" in alterations and target.key.swapcase() == target.key) or (
        "{key-cut}" in alterations and len(target.key) < 2
    ):
        raise NotApplicable("the key cannot be altered in this way")
    if attempt.case.ordered or attempt.case.races:
        return {name: target.send(request) for name, request in trial.requests.items()}
    # Written cases run side by side already, or are large; an example of a property or an xdist worker is alone.
    alone = "generated" in attempt.case.tags or (attempt.session.settings.workers > 1 and not attempt.check.phase)
    sent = target.ask_all(requests) if alone else map(target.ask, requests)
    return dict(zip(trial.requests, sent, strict=True))


def _proof(attempt: Attempt, exchanges: Exchanges, names: Iterable[str]) -> list[Evidence]:
    return [evidence(attempt.target, name, exchanges[name]) for name in dict.fromkeys(names)]


def _fail_on_answer(attempt: Attempt, summary: str, expected: str, name: str, exchange: Exchange) -> None:
    answer = exchange.answer
    lasting_503 = answer.status == 503 and exchange.request.waits_out_503
    proof = [evidence(attempt.target, name, exchange)]
    if attempt.case.rule == "errors.no-crash":  # this finding says it better
        attempt.findings[:] = [finding for finding in attempt.findings if finding.rule != attempt.case.rule]
    summary = "the answer stays 503" if lasting_503 else summary
    actual = proof[0].answer
    # One refusal in the same words is one mistake, however many cases meet it.
    cause = f"{attempt.case.rule} {expected} {actual}" if exchange.count is None else ""
    attempt.fail(summary, expected, actual, proof, fatal=lasting_503, cause=cause)


def _status_holds(attempt: Attempt, trial: Trial, name: str, exchange: Exchange) -> bool:
    status, error = exchange.answer.status, trial.errors.get(name)
    if error is None:
        # Some servers report a template's refusal as 503. That is no crash, but it proves nothing either.
        if status == 503 and (status := attempt.target.send(exchange.request).answer.status) == 503:
            raise NotChecked("refused with 503, which may or may not be the request's doing")
        if 200 <= status < 300 or 400 <= status < 500:
            return True
        _fail_on_answer(attempt, "the request gets no orderly answer", "a count or a 4xx", name, exchange)
        return False
    if any(relation.kind == "shaped" and name in relation.names for relation in trial.relations):
        if not 400 <= status < 500:
            raise NotChecked("the request was not refused, so there is no error to look at")
    elif status != error.status:
        _fail_on_answer(
            attempt, f"{attempt.case.id}: not refused with {error.status}", str(error.status), name, exchange
        )
        return False
    return True


def _is_counted(attempt: Attempt, name: str, exchange: Exchange) -> bool:
    answer, request, case = exchange.answer, exchange.request, attempt.case
    if exchange.count is not None:
        return True
    if request.endpoint in GENERATING and answer.status != 200:
        problem = "is missing" if lacks_route(answer) else f"answers {describe(attempt.target, answer)}"
        raise NotChecked(f"{PATHS[request.endpoint]} {problem}")
    for finding in attempt.findings:
        if finding.rule == "reply.shape" and 200 <= answer.status < 300:
            raise Blocked(msgspec.structs.replace(finding, blocks=True))
    if answer.status in (400, 422):
        if attempt.oracle and attempt.oracle.refuses(request):
            raise NotApplicable("the model's own template refuses the conversation")
        known_to_count = attempt.oracle and attempt.oracle.determines(request) and not case.procedure
        if (case.may_refuse is True or name in (case.may_refuse or ())) and not known_to_count:
            raise NotChecked(f"refused, as a template may: {quoted(attempt.target, answer.error.get('message'), 100)}")
    _fail_on_answer(attempt, "a valid request is not counted", "200 and a count", name, exchange)
    return False


def _holds(attempt: Attempt, relation: Relation, exchanges: Exchanges, counts: dict[str, int]) -> bool:
    if relation.kind == "names_model":
        for name in relation.names:
            if (named := exchanges[name].answer.json.get("model")) != attempt.model:
                proof = _proof(attempt, exchanges, [name])
                attempt.fail("the reply names the model wrongly", attempt.model, quoted(attempt.target, named), proof)
                return False
    elif wrong := mismatch(relation, counts):
        if reason := why_void(attempt, relation, exchanges):
            raise NotApplicable(reason)
        if wrong.near and attempt.session.plan.profile.allows_estimates:
            return True
        proof, rule = _proof(attempt, exchanges, relation.names), attempt.case.rule
        if wrong.near and relation.terms.get("near_miss", rule) != rule:
            oracle = attempt.oracle  # exact counts say it better, where they apply
            if not (oracle and all(oracle.determines(exchanges[name].request) for name in relation.names)):
                rule = relation.terms["near_miss"]
                attempt.findings.append(Finding(rule, _INEXACT, wrong.expected, wrong.actual, proof, cause=_INEXACT))
            return True
        attempt.fail(printable(f"{attempt.case.id}: {wrong.summary}"), wrong.expected, wrong.actual, proof)
        return False
    return True


def _race(attempt: Attempt, alone: Exchanges) -> None:
    names = list(alone) * attempt.case.races
    together = attempt.target.ask_all([alone[name].request for name in names], merged=False)
    for name, exchange in zip(names, together, strict=True):
        if exchange.count != alone[name].count:
            attempt.findings += audit(attempt.target, name, exchange)
            summary = f"a request counts otherwise when {len(names)} arrive together"
            _fail_on_answer(attempt, summary, f"{alone[name].count:,}, as when it was sent alone", name, exchange)
            return
