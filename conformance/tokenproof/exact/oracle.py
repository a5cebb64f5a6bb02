"""Holds a target to the exact counts of one model, and explains a mismatch."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from tokenproof_reference import LoadError
from tokenproof_reference.files import locate
from tokenproof_reference.loading import load_model, read_config, read_definition
from tokenproof_reference.model import Model
from tokenproof_reference.registry import DEMOS, PINS
from tokenproof_reference.vocabulary import compile_tokenizer

from ..errors import SetupError, as_setup_error
from ..http.evidence import evidence
from ..http.exchange import Exchange, Request
from ..http.target import Target
from ..once import Once
from ..plan import Plan
from ..report.model import Finding
from ..spec.corpus import Probe, about, corpus
from ..text import excerpt, printable
from .causes import Cause, causes
from .flow import Flow, parsed
from .readings import calibrate, misses, open_points, points, stated_options, under

RULES = {"texts": "count.own-tokenizer", "chats": "count.own-template"}
_ANAGRAMS = {"texts": ("anagrams/in-order", "anagrams/scrambled"), "chats": ("plain/in-order", "plain/scrambled")}


@dataclass(frozen=True)
class Survey:
    """One endpoint's answers to the probes and the corpus, and the readings that they show."""

    probes: dict[str, Exchange]
    samples: dict[str, dict[str, Exchange]]
    """By kind (texts, chats), then by probe id."""
    taken: dict[str, str]
    flow: Flow

    def counted(self, kind: str) -> list[Exchange]:
        return [exchange for exchange in self.samples[kind].values() if exchange.count is not None]


