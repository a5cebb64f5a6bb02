"""Compares any two of a baseline, a server, a model folder and a hub repo."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from typing import Any

from tokenproof_reference import LoadError

from ..errors import SetupError, as_setup_error
from ..model.model_id import ModelId
from ..model.price import read_price
from ..model.progress import Progress
from ..regression.baseline import Baseline
from ..regression.comparison import Comparison
from ..regression.local import Local
from ..regression.measuring import absent_optional_routes, ask_again, compare_sides
from ..regression.operands import Operands
from ..regression.own_corpus import OwnCorpus, read_corpus
from ..regression.result import DiffReport, ModelDiff
from ..regression.side import Side
from ..regression.smallest_input import examples
from ..regression.summary import summarise
from ..report.diff_files import write_diff_report
from ..report.files import clear_reports
from ..routes import Route
from ..settings import load_settings
from ..spec.profiles import load_profile
from ..text import counted, printable, some
from ..version import __version__

REPORT_VERSION = 1
FilePath = str | os.PathLike[str]


def diff(
    old: FilePath,
    new: FilePath,
    *,
    price: str | float | Decimal | None = None,
    reports: Sequence[FilePath] = (),
    progress: Progress | None = None,
    **options: Any,
) -> DiffReport:
    """The other keywords are the config's keys. A config file's `reports` are those of `check`. Raises SetupError."""
    old, new, progress = os.fspath(old), os.fspath(new), progress or Progress()
    if isinstance(reports, str | os.PathLike):
        raise SetupError("reports: expected a list of files")
    settings, paths = load_settings(options), [os.fspath(path) for path in reports]
    clear_reports(paths, [old, new, settings.config, settings.profile, *settings.corpus])
    per_million = None if price is None else read_price(price)
    routes, own = load_profile(settings.profile).routes, read_corpus(settings.corpus)
    with ExitStack() as stack, as_setup_error(LoadError):
        operands = Operands(old, new, settings, progress, stack)
        results = [_diff_model(model, operands, routes, own, per_million, progress) for model in operands.models]
    notes = []
    if operands.unasked:
        notes.append(f"not compared, as the baseline lacks them: {printable(some(operands.unasked, 12))}")
    if per_million is not None and not any(result.corpus for result in results):
        remedy = "the baseline holds none of them" if settings.corpus else "give them with --corpus"
        notes.append(f"--price applies to your own prompts: {remedy}")
    report = DiffReport(
        version=REPORT_VERSION,
        suite_version=__version__,
        old=printable(old),
        new=printable(new),
        profile=printable(Path(settings.profile).name),
        price=None if per_million is None else float(per_million),
        verdict=_verdict(results),
        exit_status=1 if any(result.differs for result in results) else 0,
        models=results,
        notes=notes,
    )
    for path in paths:
        write_diff_report(path, report)
    return report


def _diff_model(
    model: ModelId, operands: Operands, routes: list[Route], own: OwnCorpus, price: Decimal | None, progress: Progress
) -> ModelDiff:
    (old, new), name = operands.sides(model), operands.name_of(model)
    if old is None and new is None:
        raise SetupError(f"neither side has the model {printable(name)}")
    if old is None or new is None:
        return ModelDiff(printable(name), True, f"missing on the {'old' if old is None else 'new'} side")
    found, notes = [], []
    if isinstance(old, Side) and isinstance(new, Side):
        comparison, asked = compare_sides(old, new, own, progress)
        found = examples(old, new, comparison, asked)
        on_one_side = [route for route in routes if (route in old.routes) != (route in new.routes)]
        notes += [f"not compared: {route.name}, which one side lacks" for route in on_one_side]
    else:
        comparison = _with_a_baseline(model, old, new, routes, own, progress)
    if not comparison.shared:
        profiles = some(list(dict.fromkeys([comparison.old.profile, comparison.new.profile])))
        raise SetupError(printable(f"the two sides share no probe for {name} (counted with --profile {profiles})"))
    if any(isinstance(side, Local) and side.loaded.layout is None for side in (old, new)):
        notes.append("chats are not compared: the files hold no chat template (--model ID selects a built-in layout)")
    result = summarise(name, comparison, own, price)
    result.examples = found
    result.notes += notes
    return result


def _with_a_baseline(
    model: ModelId, old: Baseline | Side, new: Baseline | Side, routes: list[Route], own: OwnCorpus, progress: Progress
) -> Comparison:
    if isinstance(old, Side):
        assert isinstance(new, Baseline)
        record = ask_again(new, old, own, progress)[0]
        return Comparison(record, new.models[model], "old", absent_optional_routes(routes, old))
    if isinstance(new, Side):
        record = ask_again(old, new, own, progress)[0]
        return Comparison(old.models[model], record, "new", absent_optional_routes(routes, new))
    return Comparison(old.models[model], new.models[model])


def _verdict(results: list[ModelDiff]) -> str:
    changed = [result.model for result in results if result.differs]
    compared = counted(sum(result.compared for result in results), "count")
    if not changed:
        return f"EQUAL on {compared}"
    if len(results) == 1 and results[0].moved:
        return f"CHANGED: {results[0].moved:,} of {compared} moved"
    return f"CHANGED: {some(changed)}"
