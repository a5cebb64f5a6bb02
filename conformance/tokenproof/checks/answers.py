"""What every answer owes, whichever case asked: its shape, its wording, and not being a crash.

These findings carry their own rule and a cause, so each is reported once and leaves the case's rule to be judged.
"""

from collections.abc import Iterator

from ..http.evidence import describe, evidence, quoted
from ..http.exchange import COUNT_FIELDS, COUNTING, PATHS, Exchange
from ..http.target import Target
from ..report.model import Finding
from ..schemas import violation
from ..spec.api import Error, api

REPLY_SCHEMAS = {"tokenize": "tokenize-reply", "count_tokens": "count-tokens-reply"}
_SHAPED_STATUSES = {"tokenize": (400, 401, 413, 415, 422, 503), "count_tokens": (401, 413, 415, 422, 503)}


def audit(target: Target, name: str, exchange: Exchange, error: Error | None = None) -> Iterator[Finding]:
    """`error` is the documented one, if the request is meant to be refused."""
    endpoint, answer = exchange.request.endpoint, exchange.answer

    def finding(rule: str, summary: str, expected: str, actual: str, cause: str = "", only: str = "") -> Finding:
        return Finding(
            rule,
            summary,
            expected,
            actual,
            [evidence(target, name, exchange)],
            cause=cause or summary,
            endpoint=endpoint,
            only=only,
        )

    if endpoint not in COUNTING:
        return
    if 200 <= answer.status < 300:
        if flaw := _flaw_in_reply(exchange):
            expected = f'200, application/json, an integer in "{COUNT_FIELDS[endpoint]}"'
            summary = f"{PATHS[endpoint]} answers in the wrong form"
            yield finding("reply.shape", summary, expected, quoted(target, flaw))
        return
    if answer.failure == "dropped" or (answer.status >= 500 and answer.status != 503):
        what = "drops the connection" if answer.failure else f"answers {answer.status}"
        yield finding("errors.no-crash", f"{PATHS[endpoint]} {what}", "a count or a 4xx", describe(target, answer))
        return
    if answer.status == 503 and error is None:
        if not answer.error:  # a proxy's page, which says nothing of the server
            return
        error = api().errors["unavailable"]
    if error and error.status != answer.status:
        error = None
    if error or answer.status in _SHAPED_STATUSES[endpoint]:
        anthropic = endpoint == "count_tokens" and (answer.status == 503 or bool(error and error.anthropic))
        if violation("anthropic-error" if anthropic else "openai-error", answer.json):
            shape = '{"error": {"type": …, "message": …}}'
            expected = f'{{"type": "error", {shape[1:]}' if anthropic else f'{shape}, with no top-level "type": "error"'
            summary = f"{PATHS[endpoint]} does not give its errors the {'Anthropic' if anthropic else 'OpenAI'} shape"
            yield finding("errors.shape", summary, expected, describe(target, answer))
    if error and (wrong := _flaw_in_wording(exchange, error)):
        field, expected, actual = wrong
        summary = f"the {error.status} has the wrong {field}"
        yield finding(error.rule, summary, expected, quoted(target, actual), f"{error.rule} {field}", "wording")


def _flaw_in_reply(exchange: Exchange) -> str:
    answer, endpoint = exchange.answer, exchange.request.endpoint
    if answer.json is None:
        return f"not JSON: {answer.text}"
    if problem := violation(REPLY_SCHEMAS[endpoint], answer.json):
        return f"{problem} in {answer.text}"
    if type(answer.json[COUNT_FIELDS[endpoint]]) is not int:  # JSON Schema takes 3.0 for an integer
        return f"the count is not written as an integer: {answer.text}"
    if answer.media_type != "application/json" and not answer.media_type.endswith("+json"):
        return f"Content-Type: {answer.media_type}"
    return "" if answer.status == 200 else f"status {answer.status}"


def _flaw_in_wording(exchange: Exchange, error: Error) -> tuple[str, str, str] | None:
    given = exchange.answer.error or exchange.answer.json
    if not isinstance(given, dict) or not isinstance(message := given.get("message"), str):
        return None  # the shape's finding
    if given.get("type", error.type) != error.type:
        return "error.type", error.type, str(given["type"])
    whole, start = (
        text.format(endpoint=exchange.request.endpoint, model=exchange.request.model)
        for text in (error.message, error.starts)
    )
    if (whole and message != whole) or not message.startswith(start) or error.contains not in message:
        return "error.message", whole or (f"{start}…" if start else f"… {error.contains} …"), message
    return None
