"""When a check fails because the model's own template leaves something out or refuses it."""

from dataclasses import dataclass, field

from ..model.failure import Failure
from ..model.model_id import ModelId
from ..spec import features
from ..spec.api import matches, provider_models
from . import exact
from .checker import Checker
from .endings import NotApplicable
from .session import Session
from .template_habits import Effect, Habit, has_habit, has_loss, known_traits


@dataclass
class Losses:
    """What the models of unknown template were found to lose or refuse altogether."""

    rules: dict[ModelId, set[str]] = field(default_factory=dict)
    """Those to declare not applicable, if the template is the cause."""
    failures: set[Failure] = field(default_factory=set)


def subject_of(failure: Failure) -> features.Features:
    """What the failed comparison varied; for one conversation, all that it holds."""
    names = failure.mismatch.compared if failure.mismatch else list(failure.exchanges)[:1]
    requests = [failure.exchanges[name].request for name in names]
    if len(requests) == 2 and requests[0].route == requests[1].route:
        return features.differing(*requests) or features.features(requests[1])
    return features.features(requests[0])


def allow_for_the_template(checker: Checker, failure: Failure) -> None:
    """Withdraws the failure if the template is known to be its cause, and makes it a warning if it may be."""
    if reason := _known_limit(checker, failure):
        checker.failures.remove(failure)
        raise NotApplicable(reason)
    effect = _effect(failure)
    if not effect or checker.model in provider_models() or exact.has_template(checker):
        return
    if habit := fitting_habit(checker, failure, effect):
        failure.level = "should"
        failure.detail = f"{habit.says}\nTo see whether this model's does, give --tokenizer={checker.model}=FOLDER."
        return
    possible = (loss for loss in known_traits().losses if loss.feature in subject_of(failure))
    if rules := {loss.rule for loss in possible if has_loss(checker, loss, effect)}:
        lost = losses(checker.session)
        lost.rules.setdefault(checker.model, set()).update(rules)
        lost.failures.add(failure)


def losses(session: Session) -> Losses:
    return session.once("losses", Losses)


def fitting_habit(checker: Checker, failure: Failure, effect: Effect) -> Habit | None:
    subject = subject_of(failure)
    name = failure.mismatch.compared[-1] if failure.mismatch else next(iter(failure.exchanges))
    held = features.features(failure.exchanges[name].request)
    for habit in known_traits().habits:
        fits_the_case = not habit.cases or _is_case(checker.case.id, habit.cases)
        fits_the_request = habit.beside <= held and (not habit.about or habit.about & subject)
        if habit.effect == effect and fits_the_case and fits_the_request and has_habit(checker, habit):
            return habit
    return None


def _effect(failure: Failure) -> Effect | None:
    """None if it is nothing that a template brings about."""
    mismatch = failure.mismatch
    if mismatch is None:
        return "refused" if next(iter(failure.exchanges.values())).answer.status in (400, 422) else None
    if mismatch.is_near:
        return None
    return "too high" if mismatch.excess > 0 else "too low"


def _known_limit(checker: Checker, failure: Failure) -> str:
    for model, reason in checker.case.void_for.items():
        if checker.model == model and not exact.has_template(checker):
            return reason
    # Other rules' cases hold tools and calls too. Declaring the rule of a loss not applicable covers them.
    for loss in known_traits().losses:
        if (reason := declared_not_applicable(checker, loss.rule)) and loss.feature in subject_of(failure):
            return reason
    return ""


def _is_case(case_id: str, globs: list[str]) -> bool:
    return matches(case_id, [*globs, *(f"{glob}/*" for glob in globs)])


def declared_not_applicable(checker: Checker, rule: str, case_id: str = "") -> str:
    for entry in checker.session.settings.not_applicable:
        fits = matches(rule, [entry.get("rule", "*")]) and matches(checker.model, [entry.get("model", "*")])
        if fits and _is_case(case_id, [entry.get("case", "*")]):
            return f"declared: {entry['reason']}"
    return ""
