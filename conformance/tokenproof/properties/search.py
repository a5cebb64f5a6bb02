"""Runs a property: generates cases, shrinks the first that fails, and prints it ready to keep."""

import tempfile
from contextlib import suppress
from dataclasses import replace

import msgspec
import yaml
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky
from hypothesis.internal.conjecture import providers

from ..checks.exact import NO_FILES
from ..checks.judge import judge
from ..checks.outcomes import NotApplicable, NotChecked
from ..checks.session import Attempt
from ..checks.void import declared_void
from ..http.exchange import encode
from ..report.model import Finding
from ..schemas import Json
from . import relations

MAX_SHRINK_REQUESTS = 300

_HOME = tempfile.TemporaryDirectory()
set_hypothesis_home_dir(_HOME.name)
# Hypothesis also draws the constants of whichever modules are loaded by then. A seed must mean the same everywhere.
providers._get_local_constants = lambda: providers._local_constants


class _Failed(Exception):
    pass


class _Stop(BaseException):
    """Passes through Hypothesis, which would take an Exception for a failure to shrink."""


class _Search:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.failures: list[tuple[Json, str, list[Finding]]] = []
        self.obstacle: Exception | None = None
        self.judged = self.shrink_requests = 0

    def try_case(self, model: str, drawn: Json) -> None:
        case = replace(self.attempt.case, property="", **drawn)
        if self.failures:
            self.shrink_requests += len(case.requests) * (1 + case.races)
            if self.shrink_requests > MAX_SHRINK_REQUESTS:
                raise _Stop
        example = self.attempt.with_case(case, model)
        try:
            judge(example, example.trial())
            self.judged += 1
        except (NotApplicable, NotChecked):
            pass
        except Exception as obstacle:
            self.obstacle = obstacle
            raise _Stop from None
        causes = {finding.cause for finding in self.attempt.findings}
        self.attempt.findings += [f for f in example.findings if f.rule != case.rule and f.cause not in causes]
        if own := [finding for finding in example.findings if finding.rule == case.rule]:
            self.failures.append((drawn, model, own))
            if own[0].fatal or "no whole answer" in own[0].actual:
                raise _Stop
            raise _Failed


def search(attempt: Attempt) -> None:
    options, models, state = attempt.session.settings, _models(attempt), _Search(attempt)
    cases = st.composite(getattr(relations, attempt.case.property))(attempt.check.endpoint)

    @seed(f"{options.seed} {attempt.check.id}")
    @settings(
        max_examples=options.examples,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.sampled_from(models))
    def holds(drawn: Json, model: str) -> None:
        state.try_case(model, drawn)

    with suppress(_Failed, _Stop, Flaky):
        holds()
    if state.failures:
        drawn, model, (finding, *_) = min(state.failures, key=lambda failure: len(encode(failure[0])))
        detail = "\n".join(filter(None, (finding.detail, _as_yaml(attempt, drawn, model))))
        attempt.findings.append(msgspec.structs.replace(finding, detail=detail))
    elif state.obstacle:
        raise state.obstacle
    elif not state.judged:
        raise NotApplicable("the models' own templates void every generated case")


def _models(attempt: Attempt) -> list[str]:
    case, endpoint, oracles = attempt.case, attempt.check.endpoint, attempt.session.oracles
    models = attempt.session.gate.working_models(endpoint)
    if case.property.startswith("exact_"):
        models = [m for m in models if m in oracles and (oracles[m].model.layout or case.property == "exact_text")]
        if not models:
            raise NotChecked(NO_FILES)
    reasons = {model: declared_void(attempt.with_case(case, model), case.rule, case.id) for model in models}
    if all(reasons.values()):
        raise NotApplicable(reasons[models[0]])
    return [model for model in models if not reasons[model]]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _as_yaml(attempt: Attempt, drawn: Json, model: str) -> str:
    case = attempt.case
    kept = {"id": f"{case.id.rpartition('/')[2]}-found", "rule": case.rule, "endpoint": case.endpoint, **drawn}
    text = yaml.dump([kept], Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=110)
    origin = f"# Found on {model} with --seed={attempt.session.settings.seed}."
    return f"{origin} Keep it in a folder for --cases.\n{text}".rstrip()
