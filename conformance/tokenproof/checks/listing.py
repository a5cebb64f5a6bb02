"""The checks of the model list."""

from dataclasses import replace

from ..client.evidence import describe, quoted
from ..model.exchange import Exchange, Request
from ..model.model_id import ModelId
from ..routes import MODEL_LIST
from ..schemas import violation
from ..text import some
from .answers import what_it_got
from .checker import Checker
from .endings import NotChecked

MAX_MODELS_TRIED = 500


def _listed_paths(checker: Checker, listing: Exchange) -> dict[str, list[str]]:
    if problem := violation("model-list", listing.answer.json):
        raise NotChecked(f"the model list does not have OpenAI's shape: {quoted(checker.target, problem, 80)}")
    return {entry["id"]: entry.get("endpoints") or [] for entry in listing.answer.json["data"]}


def listed(checker: Checker) -> None:
    target, routes, smoke = checker.target, checker.session.plan.profile.routes, checker.session.smoke
    listing, list_route = target.ask(Request(MODEL_LIST)), target.routes[MODEL_LIST]
    if listing.answer.status != 200 or list_route.is_missing(listing.answer):
        summary, actual = f"GET {list_route.path} gives no list", describe(target, listing.answer)
    elif (paths := _listed_paths(checker, listing).get(str(checker.model))) is None:
        if not any(smoke.counts(route, checker.model) for route in routes):
            smoke.require(routes[-1], checker.model)
        summary, actual = f"A model that counts is not in {list_route.path}", f"no entry has the id {checker.model}"
    elif missing := [route.path for route in routes if route.path not in paths]:
        summary, actual = f"{list_route.path} lists a model without {' and '.join(missing)}", quoted(target, paths)
    else:
        return
    expected = f"an entry whose `endpoints` hold {' and '.join(route.path for route in routes)}"
    checker.fail(summary, expected, actual, {"list": listing})


def listed_truly(checker: Checker) -> None:
    target = checker.target
    listing = target.ask(Request(MODEL_LIST))
    if listing.answer.status != 200:
        raise NotChecked("the target gives no model list")
    listed_paths = list(_listed_paths(checker, listing).items())
    promised = [
        replace(route.simplest_request(model), waits_out_503=False)
        for model, paths in listed_paths[:MAX_MODELS_TRIED]
        for route in checker.session.plan.profile.routes
        if route.path in paths
    ]
    if not promised:
        raise NotChecked("no model is listed with a counting path")
    uncounted = [exchange for exchange in target.ask_all(promised) if not _counts(checker, exchange)]
    refused = [exchange for exchange in uncounted if exchange.answer.status not in (200, 503)]
    names = quoted(target, some(list(dict.fromkeys(exchange.request.model for exchange in refused or uncounted))))
    if refused:
        summary = f"A listed model {what_it_got(target, refused[0])}"
        actual = describe(target, refused[0].answer)
        checker.fail(summary, "200 and a count", actual, {"listed": refused[0]}, detail=f"Not counted: {names}.")
    elif uncounted:
        raise NotChecked(f"listed, but unavailable just now: {names}")
    elif len(listed_paths) > MAX_MODELS_TRIED:
        raise NotChecked(f"only the first {MAX_MODELS_TRIED} listed models were tried")


def _counts(checker: Checker, exchange: Exchange) -> bool:
    """An expected model that is not counted is one finding, of models.served."""
    model = ModelId(exchange.request.model)
    if exchange.count is None and model in checker.session.plan.models:
        checker.session.smoke.require(checker.target.routes[exchange.request.route], model)
        return True
    return exchange.count is not None
