"""What a run is to check: each case on its endpoints and models, under the profile."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .errors import SetupError
from .http.exchange import GENERATING
from .settings import Settings
from .spec.api import BASELINE_RULE, Profile, api, load_profile, matches, rules
from .spec.cases import Case, bundled_cases, case_files, load_cases
from .spec.trial import Trial, expand, model_forms
from .text import printable, suggestion

DEMO_MODELS = ["demo-chatml", "demo-tagged"]


@dataclass(frozen=True)
class Check:
    case: Case
    endpoint: str
    model: str
    """Empty if the check picks its own."""

    @cached_property
    def id(self) -> str:
        where = "-".join(filter(None, (self.endpoint, self.model)))
        return f"{self.case.id}[{where}]" if where else self.case.id

    @property
    def phase(self) -> int:
        """Checks of phase 0 run side by side. The others would disturb them or each other, and run alone."""
        if "paid" in self.case.tags:
            return 3
        return 2 if self.case.alone else int("large" in self.case.tags)


@dataclass(frozen=True)
class Plan:
    settings: Settings
    profile: Profile
    models: list[str]
    checks: list[Check]

    def in_profile(self, rule: str) -> bool:
        return matches(rule, self.profile.rules) and (rule != BASELINE_RULE or bool(self.settings.baseline))

    def selects(self, rule: str) -> bool:
        return self.in_profile(rule) and matches(rule, self.settings.rules or ["*"])

    def paid_calls(self, checks: list[Check]) -> int:
        paid = (check for check in checks if "paid" in check.case.tags and self.settings.paid)
        return sum(r.endpoint in GENERATING for c in paid for r in sample(c.case, c.endpoint).requests.values())


def sample(case: Case, endpoint: str, model: str = "MODEL") -> Trial:
    """The case expanded without a target."""
    forms = model_forms(model, lambda: "OTHER-MODEL", lambda: "UNAVAILABLE-MODEL")
    return expand(case, endpoint, forms, listener="http://listener.invalid")


def make_plan(settings: Settings) -> Plan:
    profile = load_profile(settings.profile)
    baseline_models = _baseline_models(settings)
    models = _expected_models(settings, profile, baseline_models)
    for glob in (*settings.rules, *settings.require, *(e["rule"] for e in settings.not_applicable if "rule" in e)):
        if _matching(glob, list(rules()), "rule") == [BASELINE_RULE] and not settings.baseline:
            raise SetupError(f"the rule {BASELINE_RULE} needs --baseline")
    for glob in (*settings.readings, *settings.template_options):
        _matching(glob, [*models, *api().models], "model")
    plan = Plan(settings, profile, models, [])
    for case in all_cases(settings):
        if not plan.in_profile(case.rule) or set(case.tags) & set(profile.without_tags):
            continue
        own = [""] if case.models == "one" or case.property else models
        if case.rule == BASELINE_RULE:  # a model that only one side has is a finding
            own = list({model.lower(): model for model in (*baseline_models, *models)}.values())
        endpoints = [endpoint for endpoint in case.endpoints() if not endpoint or endpoint in profile.endpoints]
        plan.checks.extend(Check(case, endpoint, model) for endpoint in endpoints for model in own)
    return plan


def _matching(glob: str, names: list[str], kind: str) -> list[str]:
    if not (found := [name for name in names if matches(name, [glob])]):
        raise SetupError(f"no {kind} matches '{printable(glob)}'{suggestion(glob, names)}")
    return found


def all_cases(settings: Settings) -> list[Case]:
    paths = dict.fromkeys(path for folder in settings.cases for path in case_files(Path(folder)))
    cases = load_cases(paths, beside=bundled_cases())
    for case in cases[len(bundled_cases()) :]:
        if case.procedure or case.property or case.endpoint == "none":
            raise SetupError(f"{case.source}: `procedure`, `property` and `endpoint: none` are for the bundled cases")
        for endpoint in case.endpoints():
            sample(case, endpoint)
    return cases


def _baseline_models(settings: Settings) -> list[str]:
    if not settings.baseline:
        if settings.corpus:
            raise SetupError("--corpus goes with --baseline")
        return []
    from .regression.baseline import read_baseline

    return list(read_baseline(Path(settings.baseline)).models)


def _expected_models(settings: Settings, profile: Profile, baseline_models: list[str]) -> list[str]:
    twelve = {model.lower(): model for model in api().models}
    with_files = [twelve.get(model.lower(), model) for model in settings.tokenizers]
    hosts_the_twelve = (settings.target and profile.expects_the_twelve) or settings.exact
    if settings.models:
        models = [twelve.get(model.lower(), model) for model in settings.models]
    elif baseline_models:
        models = list({model.lower(): model for model in (*with_files, *baseline_models)}.values())
    elif hosts_the_twelve and all(model in api().models for model in with_files):
        models = api().models
    elif with_files or not settings.target:
        models = with_files or DEMO_MODELS
    else:
        raise SetupError(f"the profile {settings.profile} expects no models of its own: name the target's with --model")
    for model in with_files:
        if model.lower() not in map(str.lower, models):
            raise SetupError(f"--tokenizer names {printable(model)}, which is not among the --model ids")
    return models
