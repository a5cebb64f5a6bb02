"""Records counts as a baseline."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tokenproof_reference import DEMOS, PINS, LoadError, published

from ..errors import SetupError, as_setup_error
from ..exact.sweep import sweep
from ..files import shown
from ..model.model_id import ModelId, distinct
from ..model.progress import Progress
from ..regression.baseline import Baseline
from ..regression.comparison import Comparison
from ..regression.diagnosis import headline
from ..regression.live import Live, ask_ahead, connect
from ..regression.local import Local
from ..regression.own_corpus import OwnCorpus, is_own, read_corpus
from ..regression.questions import built_in_probes, questions
from ..regression.record import REFUSED, Record, group_of, route_of
from ..regression.result import Snapshot, SnapshotModel
from ..report.baseline_file import baseline_to_replace, update_baseline
from ..settings import Settings, load_settings
from ..spec.profiles import load_profile
from ..text import counted, printable, some


def snapshot(out: str | os.PathLike[str], *, progress: Progress | None = None, **options: Any) -> Snapshot:
    """Writes or updates the baseline `out`. The other keywords are the config's keys. Raises SetupError."""
    settings, progress = load_settings(options), progress or Progress()
    path = _place_for_baseline(os.fspath(out), settings)
    earlier, own = baseline_to_replace(path), read_corpus(settings.corpus)
    models = settings.models or distinct([*earlier.models, *settings.tokenizers])
    if not own.probes and any(is_own(key) for model in models for key in earlier.models.get(model, Record()).counts):
        raise SetupError(f"{shown(path)} has counts of your own corpus: give --corpus again, or delete the file first")
    recorded, results, dropped = Baseline(), [], []
    with ExitStack() as stack, as_setup_error(LoadError):
        target = None
        if settings.target:
            target, models = stack.enter_context(connect(settings, models, progress))
        models = distinct(map(published, models or (PINS if settings.exact else DEMOS)))
        if target:
            ask_ahead(target, models)
        for model in models:
            live = Live(target, model) if target else None
            if live and model in earlier.models and not settings.models and not live.knows_model():
                dropped.append(model)
            else:
                results.append(_record(model, live, settings, own, earlier, recorded, progress))
    if not recorded.models:
        raise SetupError(f"{settings.target} counts none of the models in {shown(path)}: name its own with --model")
    for model, counts in update_baseline(path, recorded, dropped).items():
        results.append(SnapshotModel(str(model), "kept", counts, "kept as it was"))
    for model in dropped:
        results.append(SnapshotModel(str(model), "dropped", 0, "dropped, as the target no longer counts it"))
    return Snapshot(str(path), results)


def _place_for_baseline(out: str, settings: Settings) -> Path:
    path = Path(out)
    if out.endswith("/"):
        raise SetupError(f"--out must name a file, and {shown(path)} is not one")
    for name in settings.corpus:
        if Path(os.path.realpath(out)).is_relative_to(os.path.realpath(name)):
            raise SetupError(f"{shown(path)} would be read as part of the corpus {shown(Path(name))}: put it elsewhere")
    return path


def _record(
    model: ModelId,
    live: Live | None,
    settings: Settings,
    own: OwnCorpus,
    earlier: Baseline,
    recorded: Baseline,
    progress: Progress,
) -> SnapshotModel:
    """Adds the model to `recorded`. Without a target, its files do the counting."""
    has_files = model in settings.tokenizers or settings.exact or not live
    local = Local(model, settings.tokenizers.get(model), settings.profile) if has_files else None
    side = live or local
    assert side
    swept = sweep(local.files) if local else earlier.sweep(model)
    asked = questions(model, side.routes, [*built_in_probes(), *swept], own)
    record, before = side.record(asked, progress), earlier.models.get(model, Record())
    if local:
        record.files = local.files.summary
    if live and (crashed := [key for key in live.crashed(asked) if isinstance(before.counts.get(key), int)]):
        groups = some(list(dict.fromkeys(map(group_of, crashed))))
        raise SetupError(
            f"{settings.target} answers 500 to {counted(len(crashed), 'request')} that {shown(earlier.path)} has a"
            f" count for ({side.name}: {groups}). The file is kept; to record them as refusals, delete it first"
        )
    recorded.add(model, record, swept)
    summary = _summary(record, before, len(asked), bool(swept))
    for route in load_profile(settings.profile).routes:
        if route not in side.routes and not route.optional:
            summary += f"; the target lacks {route.path}, so another --profile may record more"
    return SnapshotModel(str(model), "recorded", len(record.counts), printable(summary))


def _summary(record: Record, before: Record, asked: int, is_swept: bool) -> str:
    routes = dict.fromkeys(map(route_of, record.counts))
    parts = [f"{counted(len(record.counts), 'count')} on {' and '.join(routes)}"]
    if refused := list(record.counts.values()).count(REFUSED):
        parts.append(f"{refused:,} of them refusals")
    if len(record.counts) < asked:
        parts.append("no chats, as the files hold no chat template")
    parts.append("with a sweep of the vocabulary" if is_swept else "no sweep of the vocabulary without --tokenizer")
    comparison = Comparison(before, record)
    if comparison.moved or comparison.other_ids:
        parts.append(f"accepting that {headline(comparison)}")
    if dropped := [key for key in comparison.lost if is_own(key)]:
        parts.append(f"dropping {counted(len(dropped), 'count')} of your corpus")
    if gone := [route for route in dict.fromkeys(map(route_of, comparison.lost)) if route not in routes]:
        parts.append(f"dropping the counts on {' and '.join(gone)}")
    return ", ".join(parts)
