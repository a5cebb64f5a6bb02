"""Tells a run that cannot start from a target that is broken."""

from dataclasses import replace

from ..errors import SetupError
from ..model.exchange import Breakdown, Exchange, Request
from ..routes import MODEL_LIST, Route
from ..schemas import Json, violation
from ..spec.profiles import bundled_profiles, load_profile
from .evidence import describe
from .sender import GaveUp
from .target import Target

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
        answered = f"{target.url}{routes[0].path} answers {first}"
        if profile := fitting_profile(target, model):
            raise SetupError(f"{answered}. Its counting routes fit --profile={profile}")
        raise SetupError(f"wrong base URL? {answered}, and no other known counting route is there")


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
    answer = target.ask(Request(MODEL_LIST)).answer
    return None if answer.status != 200 or violation("model-list", answer.json) else list(answer.json["data"])


def fitting_profile(target: Target, model: str) -> str:
    """The bundled profile whose routes the target has most of, or "" if none fits. Each route is tried once."""
    listed = [entry["id"] for entry in listed_models(target) or ()]
    if listed and model not in listed:
        model = listed[0]
    profiles = {name: load_profile(name).routes for name in bundled_profiles()}
    answers: dict[tuple[str, bytes], Exchange] = {}

    def counts(route: Route) -> bool:
        request = route.simplest_request(model)
        if (route.path, request.body) not in answers:
            with Target(target.settings, {route.name: route}) as other:
                answers[route.path, request.body] = _with_either_key_header(other, other.ask(request))
        # A route that ignores a field which it does not know may answer with no tokens.
        return bool(route.read(request, answers[route.path, request.body].answer).count)

    def fit(name: str) -> tuple[int, int]:
        present = [route for route in profiles[name] if counts(route)]
        if any(not route.optional for route in profiles[name] if route not in present):
            return 0, 0
        return len(present), -len(profiles[name])

    try:
        best = max(profiles, key=fit)
        return best if fit(best)[0] else ""
    except GaveUp:
        return ""
