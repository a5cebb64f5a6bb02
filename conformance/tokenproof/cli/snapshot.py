from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from tokenproof_reference import LoadError
from tokenproof_reference.registry import DEMOS, PINS, published

from . import options
from ..errors import SetupError, as_setup_error
from ..regression.baseline import Baseline, Record, read_baseline, write_baseline
from ..regression.compare import files_of
from ..regression.comparison import Comparison
from ..regression.local import Local
from ..regression.own_corpus import own_probes
from ..regression.sides import Side, ask, built_in_probes, questions
from ..regression.sweep import sweep
from ..settings import load_settings
from ..text import counted, printable


def run(arguments: Namespace) -> int:
    settings, path = load_settings(options.given(arguments)), Path(arguments.out)
    if arguments.out.endswith("/") or (path.exists() and not path.is_file()):
        raise SetupError(f"--out must name a file, and {printable(str(path))} is not one")
    own, earlier, baseline = own_probes(settings.corpus), Baseline(), Baseline()
    if path.exists() and path.stat().st_size:
        with as_setup_error(SetupError, about="--out replaces only a baseline"):
            earlier = read_baseline(path)
    if not own and any(key.startswith("your-") for record in earlier.models.values() for key in record.counts):
        raise SetupError(
            f"{printable(str(path))} has counts of your own corpus: give --corpus again, or delete the file first"
        )
    sources = {model.lower(): source for model, source in settings.tokenizers.items()}
    models = settings.models or list({m.lower(): m for m in (*earlier.models, *settings.tokenizers)}.values())
    with ExitStack() as stack, as_setup_error(LoadError):
        if settings.target:
            from ..regression.live import Live, connect

            target, models = stack.enter_context(connect(settings, models))
        for model in map(published, models or (PINS if settings.exact else DEMOS)):
            if (
                settings.target
                and earlier.record(model)
                and not settings.models
                and not Live(target, model).knows_model()
            ):
                continue
            has_files = model.lower() in sources or settings.exact or not settings.target
            local = Local(model, sources.get(model.lower())) if has_files else None
            side: Side = Live(target, model) if settings.target or local is None else local
            swept = sweep(local.files) if local else earlier.sweep(model)
            asked = questions([*built_in_probes(), *own, *swept], side.endpoints)
            record = baseline.models[model] = Record(ask(side, asked, progress=True), files_of(local))
            baseline.keep_sweep(swept)
            print(f"{printable(model)}: {_summary(record, earlier.record(model), len(asked), bool(swept))}")
    if not baseline.models:
        raise SetupError(
            f"{settings.target} counts none of the models in {printable(str(path))}: name its own with --model"
        )
    for model, record in earlier.models.items():
        if baseline.record(model) is None and settings.models:
            baseline.models[model] = record
            baseline.keep_sweep(earlier.sweep(model))
            print(f"{printable(model)}: kept as it was")
        elif baseline.record(model) is None:
            print(f"{printable(model)}: dropped, as the target no longer counts it")
    write_baseline(path, baseline)
    print(f"wrote {printable(str(path))}")
    return 0


def _summary(record: Record, earlier: Record | None, asked: int, swept: bool) -> str:
    comparison = Comparison(earlier or Record({}), record)
    parts = [counted(len(record.counts), "count")]
    if refused := sum(isinstance(count, str) for count in record.counts.values()):
        parts.append(f"{refused} of them refusals")
    if len(record.counts) < asked:
        parts.append("no chats, as the files hold no chat template")
    parts.append("with a sweep of the vocabulary" if swept else "no sweep of the vocabulary without --tokenizer")
    if comparison.moved:
        parts.append(f"accepting that {comparison.headline()}")
    if dropped := sum(key.startswith("your-") for key in comparison.lost):
        parts.append(f"dropping {counted(dropped, 'count')} of your corpus")
    return ", ".join(parts)
