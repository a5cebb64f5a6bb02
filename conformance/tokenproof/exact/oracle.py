"""Holds a target to the exact counts of one model, and explains a mismatch."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

from tokenproof_reference import LoadError
from tokenproof_reference.files import locate
from tokenproof_reference.loading import load_model, read_config, read_definition
from tokenproof_reference.model import Model
from tokenproof_reference.registry import DEMOS, PINS
from tokenproof_reference.vocabulary import compile_tokenizer

from ..errors import SetupError, as_setup_error
from ..client.evidence import evidence
from ..model.exchange import Exchange, Request
from ..client.target import Target
from ..once import Once
from ..plan import Plan
from ..model.report import Finding
from ..spec.corpus import about
from ..text import counted, excerpt, printable, some
from .causes import causes
from .determined import has_only_known_parts
from .diagnosis import diagnose
from .flow import Flow
from .readings import misses, open_points, points, stated_options, under
from .survey import Survey, kind_of, take_survey

RULES = {"texts": "count.own-tokenizer", "chats": "count.own-template"}


class Oracle:
    def __init__(
        self, model: Model, source: str | None, target: Target, all_models: list[Model], left_out: list[str]
    ) -> None:
        self.model, self.source, self._target = model, source, target
        self._left_out = left_out
        self._others = [other for other in all_models if other is not model]
        self.points = open_points(target.settings, model.id)
        self._bare = Flow(replace(model, options=stated_options(target.settings, model.id)))
        self._usual = under(self._bare, self.points, {})
        self._surveys: Once[Survey] = Once()
        self._findings: Once[Finding | None] = Once()

    def counts(self, requests: dict[str, Request]) -> dict[str, int]:
        """Empty unless the model's files count them all."""
        counts = {
            name: self._usual.count(r) if r.endpoint in ("tokenize", "count_tokens") else None
            for name, r in requests.items()
        }
        return {} if None in counts.values() else {name: count or 0 for name, count in counts.items()}

    def refuses(self, request: Request) -> bool:
        return self.model.layout is not None and self._usual.count(request) is None

    def determines(self, request: Request) -> bool:
        """Whether every correct server counts the request."""
        strictest = replace(self._usual, reading=self._usual.reading.extended({"skips": "last-assistant"}))
        return self._usual.count(request) is not None and strictest.determines(request)

    def survey(self, endpoint: str) -> Survey:
        return self._surveys(
            endpoint, lambda: take_survey(self._target, endpoint, self._bare, self.points, self._left_out)
        )

    def unusual_readings(self, endpoint: str) -> dict[str, str]:
        return {point: name for point, name in self.survey(endpoint).taken.items() if name != points()[point].usual}

    def mismatch(self, endpoint: str, kind: str) -> Finding | None:
        """What is wrong with the counts of the corpus."""

        def compare() -> Finding | None:
            survey = self.survey(endpoint)
            wrong = [exchange for exchange in survey.counted(kind) if misses(survey.flow, exchange)]
            return self._finding(survey, kind, sorted(wrong, key=lambda e: len(e.request.body))) if wrong else None

        return self._findings((endpoint, kind), compare)

    def judge(self, exchange: Exchange) -> list[Finding]:
        """Any other request's count. The survey is not taken while the reference's readings hold."""
        request, endpoint = exchange.request, exchange.request.endpoint
        if str(request.model).lower() != self.model.id.lower() or not has_only_known_parts(
            endpoint, request.value or {}
        ):
            return []
        if endpoint not in self._surveys and not misses(self._usual, exchange):
            return []
        survey = self.survey(endpoint)
        if not misses(survey.flow, exchange):
            return []
        kind = kind_of(request)
        if known := self.mismatch(endpoint, kind) or self.mismatch(endpoint, "texts"):
            return [known]
        if survey.allows(exchange):
            return []
        first = self._findings((endpoint, kind, "beyond the corpus"), lambda: self._finding(survey, kind, [exchange]))
        return [first] if first else []

    def _finding(self, survey: Survey, kind: str, wrong: list[Exchange]) -> Finding:
        # One count from beyond the corpus would fit some cause by chance.
        in_corpus = wrong[0] in survey.counted(kind)
        candidates = causes(self._bare, wrong, self._others, lambda: self._unnormalised) if in_corpus else ()
        cause, explained = diagnose(survey, kind, wrong, candidates)
        smallest, unknown = wrong[0], f"{kind} are not counted as the model's files count them; no known cause fits"
        prompt = "".join(text for text, _ in survey.flow.lay_out(smallest.request)[1])
        lines = [f"That explains {explained} of the {len(wrong)} differing counts."] * bool(
            cause and explained < len(wrong)
        )
        if differing := [name for name, exchange in survey.samples[kind].items() if exchange in wrong]:
            lines.append(f"Of the corpus, these differ: {some(differing, 6)}.")
        lines += [
            f"Of {counted(len(wrong), 'differing request')}, this is the smallest. Its prompt should be:",
            f"  {excerpt(prompt, 1500)}",
        ]
        if pin := PINS.get(self.model.id):
            lines.append(f"Our counts for {self.model.id} were verified {pin.verified}.")
        return Finding(
            RULES[kind],
            printable(cause.says if cause else unknown),
            f"{survey.flow.count(smallest.request):,}",
            f"{smallest.count:,}",
            [evidence(self._target, "smallest", smallest)],
            detail="\n".join(lines),
            cause=cause.says if cause else f"{unknown} {self.model.id}",
            also_breaks=cause.also_breaks if cause else "",
            model=self.model.id,
        )

    @cached_property
    def _unnormalised(self) -> Model:
        folder = locate(self.source or PINS[self.model.id])
        definition = json.loads(read_definition(folder))
        if not definition.get("normalizer") or definition["normalizer"].get("normalizers") == []:
            return self._bare.model
        tokenizer = compile_tokenizer(json.dumps(definition | {"normalizer": None}), read_config(folder))
        return replace(self._bare.model, vocabulary=replace(self.model.vocabulary, tokenizer=tokenizer))


def load_oracles(plan: Plan, target: Target) -> dict[str, Oracle]:
    given = {model.lower(): source for model, source in plan.settings.tokenizers.items()}
    sources: dict[str, str | None] = {}
    for model in plan.models:
        if model.lower() in given or (plan.settings.exact and (model in PINS or model in DEMOS)):
            sources[model] = given.get(model.lower(), DEMOS.get(model))
        elif plan.settings.exact:
            raise SetupError(
                f"--exact knows no files for {printable(model)}: give --tokenizer {printable(model)}=SOURCE"
            )
    with as_setup_error(LoadError), ThreadPoolExecutor(4) as pool:
        models = list(pool.map(load_model, sources, sources.values()))
    left_out = [*about()["not_exact"], *(f"{tag}/*" for tag in plan.profile.without_tags)]
    return {model.id: Oracle(model, sources[model.id], target, models, left_out) for model in models}
