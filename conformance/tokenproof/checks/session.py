"""What the checks of one run share."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

from ..http.preflight import preflight
from ..http.target import Target
from ..once import Once
from ..plan import Check, Plan
from ..report.model import Evidence, Finding
from ..spec.api import rules
from ..spec.cases import Case
from ..spec.trial import Trial, expand, model_forms
from .gate import Gate
from .outcomes import NotChecked

if TYPE_CHECKING:
    from ..exact.oracle import Oracle


class Session(ExitStack):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan, self.settings = plan, plan.settings
        self.oracles: dict[str, Oracle] = {}
        self.once: Once[Any] = Once()
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        if not self.settings.target:
            from ..selfrun import bundled_reference

            self.settings = self.enter_context(bundled_reference(self.plan))
        self.target = Target(self.settings, judges_429=self.plan.in_profile("free.no-rate-limit"))
        self.callback(self.target.close)
        self.gate = Gate(self.target, self.plan.models, self.plan.profile.endpoints)
        if self.settings.exact or self.settings.tokenizers:
            from ..exact.oracle import load_oracles

            self.oracles = load_oracles(self.plan, self.target)
        preflight(self.target, self.plan.profile.endpoints, self.plan.models[0])


@dataclass
class Attempt:
    """One check under way, on the model that it picked."""

    session: Session
    check: Check
    model: str
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def case(self) -> Case:
        return self.check.case

    @property
    def target(self) -> Target:
        return self.session.target

    @property
    def oracle(self) -> "Oracle | None":
        return self.session.oracles.get(self.model)

    def with_case(self, case: Case, model: str) -> "Attempt":
        return Attempt(self.session, replace(self.check, case=case), model)

    def fail(
        self, summary: str, expected: str = "", actual: str = "", proof: Sequence[Evidence] = (), **more: Any
    ) -> None:
        """A finding under the case's own rule."""
        lowered = self.case.level or (
            "should" if rules()[self.case.rule].should_on == self.check.endpoint != "" else ""
        )
        self.findings.append(Finding(self.case.rule, summary, expected, actual, list(proof), level=lowered, **more))

    def trial(self, **let: Any) -> Trial:
        if self.check.model and not let:
            model, first = self.session.once(
                (self.case.id, self.check.endpoint), lambda: (self.model, self._expanded())
            )
            if first.reusable or model == self.model:
                return cast(Trial, first.moved(model, self.model))
        return self._expanded(**let)

    def _expanded(self, **let: Any) -> Trial:
        forms = model_forms(self.model, self._other_model, self._unavailable_model)
        nonce = f"Ticket {secrets.randbelow(10**12):012}"
        return expand(self.case, self.check.endpoint, forms, nonce, **let)

    def _other_model(self) -> str:
        working = self.session.gate.working_models(self.check.endpoint)
        return working[working.index(self.model) - 1]

    def _unavailable_model(self) -> str:
        if not self.session.settings.unavailable_model:
            raise NotChecked("needs --unavailable-model, a model that is known to be down")
        return self.session.settings.unavailable_model
