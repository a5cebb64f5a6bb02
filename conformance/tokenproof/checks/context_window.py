"""Outside the provider's API, a server may refuse input that is longer than the model's context window."""

from dataclasses import dataclass

from ..model.exchange import Exchange
from ..routes import Route
from .checker import Checker

SMALLEST_WINDOW = 1000
LARGEST_WINDOW = 4_000_000


@dataclass(frozen=True)
class _Window:
    tokens: int
    status: int


def is_past_the_window(checker: Checker, refused: Exchange) -> bool:
    """It is if plain words get the same status from some length on, and the request can hold so many tokens."""
    request, answer = refused.request, refused.answer
    if checker.session.plan.profile.is_the_providers or not answer.is_refusal or request.size < SMALLEST_WINDOW:
        return False
    route = checker.target.routes[request.route]
    window = checker.session.once(("window", route.name, checker.model), lambda: _find_window(checker, route))
    return window is not None and answer.status == window.status and request.size >= window.tokens


def _find_window(checker: Checker, route: Route) -> _Window | None:
    def ask(words: int) -> Exchange:
        return checker.target.send(route.request_for(checker.model, "a" + " a" * (words - 1)))

    counted, refused = 0, SMALLEST_WINDOW
    while (past := ask(refused)).count is not None:
        if refused >= LARGEST_WINDOW:
            return None
        counted, refused = refused, min(4 * refused, LARGEST_WINDOW)
    if not counted or not past.answer.is_refusal:
        return None
    while refused - counted > refused // 50:
        middle = (counted + refused) // 2
        if ask(middle).count is None:
            refused = middle
        else:
            counted = middle
    rounded = round(counted, 2 - len(str(counted)))
    checker.session.once(
        ("window noted", checker.model),
        lambda: checker.session.note(
            f"{checker.model} refuses input past about {rounded:,} tokens, so the longer checks are not applicable."
        ),
    )
    return _Window(counted, past.answer.status)
