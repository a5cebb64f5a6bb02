"""What every answer owes, whichever case asked: its shape and its wording.

These failures carry their own rule, and leave the case's rule to be judged.
"""

import textwrap
from collections.abc import Sequence

from ..client.address import Address
from ..client.evidence import describe, quoted
from ..model.exchange import Answer, Exchange
from ..model.failure import Failure
from ..routes import Route
from ..routes.route import value_at
from ..schemas import violation
from ..spec.api import Error, api

_OPENAI_SHAPE = '{"error": {"type": …, "message": …}}, with no top-level "type": "error"'
_ANTHROPIC_SHAPE = '{"type": "error", "error": {"type": …, "message": …}}'


def what_it_got(target: Address, exchange: Exchange) -> str:
    """Such as `gets 400: "unknown field"`, to end a sentence about the request."""
    answer = exchange.answer
    if answer.breakdown:
        return f"gets no answer: {quoted(target, answer.text, 100)}"
    if answer.succeeded:
        return "is counted" if exchange.count is not None else f"gets {answer.status} and no count"
    message = "" if "html" in answer.media_type else target.routes[exchange.request.route].error_message(answer)
    shown = textwrap.shorten(quoted(target, message, 2000), 120, placeholder=" …")
    return f'gets {answer.status}: "{shown}"' if shown.strip(" …") else f"gets {answer.status}"


def audit(target: Address, name: str, exchange: Exchange, errors: Sequence[Error] = ()) -> list[Failure]:
    """`errors` are the documented ones that fit, if the request is meant to be refused."""
    route, answer = target.routes[exchange.request.route], exchange.answer
    if route.purpose != "counting":
        return []
    if answer.succeeded:
        if not (flaw := _flaw_in_reply(route, answer)):
            return []
        expected = f'200, application/json, an integer in "{route.count or route.ids}"'
        summary = f"A count comes in the wrong form: {quoted(target, flaw, 120)}"
        failures = [Failure("reply.shape", summary, expected, describe(target, answer), cause="the form of a count")]
    elif route.schemas:
        failures = _flaws_in_error(target, route, exchange, errors)
    else:
        return []
    for failure in failures:
        failure.exchanges, failure.route = {name: exchange}, route.name
    return failures


def _flaw_in_reply(route: Route, answer: Answer) -> str:
    if answer.json is None:
        return "it is not JSON"
    if route.schemas and (problem := violation(f"{route.schemas}-reply", answer.json)):
        return str(problem)
    if route.count and value_at(answer.json, route.count) is None:
        return f'it has no "{route.count}"'
    if route.count and type(value_at(answer.json, route.count)) is not int:  # JSON Schema takes 3.0 for an integer
        return f'"{route.count}" is not written as an integer'
    if route.ids and not isinstance(value_at(answer.json, route.ids), list):
        return f'"{route.ids}" is not a list'
    if answer.media_type != "application/json" and not answer.media_type.endswith("+json"):
        return f"its Content-Type is {answer.media_type or 'missing'}"
    return "" if answer.status == 200 else f"its status is {answer.status}"


def _flaws_in_error(target: Address, route: Route, exchange: Exchange, errors: Sequence[Error]) -> list[Failure]:
    answer = exchange.answer
    if answer.status == 503 and not errors:
        if not answer.error:  # a proxy's page, which says nothing of the server
            return []
        errors = [api().errors["unavailable"]]
    error = next((error for error in errors if error.status == answer.status), None)
    documented = {error.status for error in api().errors.values()}
    # Of count_tokens' 400s, the API gives the shape only of the one about the model.
    if not error and (answer.status not in documented or (route.is_anthropic and answer.status == 400)):
        return []
    failures = []
    anthropic = route.is_anthropic and (answer.status == 503 or bool(error and error.anthropic))
    if violation("anthropic-error" if anthropic else "openai-error", answer.json):
        summary = (
            f"A {answer.status} from {route.path} does not have the {'Anthropic' if anthropic else 'OpenAI'} shape"
        )
        expected = _ANTHROPIC_SHAPE if anthropic else _OPENAI_SHAPE
        failures.append(Failure("errors.shape", summary, expected, describe(target, answer), cause="errors' shape"))
    if error and (wrong := _flaw_in_wording(exchange, error)):
        field, expected, actual = wrong[0], wrong[1], quoted(target, wrong[2])
        summary = f'The {error.status} for {error.when} has the wrong {field}: "{quoted(target, wrong[2], 100)}"'
        cause = f"the type {actual}" if field == "error.type" else f"{error.rule} wording"
        failures.append(Failure(error.rule, summary, expected, actual, cause=cause, only="wording"))
    return failures


def visible_wording(answer: Answer) -> dict[str, object] | None:
    """The error's type and message, where its shape lets them be found."""
    given = answer.error or answer.json
    return given if isinstance(given, dict) and isinstance(given.get("message"), str) else None


def _flaw_in_wording(exchange: Exchange, error: Error) -> tuple[str, str, str] | None:
    if not (given := visible_wording(exchange.answer)):
        return None
    if given.get("type", error.type) != error.type:
        return "error.type", error.type, str(given["type"])
    message, request = str(given["message"]), exchange.request
    whole, start = (
        text.format(endpoint=request.endpoint, model=request.model) for text in (error.message, error.starts)
    )
    if (whole and message != whole) or not message.startswith(start) or error.contains not in message:
        return "error.message", whole or (f"{start}…" if start else f"… {error.contains} …"), message
    return None
