"""Opens the OLD and NEW of a diff, and decides which models are compared."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..errors import SetupError
from ..model.model_id import ModelId, distinct
from ..model.progress import Progress
from ..settings import Settings, base_url
from ..text import printable, some
from .baseline import Baseline, read_baseline
from .local import Local
from .side import Side
lazy from ..client.target import Target
lazy from .live import Live, ask_ahead, connect, counting_models

_NO_ID = ModelId("model")


class Operands:
    def __init__(self, old: str, new: str, settings: Settings, progress: Progress, stack: ExitStack) -> None:
        """Leaving `stack` ends the traffic to servers."""
        self._words, self._profile = (old, new), settings.profile
        self._baselines = {word: read_baseline(Path(word)) for word in self._words if _is_baseline(word)}
        self._targets: dict[str, Target] = {}
        named = [model for baseline in self._baselines.values() for model in baseline.models]
        expected, listed = settings.models or distinct(named), []
        for url in dict.fromkeys(filter(_is_url, self._words)):
            connection = connect(replace(settings, target=base_url(url)), expected, progress)
            self._targets[url], served = stack.enter_context(connection)
            named += served
            listed += counting_models(self._targets[url])
        self.models = settings.models or distinct(named) or [_NO_ID]
        self.unasked = [] if settings.models else [model for model in distinct(listed) if model not in self.models]
        if len(self.models) > 1 and set(self._words) - self._baselines.keys() - self._targets.keys():
            choices = printable(some(self.models))
            raise SetupError(f"a folder or repo holds one model: say with --model which of {choices}")
        for target in self._targets.values():
            ask_ahead(target, self.models)

    def sides(self, model: ModelId) -> tuple[Baseline | Side | None, Baseline | Side | None]:
        """None for one that lacks the model."""
        return self._side(self._words[0], model), self._side(self._words[1], model)

    def name_of(self, model: ModelId) -> str:
        """Two folders or repos hold a model without an id, which goes by their names."""
        if model is not _NO_ID:
            return str(model)
        return " -> ".join(dict.fromkeys(map(_short_name, self._words)))

    def _side(self, word: str, model: ModelId) -> Baseline | Side | None:
        if word in self._baselines:
            return self._baselines[word] if model in self._baselines[word].models else None
        if word not in self._targets:
            return Local(model, word, self._profile, _short_name(word))
        live = Live(self._targets[word], model)
        return live if live.knows_model() else None


def _is_url(word: str) -> bool:
    return "://" in word


def _is_baseline(word: str) -> bool:
    """A tokenizer.json is not one, and the loader says what to give instead."""
    path = Path(word)
    if _is_url(word) or path.name == "tokenizer.json":
        return False
    return os.path.isfile(word) or path.suffix.lower() == ".json"


def _short_name(word: str) -> str:
    return os.path.basename(os.path.abspath(word)) if os.path.isdir(word) else word
