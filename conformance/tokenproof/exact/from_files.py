"""A model's right counts, from its own files."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from tokenproof_reference import DEMOS, PINS, LoadError, Model, load_model, locate, published

from ..errors import SetupError, as_setup_error
from ..model.model_id import ModelId
from ..settings import Settings
from ..spec.corpus import Probe
from ..text import printable
from .causes import Mistake, mistakes, other_models
from .flow import Flow
from .model_files import ModelFiles
from .questions import Cause, Expected, Question
from .readings import Choices, Kind, stated_options
from .sweep import plain_sweep
from .tokenizer_causes import tokenizer_mistakes


@dataclass(eq=False)
class FileCounts:
    model: ModelId
    loaded: Model
    source: str | None
    """None for the upstream files of a hosted model."""
    others: list[FileCounts] = field(default_factory=list)
    """The run's other models, whose files a server may have taken by mistake."""
    by: str = "its files"
    _kept: dict[object, Expected | None] = field(default_factory=dict)

    def flow(self, choices: Choices) -> Flow:
        return Flow(self.loaded).under(choices)

    def knows(self, question: Question) -> bool:
        return self.flow({}).determines(question.request) and self.expect(question, {}) is not None

    def expect(self, question: Question, choices: Choices) -> Expected | None:
        if not question.name:
            return self.flow(choices).expect(question)
        key = question, *choices.items()
        if key not in self._kept:
            self._kept[key] = self.flow(choices).expect(question)
        return self._kept[key]

    def is_open(self, question: Question, choices: Choices) -> bool:
        return self.flow(choices).leaves_open(question.request)

    def causes(self, kind: Kind) -> Iterator[Cause]:
        bare = Flow(self.loaded)
        yield from map(_cause, mistakes(bare, kind))
        yield from map(_cause, other_models(bare, kind, [other.loaded for other in self.others]))
        if kind == "texts":
            yield from map(_cause, tokenizer_mistakes(bare, self.folder))

    def origin(self) -> str:
        if self.source is not None:
            return f"Compared with the files in {printable(self.source)}."
        pin = PINS[published(self.model)]
        return (
            f"Compared with the files of {pin.repo} at {pin.revision[:12]}. "
            f"If your build's files differ on purpose, give them with --tokenizer={self.model}=FOLDER."
        )

    @cached_property
    def folder(self) -> Path:
        with as_setup_error(LoadError):
            return locate(self.source or PINS[published(self.model)])

    @cached_property
    def sweep(self) -> list[Probe]:
        """Texts that hold every ordinary token of the vocabulary."""
        with as_setup_error(LoadError):
            return plain_sweep(ModelFiles(self.folder))


def _cause(mistake: Mistake) -> Cause:
    return Cause(mistake.says, partial(_expect_with, mistake), mistake.also_breaks, advice=mistake.advice)


def _expect_with(mistake: Mistake, question: Question, choices: Choices) -> Expected | None:
    return mistake.flow.under(choices).expect(question)


def load_files(settings: Settings, models: list[ModelId]) -> Mapping[ModelId, FileCounts]:
    """For the models whose files are given, or for all under --exact. Raises SetupError."""
    sources = {model: _source(settings, model) for model in models if settings.exact or model in settings.tokenizers}
    with as_setup_error(LoadError), ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(load_model, map(str, sources), sources.values()))
    files = [
        FileCounts(model, replace(own, options=stated_options(settings, model)), source)
        for (model, source), own in zip(sources.items(), loaded, strict=True)
    ]
    for each in files:
        each.others = [other for other in files if other is not each]
    return {each.model: each for each in files}


def _source(settings: Settings, model: ModelId) -> str | None:
    if model in settings.tokenizers:
        return settings.tokenizers[model]
    if published(model) in PINS or published(model) in DEMOS:
        return DEMOS.get(published(model))
    if "/" in model:  # vLLM and SGLang name a model by its hub repo, or by its folder
        return str(model)
    raise SetupError(f"--exact knows no files for {printable(model)}: give --tokenizer {printable(model)}=SOURCE")
