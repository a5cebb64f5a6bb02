"""A case made concrete for one route and one model: the requests to send, and what to expect of the answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import cycle
from typing import Any

import msgspec

from ..errors import SetupError
from ..model.exchange import Request
from ..routes import NotOnRoute, Route, provider_routes
from ..schemas import Json, violation
from ..text import excerpt
from .api import Error
from .cases import Case
from .recipes import MAX_CHARACTERS, Expander, RecipeError
from .relations import Refused, Relation, Shaped, read_relation

Routes = Mapping[str, Route]


class _Http(msgspec.Struct, forbid_unknown_fields=True):
    endpoint: str = ""
    headers: dict[str, str | None] = {}
    query: str = ""
    omit: list[str] = []
    verbatim: bool = False
    raw: str | None = None
    charset: str = "utf-8"
    escaped: bool = False
    size: int = 0
    chunked: bool = False


_PLAIN_HTTP = _Http()


@dataclass(frozen=True)
class ExpandedCase:
    requests: dict[str, Request]
    relations: list[Relation]
    expect: list[Json]
    """The relations as the case writes them."""
    errors: dict[str, list[Error]]
    """For each request that is meant to be refused, the documented errors that fit it."""
    valid: list[str]
    """The requests that must be counted."""
    suits_any_model: bool

    def on_model(self, model: str, routes: Routes) -> ExpandedCase:
        """For a case that suits any model, this is much quicker than expanding it again."""
        requests = {name: _on_model(request, model, routes) for name, request in self.requests.items()}
        return ExpandedCase(requests, self.relations, self.expect, self.errors, self.valid, True)


def _on_model(request: Request, model: str, routes: Routes) -> Request:
    if not request.value or "model" not in request.value:
        return request
    return routes[request.route].request(
        {**request.value, "model": model},
        headers=request.headers,
        query=request.query,
        chunked=request.chunked,
        waits_out_503=request.waits_out_503,
    )


def model_forms(model: str, other: Callable[[], str], unavailable: Callable[[], str]) -> Callable[[str], str]:
    forms = {"published": lambda: str(model), "upper": model.upper, "lower": model.lower, "swapped": model.swapcase}
    forms |= {"cut": lambda: model[:-1], "other": other, "unavailable": unavailable}

    def spelt(form: str) -> str:
        if form and not form.strip("ul"):  # a pattern of upper and lower case, repeated
            return "".join(c.upper() if case == "u" else c.lower() for c, case in zip(model, cycle(form)))
        return str(forms[form]())

    return spelt


def sample(case: Case, route: Route, routes: Routes | None = None, model: str = "MODEL") -> ExpandedCase:
    """The case expanded without a target."""
    forms = model_forms(model, lambda: "OTHER-MODEL", lambda: "UNAVAILABLE-MODEL")
    return expand(case, route, routes or provider_routes(), forms, listener="http://listener.invalid")


def expand(
    case: Case, route: Route, routes: Routes, model: Callable[[str], str], nonce: str = "fresh", **let: Any
) -> ExpandedCase:
    """Raises NotOnRoute if the routes cannot take one of its requests."""
    expander = Expander(model, nonce, anthropic=case.endpoint == "count_tokens")
    try:
        plain = None if let else _without_a_model(case)
        expect, bodies = plain or (expander(case.expect, case.let), expander(case.requests, case.let | let))
        relations = list(map(read_relation, expect))
        valid = _valid_requests(case, relations)
        errors = {relation.of: relation.errors for relation in relations if isinstance(relation, Refused | Shaped)}
        requests = {}
        for name, written in bodies.items():
            request = requests[name] = _request(written, route, routes, expander)
            if routes[request.route].purpose == "billing" and "paid" not in case.tags:
                raise RecipeError(f"the request {name} costs money, so the case needs the tag `paid`")
            if name in valid:
                _check_validity(name, request, routes)
            elif not errors.get(name) or errors[name][0].status == 503:
                requests[name] = replace(request, waits_out_503=False)
    except RecipeError as error:
        raise SetupError(f"{case.source}: {error}") from None
    return ExpandedCase(requests, relations, expect, errors, valid, expander.reusable and not let)


@lru_cache(4)
def _without_a_model(case: Case) -> tuple[list[Json], Json] | None:
    """Its relations and bodies, which serve every route and model. None if a recipe depends on those."""
    expander = Expander(str, anthropic=case.endpoint == "count_tokens")
    expanded = expander(case.expect, case.let), expander(case.requests, case.let)
    return expanded if expander.reusable else None


def _valid_requests(case: Case, relations: list[Relation]) -> list[str]:
    counted = {name for relation in relations if relation.needs_counts for name in relation.names}
    others = {name for relation in relations if not relation.needs_counts for name in relation.names}
    if stray := (counted | others) ^ case.requests.keys():
        raise RecipeError(f"the request {min(stray)} must be both under `requests` and under `expect`")
    if both := counted & others:
        raise RecipeError(f"one relation needs the count of {min(both)}, and another lets it be refused")
    return [name for name in case.requests if name in counted]


def _check_validity(name: str, request: Request, routes: Routes) -> None:
    if routes[request.route].purpose == "counting":
        schema = f"{provider_routes()[request.endpoint].schemas}-request"
        if problem := violation(schema, request.value):
            raise RecipeError(f"the request {name} is not valid for {request.endpoint}: {problem}")


def _request(written: Any, own: Route, routes: Routes, expander: Expander) -> Request:
    try:
        http = _checked_http(written["$http"]) if "$http" in written else _PLAIN_HTTP
        expander.reusable &= not (http.size or http.escaped or "model" in written)
        refusal = NotOnRoute(f"the profile has no route for {http.endpoint}")
        for route in _routes_for(http.endpoint, own, routes, expander.anthropic):
            try:
                request = _spelt(written, http, route, expander)
            except NotOnRoute as error:
                refusal = error
            else:
                return replace(request, padding=max(0, http.size - len(request.body))) if http.size else request
    except (ValueError, TypeError, LookupError, AttributeError) as problem:
        raise RecipeError(f"cannot build a request for {own.name}: {excerpt(repr(problem))}") from None
    raise refusal


def _checked_http(written: Any) -> _Http:
    http = msgspec.convert(written, _Http)
    if http.endpoint not in ("", *provider_routes()) or http.size > MAX_CHARACTERS:
        raise ValueError(
            f"the endpoints are {', '.join(provider_routes())}, and the largest size is {MAX_CHARACTERS:,}"
        )
    names, values = "".join((http.query, *http.headers)), "".join(filter(None, http.headers.values()))
    if not (names.isascii() and (names + values).isprintable()):
        raise ValueError("headers take printable text, and their names and the query printable ASCII")
    return http


def _routes_for(endpoint: str, own: Route, routes: Routes, written_as_messages: bool) -> list[Route]:
    """The routes that can stand for the endpoint which a request names, the likeliest first."""
    if not endpoint:
        return [own]
    if (named := provider_routes()[endpoint]).purpose != "counting":
        # Only the provider promises that a request in another format is billed as this route counts it.
        return [routes[endpoint]] if own.schemas or own.format == named.format else []
    counting = [route for route in routes.values() if route.purpose == "counting"]
    same = sorted((route for route in counting if route.endpoint == endpoint), key=lambda route: route != own)
    if same or written_as_messages or own.schemas:
        return same
    return [route for route in counting if route != own]  # so that two routes of one server are compared


def _spelt(written: Json, http: _Http, route: Route, expander: Expander) -> Request:
    headers = tuple((name.lower(), text) for name, text in http.headers.items())
    details: Json = {"headers": headers, "query": http.query, "chunked": http.chunked}
    if http.raw is not None:
        return Request(route.name, http.raw.encode(http.charset), endpoint=route.endpoint, **details)
    fields = {"model": expander.model("published"), **written}
    if isinstance(spelt := written.get("model"), str) and spelt != expander.model("published"):
        details["model_in_other_case"] = spelt.lower() == expander.model("lower")
    value = {key: item for key, item in fields.items() if key != "$http" and key not in http.omit}
    if not (expander.anthropic or http.verbatim):
        value = route.translated(value)
    return route.request(value, http.escaped, **details)
