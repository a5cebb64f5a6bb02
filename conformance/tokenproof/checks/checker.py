"""One check, from its requests to its outcome."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from ..client.target import Pending, Target
from ..model.exchange import Exchange
from ..model.failure import Failure, Outcome
from ..model.model_id import ModelId
from ..routes import Route
from ..spec.cases import Case
from ..spec.expansion import ExpandedCase, expand, model_forms
from ..spec.plan import Check
from .endings import NotChecked
from .session import Session


@dataclass(eq=False, slots=True)
class Checker:
    session: Session
    check: Check
    case: Case
    """The check's, or one that its property generated."""
    model: ModelId
    """The check's, or the one that it picked."""
    expanded: ExpandedCase | None = None
    pending: list[Pending] = field(default_factory=list)
    examples: list[Checker] = field(default_factory=list)
    """Those of a property."""
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    outcome: Outcome | None = None
    """None while it is under way, and if its route cannot take its requests."""
    reason: str = ""
    is_over: bool = False
    is_partial: bool = False
    may_be_refused: bool = False
    """It was not checked because the target refused its conversation, as a template may."""

    @property
    def target(self) -> Target:
        return self.session.target

    @property
    def route(self) -> Route:
        assert self.check.route
        return self.check.route

    def fail(
        self,
        summary: str,
        expected: str = "",
        actual: str = "",
        exchanges: dict[str, Exchange] | None = None,
        **more: Any,
    ) -> Failure:
        """A failure under the case's own rule."""
        rule, route = self.session.plan.rules[self.case.rule], self.check.route
        level = "should" if route and rule.should_on == route.endpoint else self.case.level
        failure = Failure(self.case.rule, summary, expected, actual, exchanges or {}, level=level, **more)
        self.failures.append(failure)
        return failure

    def expand(self, **let: Any) -> ExpandedCase:
        if not self.check.model or let:
            return self._expanded(**let)
        key = self.case.id, self.check.endpoint
        model, first = self.session.once(key, lambda: (self.model, self._expanded()))
        if model is self.model:
            return first
        return first.on_model(str(self.model), self.session.routes) if first.suits_any_model else self._expanded()

    def _expanded(self, **let: Any) -> ExpandedCase:
        forms = model_forms(self.model, self._other_model, self._unavailable_model)
        nonce = f"Ticket {secrets.randbelow(10**12):012}"
        return expand(self.case, self.route, self.session.routes, forms, nonce, **let)

    def _other_model(self) -> str:
        self.session.smoke.require(self.route, self.model)
        working = self.session.smoke.working_models(self.route)
        return working[working.index(self.model) - 1]

    def _unavailable_model(self) -> str:
        if not self.session.settings.unavailable_model:
            raise NotChecked("needs --unavailable-model, a model that is known to be down")
        return self.session.settings.unavailable_model
