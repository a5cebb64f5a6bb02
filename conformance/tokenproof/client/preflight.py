"""Tells a run that cannot start from a target that is broken, and finds the profile that fits a target."""

import re
import shlex
from contextlib import nullcontext
from dataclasses import dataclass, replace

from ..errors import SetupError
from ..model.exchange import Answer, Breakdown, Exchange, Request
from ..model.model_id import ModelId
from ..routes import MODEL_LIST, SIMPLEST_TEXT, Route
from ..schemas import Json, violation
from ..settings import Settings
from ..spec.profiles import bundled_profiles, load_profile
from ..text import excerpt
from .evidence import describe
from .sender import GaveUp
from .target import Target

NO_KNOWN_ROUTE = "The target has none of the known counting routes"
_KEY_REFUSED = (401, 403)


def preflight(target: Target, routes: list[Route], model: str) -> None:
    exchanges = target.ask_all(route.simplest_request(model) for route in routes)
    answers = [_with_either_key_header(target, exchange).answer for exchange in exchanges]
    first = describe(target, answers[0])
    if all(answer.breakdown is Breakdown.UNREACHABLE for answer in answers):
        raise SetupError(f"cannot reach {target.url}: {first}")
    if all(answer.breakdown is Breakdown.TLS for answer in answers):
        raise SetupError(f"TLS failed with {target.url}: {first} (check the scheme, or set `ca_bundle` in the config)")
    routed = [answer for route, answer in zip(routes, answers, strict=True) if not route.is_missing(answer)]
    if routed and all(answer.status in _KEY_REFUSED for answer in routed):
        problem = "rejected the key" if target.settings.api_key else "wants a key"
        raise SetupError(f"{target.url} {problem} (--api-key or TOKENPROOF_API_KEY): {describe(target, routed[0])}")
    if not routed and listed_models(target) is None:
        fit = find_fit(target, model)
        problem = f"{target.url}{routes[0].path} answers {first}. {fit.advice(target.settings)}"
        raise SetupError(problem if fit.has_a_route else f"wrong base URL? {problem}")


def _with_either_key_header(target: Target, exchange: Exchange) -> Exchange:
    """Taking only one of the two headers is a finding of its own, which must not hide all others."""
    if exchange.answer.status not in _KEY_REFUSED or not target.routes[exchange.request.route].is_anthropic:
        return exchange
    other = target.ask(replace(exchange.request, headers=(("x-api-key", "{key}"),)))
    if other.answer.status not in _KEY_REFUSED:
        target.use_x_api_key()
        target.forget_answers()
    return other


def listed_models(target: Target) -> list[Json] | None:
    """The entries of the model list, if there is one in OpenAI's shape."""
    # Only the provider's API owes a list. A gateway with no worker answers 503 there for good.
    is_owed = any(route.schemas for route in target.routes.values())
    answer = target.ask(Request(MODEL_LIST, waits_out_503=is_owed)).answer
    return None if answer.status != 200 or violation("model-list", answer.json) else list(answer.json["data"])


def names_the_model(route: Route, exchange: Exchange) -> bool:
    """Whether the refusal of a simplest request quotes its model, and not merely the whole request."""
    message = route.error_message(exchange.answer)
    quoted = re.search(rf"(?<!\w){re.escape(str(exchange.request.model))}(?!\w)", message, re.IGNORECASE)
    return exchange.answer.status in (400, 404, 422) and bool(quoted) and SIMPLEST_TEXT not in message


@dataclass(frozen=True)
class Fit:
    """What trying the known counting routes on a target showed."""

    profiles: dict[str, list[Route]]
    """The bundled profiles to run, the best first, each with those of its routes that the target has."""
    model: str
    """One that the target counts, and that it lists or the user named. Empty if none is known."""
    has_a_route: bool

    def advice(self, settings: Settings) -> str:
        others = [name for name in self.profiles if name != settings.profile.lower()]
        if not others:
            seen = "No other bundled profile fits the target" if self.has_a_route else NO_KNOWN_ROUTE
            return f"{seen}. If it counts on a route of its own, describe that in a profile (docs/profiles.md)."
        options = " and ".join(f"--profile={name}" for name in others)
        if not self.model:
            options += ", with --model naming one of its models"
        elif ModelId(self.model) not in settings.models:
            options += f", with --model={excerpt(shlex.quote(self.model), 200)}"
        return f"The target's counting routes fit {options}."


def fitting_profile(target: Target, model: str) -> str:
    return next(iter(find_fit(target, model).profiles), "")


def find_fit(target: Target, model: str) -> Fit:
    """Tries each counting route of the bundled profiles, once at most."""
    bundled = {name: load_profile(name).routes for name in bundled_profiles()}
    try:
        listed = [entry["id"] for entry in listed_models(target) or ()]
        if listed and ModelId(model) not in map(ModelId, listed):
            model = listed[0]
        tried = _try_routes(target, [route for routes in bundled.values() for route in routes], model)
    except GaveUp:
        return Fit({}, "", has_a_route=True)
    # A route that ignores a field which it does not know may answer with no tokens.
    if present := [route for route, exchange in tried if exchange.count]:
        is_known = bool(listed) or ModelId(model) in target.settings.models  # some servers count for any id
        return Fit(_covering(bundled, present), model if is_known else "", has_a_route=True)
    present = [route for route, exchange in tried if names_the_model(route, exchange)]
    has_a_route = any(not route.is_missing(exchange.answer) for route, exchange in tried)
    return Fit(_covering(bundled, present), "", has_a_route)


def _try_routes(target: Target, routes: list[Route], model: str) -> list[tuple[Route, Exchange]]:
    answers: dict[tuple[str, bytes], Answer] = {}
    missing: set[str] = set()
    tried = []
    # Its own come first, as the target remembers their answers.
    own = [route for route in target.routes.values() if route.purpose == "counting"]
    for route in (*own, *routes):
        request = route.simplest_request(model)
        key = route.path, request.body
        if route.path in missing:
            continue
        if key not in answers:
            with nullcontext(target) if route in own else Target(target.settings, {route.name: route}) as asked:
                answers[key] = _with_either_key_header(asked, asked.ask(request)).answer
        if route.is_missing(answers[key]):
            missing.add(route.path)
        tried.append((route, route.read(request, answers[key])))
    return tried


def _covering(profiles: dict[str, list[Route]], present: list[Route]) -> dict[str, list[Route]]:
    """The profile with the most routes present, and then any that adds a request format."""
    fitting = {
        name: [route for route in routes if route in present]
        for name, routes in profiles.items()
        if all(route.optional or route in present for route in routes)
    }
    chosen: dict[str, list[Route]] = {}
    formats: set[str] = set()
    # SGLang also answers on vLLM's routes. The tie goes to the first by name, which is its own.
    for name in sorted(fitting, key=lambda name: (-len(fitting[name]), len(profiles[name]), name)):
        if added := {route.format for route in fitting[name]} - formats:
            chosen[name] = fitting[name]
            formats |= added
    return chosen
