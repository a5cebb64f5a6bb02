"""What a run is to check: each case on its routes and models, under the profile."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil
from pathlib import Path

from ..errors import SetupError
from ..model.model_id import ModelId, distinct
from ..routes import Route, provider_routes
from ..settings import Settings
from ..text import printable, suggestion
from .api import BASELINE_RULE, Rule, matches, provider_models, rules
from .cases import Case, bundled_cases, case_files, load_cases
from .expansion import sample
from .profiles import Profile, load_profile

DEMO_MODELS = distinct(["demo-chatml", "demo-tagged"])
ANY_MODEL = ModelId("")


@dataclass(eq=False, slots=True)
class Check:
    """A case on one route and one model."""

    case: Case
    route: Route | None
    model: ModelId
    """Empty if the check picks its own."""
    endpoint: str = field(init=False)
    """The route's name."""
    id: str = field(init=False)

    def __post_init__(self) -> None:
        self.endpoint = self.route.name if self.route else ""
        where = "-".join(filter(None, (self.endpoint, self.model)))
        self.id = f"{self.case.id}[{where}]" if where else self.case.id


@dataclass(frozen=True)
class Plan:
    settings: Settings
    profile: Profile
    models: list[ModelId]
    rules: dict[str, Rule]
    """The API's, and those of the user's own cases."""
    in_profile: set[str]
    selected: set[str]
    """The rules of the profile that --rule leaves."""
    checks: list[Check]
    spared: list[Check]
    """Those that cases with `models: some` leave out in this run."""


def make_plan(settings: Settings, baseline_models: Sequence[str] = ()) -> Plan:
    if settings.corpus and not settings.baseline:
        raise SetupError("--corpus goes with --baseline")
    profile, cases = load_profile(settings.profile), all_cases(settings)
    models = _expected_models(settings, profile, distinct(baseline_models))
    own_rules = {
        case.rule: Rule("must", case.says or "A rule of your own.") for case in cases[::-1] if case.rule not in rules()
    }
    known_rules = rules() | dict(sorted(own_rules.items()))
    _check_names(settings, list(known_rules), models, cases)
    in_profile = {name for name in known_rules if name in own_rules or matches(name, profile.rules)}
    if not settings.baseline:
        in_profile.discard(BASELINE_RULE)
    elif BASELINE_RULE not in in_profile:
        raise SetupError(f"--baseline needs the rule {BASELINE_RULE}, which the profile {settings.profile} leaves out")
    checks: list[Check] = []
    for case in cases:
        if case.rule in in_profile and not set(case.tags) & set(profile.without_tags):
            # A model that only the baseline has is a finding.
            on = distinct([*baseline_models, *models]) if case.rule == BASELINE_RULE else _models_of(case, models)
            checks += [Check(case, route, model) for route in _routes_of(case, profile.routes) for model in on]
    selected = {name for name in in_profile if matches(name, settings.rules or ["*"])}
    spared = _spared(checks, len(models), settings.seed)
    kept = [check for check in checks if check not in spared]
    return Plan(settings, profile, models, known_rules, in_profile, selected, kept, list(spared))


def _spared(checks: list[Check], models: int, seed: int) -> set[Check]:
    """With `models: some`, the models take turns: each meets the case, and each variant meets at least two of them."""
    spared: set[Check] = set()
    dealt = (check for check in checks if check.case.models == "some")
    for family, group in groupby(dealt, lambda check: check.case.family):
        own = list(group)
        variants = [own[at : at + models] for at in range(0, len(own), models)]
        share, first = max(2, ceil(models / len(variants))), zlib.crc32(family.encode()) + seed
        for turn, variant in enumerate(variants):
            chosen = {(first + turn * share + offset) % models for offset in range(share)}
            spared.update(check for position, check in enumerate(variant) if position not in chosen)
    return spared


def _routes_of(case: Case, routes: Sequence[Route]) -> Sequence[Route | None]:
    if case.endpoint == "none":
        return [None]
    return [route for route in routes if case.endpoint in ("both", route.endpoint)]


def _models_of(case: Case, expected: list[ModelId]) -> list[ModelId]:
    if isinstance(case.models, list):
        return [model for model in expected if matches(model, case.models)]
    return [ANY_MODEL] if case.models == "one" or case.property else expected


def _check_names(settings: Settings, rule_names: list[str], models: list[ModelId], cases: list[Case]) -> None:
    """A misspelt name would select, require or excuse nothing, and no one would know."""
    declared = settings.not_applicable
    for glob in (*settings.rules, *settings.require, *(entry["rule"] for entry in declared if "rule" in entry)):
        if _matching(glob, rule_names, "rule") == [BASELINE_RULE] and not settings.baseline:
            raise SetupError(f"the rule {BASELINE_RULE} needs --baseline")
    for glob in (*settings.readings, *settings.template_options):
        _matching(glob, [*models, *provider_models()], "model")
    for case in cases:
        # With --model, a case may well be for a model that this run leaves out.
        if isinstance(case.models, list) and not settings.models and not _models_of(case, models):
            hint = suggestion(case.models[0], models)
            raise SetupError(f"{case.source}: the run has no model {printable(case.models[0])}{hint}")


def _matching(glob: str, names: Sequence[str], kind: str) -> list[str]:
    if not (found := [name for name in names if matches(name, [glob])]):
        raise SetupError(f"no {kind} matches '{printable(glob)}'{suggestion(glob, names)}")
    return found


def all_cases(settings: Settings) -> list[Case]:
    paths = dict.fromkeys(path for folder in settings.cases for path in case_files(Path(folder)))
    cases = load_cases(paths, beside=bundled_cases())
    counting = [route for route in provider_routes().values() if route.purpose == "counting"]
    for case in cases[len(bundled_cases()) :]:
        if case.procedure or case.property or case.endpoint == "none":
            raise SetupError(f"{case.source}: `procedure`, `property` and `endpoint: none` are for the bundled cases")
        for route in filter(None, _routes_of(case, counting)):
            sample(case, route)
    return cases


def _expected_models(settings: Settings, profile: Profile, baseline_models: list[ModelId]) -> list[ModelId]:
    published = {model: model for model in provider_models()}
    with_files = [published.get(model, model) for model in settings.tokenizers]
    hosts_the_providers = (settings.target and profile.is_the_providers) or settings.exact
    if settings.models:
        models = [published.get(model, model) for model in settings.models]
    elif baseline_models:
        models = distinct([*with_files, *baseline_models])
    elif hosts_the_providers and all(model in published for model in with_files):
        models = provider_models()
    elif with_files or not settings.target:
        models = with_files or DEMO_MODELS
    else:
        raise SetupError(f"the profile {settings.profile} expects no models of its own: name the target's with --model")
    for model in with_files:
        if model not in models:
            raise SetupError(f"--tokenizer names {printable(model)}, which is not among the --model ids")
    return models
