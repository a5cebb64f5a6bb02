"""A case made concrete for one endpoint and one model: the requests to send, and what to expect of the answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import msgspec

from ..errors import SetupError
from ..http.exchange import GENERATING, PATHS, Request, encode
from ..schemas import Json, violation
from ..text import excerpt
from .api import Error, api
from .cases import Case
from .recipes import MAX_CHARACTERS, Expander, RecipeError
from .translate import to_messages_format

REQUEST_SCHEMAS = {"tokenize": "tokenize-request", "count_tokens": "count-tokens-request"}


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


@dataclass(frozen=True)
class Relation:
    kind: str
    terms: Any

    @property
    def names(self) -> list[str]:
        if isinstance(self.terms, list):
            return self.terms
        single = [self.terms[key] for key in ("of", "from", "to") if key in self.terms]
        return [*single, *self.terms.get("in", ()), *self.terms.get("like", ())]


@dataclass(frozen=True)
class Trial:
    requests: dict[str, Request]
    relations: list[Relation]
    errors: dict[str, Error]
    """The documented error of each request that is meant to be refused."""
    valid: list[str]
    """The requests that must be counted."""
    reusable: bool

    def moved(self, model: str, to: str) -> "Trial":
        """A reusable trial on another model, which is much quicker than expanding it again."""
        old, new = (b'{"model":' + encode(name) for name in (model, to))
        requests = {
            name: replace(request, body=new + request.body[len(old) :], value={**request.value, "model": to})
            if request.value and request.body.startswith(old)
            else request
            for name, request in self.requests.items()
        }
        return replace(self, requests=requests)


def model_forms(model: str, other: Callable[[], str], unavailable: Callable[[], str]) -> Callable[[str], str]:
    forms = {"published": lambda: model, "upper": model.upper, "lower": model.lower, "swapped": model.swapcase}
    forms |= {"cut": lambda: model[:-1], "other": other, "unavailable": unavailable}

    def spelt(form: str) -> str:
        if form and not form.strip("ul"):  # a pattern of upper and lower case, repeated
            return "".join(c.upper() if case == "u" else c.lower() for c, case in zip(model, cycle(form)))
        return forms[form]()

    return spelt


def expand(case: Case, endpoint: str, model: Callable[[str], str], nonce: str = "fresh", **let: Any) -> Trial:
    expander = Expander(model, nonce, anthropic=case.endpoint == "count_tokens")
    try:
        relations = [Relation(*next(iter(entry.items()))) for entry in expander(case.expect, case.let)]
        named = {name for relation in relations for name in relation.names}
        if stray := named ^ case.requests.keys():
            raise RecipeError(f"the request {min(stray)} must be both under `requests` and under `expect`")
        errors = {r.terms["of"]: _error(r.terms["as"]) for r in relations if r.kind in ("refused", "shaped")}
        loose = {name for relation in relations if relation.kind == "survives" for name in relation.names}
        valid = [name for name in case.requests if name not in errors and name not in loose]
        requests = {}
        for name, written in expander(case.requests, case.let | let).items():
            waits_out_503 = name in valid or (name in errors and errors[name].status != 503)
            request = requests[name] = _request(written, endpoint, expander, waits_out_503)
            schema = REQUEST_SCHEMAS.get(request.endpoint)
            if name in valid and schema and (problem := violation(schema, request.value)):
                raise RecipeError(f"the request {name} is not valid for {request.endpoint}: {problem}")
            if request.endpoint in GENERATING and "paid" not in case.tags:
                raise RecipeError(f"the request {name} costs money, so the case needs the tag `paid`")
        _check_numbers(relations)
    except RecipeError as error:
        raise SetupError(f"{case.source}: {error}") from None
    return Trial(requests, relations, errors, valid, expander.reusable and not let)


def _error(name: Any) -> Error:
    if str(name) not in api().errors:
        raise RecipeError(f"no error is called {excerpt(str(name))}: choose from {', '.join(api().errors)}")
    return api().errors[name]


def _check_numbers(relations: list[Relation]) -> None:
    for terms in (relation.terms for relation in relations if isinstance(relation.terms, dict)):
        for key in terms.keys() & {"exactly", "at_least", "at_most", "times"}:
            if type(terms[key]) is not int:
                raise RecipeError(f"`{key}` must be a whole number")


def _request(written: Any, endpoint: str, expander: Expander, waits_out_503: bool) -> Request:
    try:
        http = msgspec.convert(written.get("$http", {}), _Http)
        endpoint = http.endpoint or endpoint
        if endpoint not in PATHS or http.size > MAX_CHARACTERS:
            raise ValueError(f"the endpoints are {', '.join(PATHS)}, and the largest size is {MAX_CHARACTERS:,}")
        names, values = "".join((http.query, *http.headers)), "".join(filter(None, http.headers.values()))
        if not (names.isascii() and (names + values).isprintable()):
            raise ValueError("headers take printable text, and their names and the query printable ASCII")
        expander.reusable &= not (http.size or http.escaped or "model" in written)
        value: Json | None = None
        if http.raw is None:
            fields = {"model": expander.model("published"), **written}
            value = {key: item for key, item in fields.items() if key != "$http" and key not in http.omit}
            if endpoint in ("count_tokens", "messages") and not (expander.anthropic or http.verbatim):
                value = to_messages_format(value)
        body = encode(value, http.escaped) if http.raw is None else http.raw.encode(http.charset)
    except (ValueError, TypeError, LookupError, AttributeError) as problem:
        raise RecipeError(f"cannot build a request for {endpoint}: {excerpt(repr(problem))}") from None
    if http.size:
        body = b"".join((body[:-1], b" " * (http.size - len(body)), body[-1:]))
    headers = tuple((name.lower(), text) for name, text in http.headers.items())
    return Request(endpoint, body, headers, http.query, http.chunked, waits_out_503, value)
