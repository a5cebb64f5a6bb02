"""When a check fails because the model's own template leaves something out or refuses it."""

from functools import cache

import msgspec

from ..model.failure import Failure
from ..spec import features
from ..spec.api import matches, provider_models, shared
from . import exact
from .checker import Checker
from .endings import NotApplicable

# Other rules' cases hold tools and calls too. Declaring one of these rules not applicable covers them.
FEATURES_OF_RULES = {"tools.definitions": {features.TOOLS}, "tools.history": {features.CALL, features.RESULT}}


class _Habit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    says: str
    cases: list[str] = []
    features: list[str] = []


@cache
def _habits() -> list[_Habit]:
    return msgspec.convert(shared("template-habits"), list[_Habit])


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
    if checker.model in provider_models() or exact.has_template(checker):
        return
    for habit in _habits():
        if _is_case(checker.case.id, habit.cases) or subject_of(failure).intersection(habit.features):
            failure.level = "should"
            failure.detail = f"{habit.says} If this model's does, --tokenizer={checker.model}=FOLDER shows it."
            return


def _known_limit(checker: Checker, failure: Failure) -> str:
    for model, reason in checker.case.void_for.items():
        if checker.model == model and not exact.has_template(checker):
            return reason
    for rule, own in FEATURES_OF_RULES.items():
        if (reason := declared_not_applicable(checker, rule)) and subject_of(failure) & own:
            return reason
    return ""


def _is_case(case_id: str, globs: list[str]) -> bool:
    return matches(case_id, [*globs, *(f"{glob}/*" for glob in globs)])


def declared_not_applicable(checker: Checker, rule: str, case_id: str = "") -> str:
    for entry in checker.session.settings.not_applicable:
        subjects = {"rule": rule, "case": case_id, "model": checker.model}
        if all(_is_case(name, [entry[key]]) for key, name in subjects.items() if key in entry):
            return f"declared: {entry['reason']}"
    return ""
