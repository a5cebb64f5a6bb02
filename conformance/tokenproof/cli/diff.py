from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from tokenproof_reference import LoadError

from . import options
from ..errors import SetupError, as_setup_error
from ..regression.baseline import Baseline, Record, read_baseline
from ..regression.compare import ask_again, compare_sides
from ..regression.comparison import Comparison
from ..regression.local import Local
from ..regression.own_corpus import own_probes
from ..regression.sides import Side
from ..regression.witness import witness
from ..settings import Settings, base_url, load_settings
from ..spec.corpus import Probe
from ..text import printable, some

UNNAMED = "model"


@dataclass(frozen=True)
class _Operand:
    side: Callable[[str], Baseline | Side | None]
    """None if the operand lacks the model."""
    models: list[str]
    """Empty for a folder or a repo, which holds one model without an id."""
    listed: Sequence[str] = ()
    """The models that a server says it counts."""


def run(arguments: Namespace) -> int:
    settings = load_settings(options.given(arguments))
    own, differs = own_probes(settings.corpus), False
    with ExitStack() as stack, as_setup_error(LoadError):
        stored = {word: read_baseline(Path(word)) for word in (arguments.old, arguments.new) if _is_baseline(word)}
        expected = settings.models or [model for baseline in stored.values() for model in baseline.models]
        old, new = (
            _stored(stored[word]) if word in stored else _asked(word, settings, expected, stack)
            for word in (arguments.old, arguments.new)
        )
        models = settings.models or list({m.lower(): m for m in (*old.models, *new.models)}.values()) or [UNNAMED]
        if len(models) > 1 and not (old.models and new.models):
            raise SetupError(f"a folder or repo holds one model: say with --model which of {printable(some(models))}")
        for model in models:
            sides = old.side(model), new.side(model)
            if sides == (None, None):
                raise SetupError(f"neither side has the model {printable(model)}")
            if sides[0] is None or sides[1] is None:
                differs, lines = True, [f"missing on the {'old' if sides[0] is None else 'new'} side"]
            else:
                comparison, lines = _compare(model, sides[0], sides[1], own)
                differs |= comparison.differs
            print(f"{printable(model)}: " + "\n  ".join(lines), flush=True)
        unasked = [model for model in (*old.listed, *new.listed) if model.lower() not in map(str.lower, models)]
        if unasked and not settings.models:
            print(f"not compared, as the baseline lacks them: {printable(some(unasked, 12))}")
    return int(differs)


def _is_baseline(word: str) -> bool:
    return "://" not in word and (Path(word).is_file() or word.lower().endswith(".json"))


def _stored(baseline: Baseline) -> _Operand:
    return _Operand(lambda model: baseline if baseline.record(model) else None, list(baseline.models))


def _asked(word: str, settings: Settings, expected: list[str], stack: ExitStack) -> _Operand:
    if "://" not in word:
        return _Operand(lambda model: Local(model, word), [])
    from ..regression.live import Live, connect, counting_models

    target, models = stack.enter_context(connect(replace(settings, target=base_url(word)), expected))
    listed = counting_models(target)
    return _Operand(lambda model: side if (side := Live(target, model)).knows_model() else None, models, listed)


def _compare(model: str, old: Baseline | Side, new: Baseline | Side, own: list[Probe]) -> tuple[Comparison, list[str]]:
    def record(side: Baseline | Side, other: Baseline | Side) -> Record:
        if isinstance(side, Baseline):
            return side.record(model) or Record({})
        assert isinstance(other, Baseline)
        return ask_again(other, side, own, progress=True)[0]

    example, caveats = [], []
    if isinstance(old, Baseline) or isinstance(new, Baseline):
        later = "new" if isinstance(old, Baseline) else "old"
        comparison = Comparison(record(old, new), record(new, old), may_have_more=later)
    else:
        comparison, asked = compare_sides(old, new, own)
        for keys in _by_kind(comparison):
            example += witness(old, new, *asked[min(keys, key=lambda key: len(str(asked[key][0].input)))])
        caveats = [f"not compared: {name}, which one side lacks" for name in {*old.endpoints} ^ {*new.endpoints}]
    if any(isinstance(side, Local) and side.loaded.layout is None for side in (old, new)):
        caveats += ["chats are not compared: the files hold no chat template (--model ID selects a built-in layout)"]
    if not comparison.shared:
        raise SetupError(f"the two sides share no probe for {printable(model)}")
    return comparison, [comparison.headline(), *comparison.lines(), *example, *caveats]


def _by_kind(comparison: Comparison) -> list[list[str]]:
    """The moved texts, and the moved chats unless they just follow from those."""
    texts = comparison.moved_texts
    prompts, moved = comparison.prompts_differ or [], set(comparison.moved)
    chats = [key for key in prompts if key in moved] or prompts or ([] if texts else comparison.moved)
    return [keys for keys in (texts, chats) if keys]
