"""Tells a run that cannot start from a target that is broken."""

from dataclasses import replace

from ..errors import SetupError
from .evidence import describe
from .exchange import PATHS, Answer, Request, smoke
from .target import Target


def lacks_route(answer: Answer) -> bool:
    """Some servers answer 404 for a model that they do not know; the route is there."""
    about_model = "model" in str(answer.error.get("message", "")).lower()
    page = answer.status == 200 and "html" in answer.media_type and answer.json is None
    return (answer.status in (404, 405, 501) and not about_model) or 300 <= answer.status < 400 or page


def preflight(target: Target, endpoints: list[str], model: str) -> None:
    requests = [smoke(endpoint, model) for endpoint in endpoints]
    answers = [exchange.answer for exchange in target.ask_all(requests)]
    if "count_tokens" in endpoints and answers[at := endpoints.index("count_tokens")].status in (401, 403):
        # Taking only one of the two headers is a finding of its own, which must not hide all others.
        answers[at] = target.ask(replace(requests[at], headers=(("x-api-key", "{key}"),))).answer
        if answers[at].status not in (401, 403):
            target.key_header = {"x-api-key": "{key}"}
            target.forget(requests[at])
    first = describe(target, answers[0])
    if all(answer.failure == "unreachable" for answer in answers):
        raise SetupError(f"cannot reach {target.url}: {first}")
    if all(answer.failure == "tls" for answer in answers):
        raise SetupError(f"TLS failed with {target.url}: {first} (check the scheme, or set `ca_bundle` in the config)")
    routed = [answer for answer in answers if not lacks_route(answer)]
    if routed and all(answer.status in (401, 403) for answer in routed):
        problem = "rejected the key" if target.settings.api_key else "wants a key"
        raise SetupError(f"{target.url} {problem} (--api-key or TOKENPROOF_API_KEY): {describe(target, routed[0])}")
    if not routed and not isinstance(_model_list(target), list):
        raise SetupError(f"wrong base URL? {target.url}{PATHS[endpoints[0]]} answers {first}")


def _model_list(target: Target) -> object:
    answer = target.ask(Request("models")).answer
    return answer.json.get("data") if answer.status == 200 and isinstance(answer.json, dict) else None
