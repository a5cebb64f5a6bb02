"""What real chat templates leave out or refuse, and whether a target answers as such a template would."""

from contextlib import suppress
from functools import cache
from typing import Literal

import msgspec

from ..model.exchange import Exchange
from ..routes import NotOnRoute, Route
from ..schemas import Json
from ..spec.api import shared
from ..spec.recipes import Expander
from .checker import Checker

Effect = Literal["too low", "too high", "refused"]
_SHORT, _LONG = {"$words": 20}, {"$words": 220}


class Sign(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    drops: Json | None = None
    keeps: Json | None = None
    refuses: Json | None = None
    alike: tuple[Json, Json] | None = None


class Habit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    says: str
    seen_in: str
    effect: Effect = "too low"
    cases: list[str] = []
    about: frozenset[str] = frozenset()
    beside: frozenset[str] = frozenset()
    sign: Sign = Sign()


class Loss(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    feature: str
    rule: str
    body: Json


class KnownTraits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    losses: list[Loss]
    habits: list[Habit]


@cache
def known_traits() -> KnownTraits:
    return msgspec.convert(shared("template-habits"), KnownTraits)


def has_habit(checker: Checker, habit: Habit) -> bool:
    return checker.session.once((habit.says, checker.model), lambda: _on_every_route(checker, habit.sign))


def has_loss(checker: Checker, loss: Loss, effect: Effect) -> bool:
    """Whether it has the loss in a way that explains the effect."""
    refused, dropped = Sign(refuses=loss.body), Sign(drops=loss.body)
    # Gemma 3 refuses a call with its result, and drops one that has none yet.
    signs = {"refused": [refused], "too low": [refused, dropped], "too high": []}[effect]
    return checker.session.once((loss.feature, effect, checker.model), lambda: _on_every_route(checker, *signs))


def _on_every_route(checker: Checker, *signs: Sign) -> bool:
    """Whether each route shows one of the signs. What one route counts and another loses is no template's doing."""
    session, shown = checker.session, []
    for route in session.routes.values():
        if route.purpose == "counting" and "chat" in route.takes and session.smoke.counts(route, checker.model):
            with suppress(NotOnRoute):
                shown.append(any(_shows(checker, route, sign) for sign in signs))
    return bool(shown) and all(shown)


def _shows(checker: Checker, route: Route, sign: Sign) -> bool:
    def ask(body: Json, passage: Json) -> Exchange:
        filled = Expander(model=str)(body, {"passage": passage})
        return checker.target.ask(route.request_for(str(checker.model), filled))

    def difference(first: Exchange, second: Exchange) -> int | None:
        return None if first.count is None or second.count is None else second.count - first.count

    if sign.refuses and ask(sign.refuses, _SHORT).answer.status not in (400, 422):
        return False
    if sign.drops and difference(ask(sign.drops, _SHORT), ask(sign.drops, _LONG)) != 0:
        return False
    if sign.keeps and not difference(ask(sign.keeps, _SHORT), ask(sign.keeps, _LONG)):
        return False
    return not sign.alike or difference(ask(sign.alike[0], _SHORT), ask(sign.alike[1], _SHORT)) == 0
