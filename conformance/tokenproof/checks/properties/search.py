"""Runs a property. Its cases are generated first and sent with all others; one that fails is then shrunk."""

import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

import yaml
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky
from hypothesis.internal.conjecture import providers

from ...client.sender import GaveUp
from ...model.exchange import Breakdown, encode
from ...model.failure import Failure
from ...model.model_id import ModelId
from ...routes import NotOnRoute
from ...schemas import Json
from .. import exact
from ..checker import Checker
from ..endings import Blocked, NotApplicable, NotChecked
from ..judge import judge, queue_requests
from ..template_limits import declared_not_applicable
from . import generated_cases

MAX_SHRINK_REQUESTS = 300

_HOME = tempfile.TemporaryDirectory()
set_hypothesis_home_dir(_HOME.name)
# Hypothesis also draws the constants of whichever modules are loaded by then. A seed must mean the same everywhere.
providers._get_local_constants = lambda: providers._local_constants


class _Failed(Exception):
    pass


class _Stop(BaseException):
    """Passes through Hypothesis, which would take an Exception for a failure to shrink."""


@cache
def _strategy(name: str, endpoint: str) -> st.SearchStrategy[Json]:
    return st.composite(getattr(generated_cases, name))(*filter(None, [endpoint]))


def _search(name: str, endpoint: str, chosen_seed: int, examples: int, try_case: Callable[[Json], object]) -> None:
    @seed(f"{chosen_seed} {name} {endpoint}")
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(_strategy(name, endpoint))
    def holds(drawn: Json) -> None:
        try_case(drawn)

    with suppress(_Failed, _Stop, Flaky):
        holds()


@lru_cache(32)
def _generated(name: str, endpoint: str, chosen_seed: int, examples: int) -> list[Json]:
    drawn: list[Json] = []
    _search(name, endpoint, chosen_seed, examples, drawn.append)
    return drawn


def _search_terms(checker: Checker) -> tuple[str, str, int, int]:
    name, options = checker.check.case.property, checker.session.settings
    takes_endpoint = getattr(generated_cases, name) in generated_cases.WRITTEN_FOR_EACH_ENDPOINT
    return name, checker.route.endpoint if takes_endpoint else "", options.seed, options.examples


def _example(checker: Checker, drawn: Json, model: ModelId) -> Checker:
    return Checker(checker.session, checker.check, replace(checker.check.case, property="", **drawn), model)


def generate(checker: Checker) -> None:
    """The models take turns at the cases."""
    models = _models(checker)
    first_turn = zlib.crc32(checker.check.id.encode()) + checker.session.settings.seed
    for turn, drawn in enumerate(_generated(*_search_terms(checker)), first_turn):
        checker.examples.append(_example(checker, drawn, models[turn % len(models)]))


def queue_examples(checker: Checker) -> None:
    for example in checker.examples:
        with suppress(NotOnRoute):
            queue_requests(example)
    checker.examples = [example for example in checker.examples if example.pending]
    if not checker.examples:
        raise NotOnRoute


def judge_examples(checker: Checker) -> None:
    endings: list[Exception] = []
    for example in checker.examples:
        try:
            judge(example)
        except (NotApplicable, NotChecked) as ending:
            endings.append(ending)
        checker.failures += example.failures
    if len(endings) == len(checker.examples):
        raise endings[0]


def _models(checker: Checker) -> list[ModelId]:
    case, session = checker.case, checker.session
    checkers = [Checker(session, checker.check, case, model) for model in session.smoke.working_models(checker.route)]
    if case.property.startswith("exact_"):
        checkers = list(filter(exact.has_files if case.property == "exact_text" else exact.has_template, checkers))
        if not checkers:
            raise NotOnRoute  # with no files there is nothing to compare, and the corpus's check says so
    reasons = {each.model: declared_not_applicable(each, case.rule, case.id) for each in checkers}
    if all(reasons.values()):
        raise NotApplicable(next(iter(reasons.values())))
    return [model for model, reason in reasons.items() if not reason]


def shrunk(checker: Checker, failure: Failure) -> Failure:
    """The same kind of failure on the smallest case that Hypothesis finds, with that case ready to keep."""
    first = next(example for example in checker.examples if failure in example.failures)
    found, requests = [(first, failure)], 0

    def try_case(drawn: Json) -> None:
        nonlocal requests
        example = _example(checker, drawn, first.model)
        if len(found) > 1 and (requests := requests + len(example.case.requests)) > MAX_SHRINK_REQUESTS:
            raise _Stop
        try:
            queue_requests(example)
            checker.target.flush()
            judge(example)
        except NotApplicable, NotChecked, NotOnRoute:
            return
        except Blocked, GaveUp:
            raise _Stop from None
        for again in example.failures:
            if (again.rule, again.symptom, again.level) == (failure.rule, failure.symptom, failure.level):
                found.append((example, again))
                raise _Failed

    hangs = any(exchange.answer.breakdown is Breakdown.TIMEOUT for exchange in failure.exchanges.values())
    if not (failure.fatal or hangs):
        _search(*_search_terms(checker), try_case)
    smallest, failure = min(found, key=lambda pair: len(encode(pair[0].case.requests)))
    return replace(failure, detail="\n".join(filter(None, (failure.detail, _as_yaml(smallest)))))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _as_yaml(example: Checker) -> str:
    case = example.case
    kept: Json = {"id": f"{case.id.rpartition('/')[2]}-found", "rule": case.rule, "endpoint": case.endpoint}
    kept |= {"requests": case.requests, "expect": case.expect}
    if case.races:
        kept["races"] = case.races
    text = yaml.dump([kept], Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=110)
    origin = f"# Found on {example.model} with --seed={example.session.settings.seed}."
    return f"{origin} Keep it in a folder for --cases.\n{text}".rstrip()