class Oracle:
    def __init__(self, model: Model, source: str | None, target: Target, all_models: list[Model]) -> None:
        self.model, self.source, self._target = model, source, target
        self._others = [other for other in all_models if other is not model]
        self.points = open_points(target.settings, model.id)
        self._bare = Flow(replace(model, options=stated_options(target.settings, model.id)))
        self._usual = under(self._bare, self.points, {})
        self._surveys: Once[Survey] = Once()
        self._mismatches: Once[Finding | None] = Once()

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
        return self._surveys(endpoint, lambda: self._survey(endpoint))

    def unusual_readings(self, endpoint: str) -> dict[str, str]:
        return {point: name for point, name in self.survey(endpoint).taken.items() if name != points()[point].usual}

    def mismatch(self, endpoint: str, kind: str) -> Finding | None:
        """What is wrong with the counts of the corpus."""
        return self._mismatches((endpoint, kind), lambda: self._explain(endpoint, kind))

    def judge(self, exchange: Exchange) -> list[Finding]:
        """Any other request's count."""
        request, endpoint = exchange.request, exchange.request.endpoint
        if str(request.model).lower() != self.model.id.lower() or not self._usual.determines(request):
            return []
        if endpoint not in self._surveys and not misses(self._usual, exchange):
            return []
        survey = self.survey(endpoint)
        if not misses(survey.flow, exchange):
            return []
        kind = "texts" if isinstance(parsed(request), str) else "chats"
        if known := self.mismatch(endpoint, kind) or self.mismatch(endpoint, "texts"):
            return [known]
        # Two readings can agree on the probes and on the whole corpus, and part only here.
        seen = [*survey.probes.values(), *survey.counted("chats"), *survey.counted("texts")]
        for point in self.points:
            for name, reading in point.readings.items():
                flow = under(self._bare, self.points, survey.taken | {point.name: name})
                if "skips" not in reading and not any(misses(flow, other) for other in (exchange, *seen)):
                    return []
        return [self._finding(kind, survey.flow, [exchange], None)]

    def _survey(self, endpoint: str) -> Survey:
        def asked(probes: list[Probe]) -> dict[str, Exchange]:
            requests = {probe.id: probe.request(endpoint, self.model.id) for probe in probes}
            usable = {
                name: r
                for name, r in requests.items()
                if self._usual.determines(r) and self._usual.count(r) is not None
            }
            return dict(zip(usable, self._target.ask_all(list(usable.values())), strict=True))

        samples = {kind: asked([p for p in corpus(kind) if p.id not in about()["not_exact"]]) for kind in RULES}
        own = [point.probe for point in self.points if endpoint == "tokenize" or not isinstance(point.probe.input, str)]
        probes = {
            name.partition("/")[2]: exchange for name, exchange in asked(own).items() if exchange.count is not None
        }
        for name, exchange in probes.items():
            samples["texts" if isinstance(parsed(exchange.request), str) else "chats"][f"readings/{name}"] = exchange
        counted = [exchange for exchange in samples["chats"].values() if exchange.count is not None]
        taken = calibrate(self._bare, self.points, probes, counted)
        return Survey(probes, samples, taken, under(self._bare, self.points, taken))

    def _explain(self, endpoint: str, kind: str) -> Finding | None:
        survey = self.survey(endpoint)
        samples = sorted(survey.counted(kind), key=lambda exchange: len(exchange.request.body))
        if not (wrong := [exchange for exchange in samples if misses(survey.flow, exchange)]):
            return None
        partial: tuple[int, Cause] | None = None
        for cause in causes(self._bare, wrong, self._others, lambda: self._unnormalised):
            explained = self._explained(cause, survey, samples, wrong)
            if explained == len(wrong):
                return self._finding(kind, survey.flow, wrong, cause)
            if explained > (partial[0] if partial else len(wrong) / 2):
                partial = explained, cause
        anagrams = [survey.samples[kind].get(name) for name in _ANAGRAMS[kind]]
        if all(anagrams) and len({e.count for e in anagrams if e}) < len(
            {survey.flow.count(e.request) for e in anagrams if e}
        ):
            estimate = Cause(
                "the count is an estimate: it stays the same when letters are shuffled", self._bare, RULES["texts"]
            )
            return self._finding(kind, survey.flow, wrong, estimate)
        if partial:
            finding = self._finding(kind, survey.flow, wrong, partial[1])
            return structs.replace(
                finding, detail=f"This explains {partial[0]} of the {len(wrong)} differing counts.\n{finding.detail}"
            )
        return self._finding(kind, survey.flow, wrong, None)

    def _explained(self, cause: Cause, survey: Survey, samples: list[Exchange], wrong: list[Exchange]) -> int:
        """How many wrong counts the cause accounts for; none if it would make a right one wrong."""
        flow = under(cause.flow, self.points, survey.taken)
        if all(flow.count(e.request) == survey.flow.count(e.request) for e in wrong):
            return 0
        # The mistake may have hidden the target's readings from the probes.
        if any(flow.count(e.request) != survey.flow.count(e.request) for e in survey.probes.values()):
            flow = under(cause.flow, self.points, calibrate(cause.flow, self.points, survey.probes, []))
        unexplained = 0
        for exchange in samples:
            if flow.determines(exchange.request) and flow.count(exchange.request) != exchange.count:
                unexplained += 1
                if exchange not in wrong or unexplained > len(wrong) / 2:
                    return 0
        return len(wrong) - unexplained

    def _finding(self, kind: str, flow: Flow, wrong: list[Exchange], cause: Cause | None) -> Finding:
        smallest = wrong[0]
        summary = (
            cause.says if cause else f"{kind} are not counted as the model's files count them; no known cause fits"
        )
        prompt = "".join(text for text, _ in flow.lay_out(smallest.request)[1])
        lines = [
            f"The smallest differing request{f' of {len(wrong)}' * (len(wrong) > 1)} should be counted as:",
            f"  {excerpt(prompt, 1500)}",
        ]
        if self.source is None:
            lines.append(f"The pinned files of {self.model.id} were verified {PINS[self.model.id].verified}.")
        return Finding(
            RULES[kind],
            printable(summary),
            f"{flow.count(smallest.request):,}",
            f"{smallest.count:,}",
            [evidence(self._target, "smallest", smallest)],
            detail="\n".join(lines),
            cause=summary if cause else f"{summary} {self.model.id}",
            also_breaks=cause.also_breaks if cause else "",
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
    return {model.id: Oracle(model, sources[model.id], target, models) for model in models}
