"""The checks of GET /v1/models."""

from dataclasses import replace

from ..http.evidence import describe, evidence, quoted
from ..http.exchange import COUNTING, PATHS, Exchange, Request, smoke
from ..http.preflight import lacks_route
from ..schemas import violation
from ..text import some
from .outcomes import NotChecked
from .session import Attempt

MAX_MODELS_TRIED = 500


def _listed_paths(attempt: Attempt, exchange: Exchange) -> dict[str, list[str]]:
    if problem := violation("model-list", exchange.answer.json):
        raise NotChecked(f"the model list does not have OpenAI's shape: {quoted(attempt.target, problem, 80)}")
    return {entry["id"]: entry.get("endpoints") or [] for entry in exchange.answer.json["data"]}


def listed(attempt: Attempt) -> None:
    exchange = attempt.target.ask(Request("models"))
    expected = f"an entry whose `endpoints` hold {' and '.join(PATHS[endpoint] for endpoint in COUNTING)}"
    if exchange.answer.status != 200 or lacks_route(exchange.answer):
        summary, actual = "GET /v1/models gives no list", describe(attempt.target, exchange.answer)
    elif (paths := _listed_paths(attempt, exchange).get(attempt.model)) is None:
        if not any(attempt.session.gate.counts(endpoint, attempt.model) for endpoint in COUNTING):
            attempt.session.gate.require("count_tokens", attempt.model)
        summary, actual = "a model that counts is not in the list", f"no entry has the id {attempt.model}"
    elif missing := [PATHS[endpoint] for endpoint in COUNTING if PATHS[endpoint] not in paths]:
        summary, actual = f"a model is listed without {' and '.join(missing)}", quoted(attempt.target, paths)
    else:
        return
    attempt.fail(summary, expected, actual, [evidence(attempt.target, "list", exchange)], cause=summary)


def listed_truly(attempt: Attempt) -> None:
    listing = attempt.target.ask(Request("models"))
    if listing.answer.status != 200:
        raise NotChecked("GET /v1/models gives no list")
    promised = [
        replace(smoke(endpoint, model), waits_out_503=False)
        for model, paths in _listed_paths(attempt, listing).items()
        for endpoint in COUNTING
        if PATHS[endpoint] in paths
    ]
    if not promised:
        raise NotChecked("no model is listed with a counting path")
    uncounted = [e for e in attempt.target.ask_all(promised[: 2 * MAX_MODELS_TRIED]) if e.count is None]
    # A passing 503 is waited out for the expected models, whose lasting 503 is a finding of models.served.
    uncounted = [e for e in uncounted if not _counts_after_all(attempt, e.request)]
    refused = [exchange for exchange in uncounted if exchange.answer.status not in (200, 503)]
    names = quoted(attempt.target, some(list(dict.fromkeys(e.request.model for e in refused or uncounted))))
    if refused:
        proof = [evidence(attempt.target, "listed-model", refused[0])]
        attempt.fail(f"listed but not counted: {names}", "200 and a count", proof[0].answer, proof)
    elif uncounted:
        raise NotChecked(f"listed, but unavailable just now: {names}")
    elif len(promised) > 2 * MAX_MODELS_TRIED:
        raise NotChecked(f"only the first {MAX_MODELS_TRIED} listed models were tried")


def _counts_after_all(attempt: Attempt, request: Request) -> bool:
    return request.model in attempt.session.plan.models and attempt.session.gate.counts(request.endpoint, request.model)
