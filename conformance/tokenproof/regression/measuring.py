"""Asks one or two sides for their counts, to compare them."""

from collections.abc import Sequence

from ..errors import SetupError
from ..exact.model_files import SETTINGS, TEMPLATE
from ..exact.sweep import derived, sweep
from ..model.progress import Progress
from ..routes import Route
from .baseline import Baseline
from .comparison import Comparison
from .file_changes import describe_parts
from .local import Local
from .own_corpus import OwnCorpus
from .questions import Questions, built_in_probes, questions
from .record import Record, route_of
from .side import Side


def ask_again(baseline: Baseline, side: Side, own: OwnCorpus, progress: Progress) -> tuple[Record, Questions]:
    """The side's answers to what the baseline holds, and to what the corpus has gained since."""
    recorded = baseline.models[side.model].counts
    names = set(map(route_of, recorded))
    routes = [route for route in side.routes if route.name in names] or side.routes
    asked = questions(side.model, routes, [*built_in_probes(), *baseline.sweep(side.model)], own, recorded)
    return side.record(asked, progress), asked


def absent_optional_routes(profile: Sequence[Route], side: Side) -> list[str]:
    return [route.name for route in profile if route.optional and route not in side.routes]


def compare_sides(old: Side, new: Side, own: OwnCorpus, progress: Progress) -> tuple[Comparison, Questions]:
    routes = [route for route in old.routes if route in new.routes]
    if not routes:
        raise SetupError(f"the two sides have no counting route in common for {new.name}")
    probes, details = list(built_in_probes()), {}
    if isinstance(old, Local) and isinstance(new, Local):
        parts = Comparison(Record(files=old.files.summary), Record(files=new.files.summary)).changed_parts
        if set(parts) - {TEMPLATE, *SETTINGS}:
            probes += derived(old.files, new.files) + sweep(old.files)
            details = describe_parts(old.files, new.files, parts)
    else:
        probes += [probe for side in (old, new) if isinstance(side, Local) for probe in sweep(side.files)]
    asked = questions(new.model, routes, probes, own)
    comparison = Comparison(old.record(asked, progress), new.record(asked, progress), "neither", details=details)
    if isinstance(old, Local) and isinstance(new, Local):
        comparison.prompts_differ = _changed_prompts(old, new, comparison, asked)
    return comparison, asked


def _changed_prompts(old: Local, new: Local, comparison: Comparison, asked: Questions) -> list[str]:
    """A prompt that changed may count the same by luck, so chats are compared as text too."""

    def changed(keys: list[str]) -> list[str]:
        chats = (key for key in keys if not isinstance(asked[key].probe.input, str))
        return [key for key in chats if old.prompt(asked[key].request) != new.prompt(asked[key].request)]

    keys = comparison.shared if TEMPLATE in comparison.changed_parts else comparison.moved
    built_in = changed([key for key in keys if not asked[key].probe.private])
    # The user's may be many, and only matter here if no built-in chat shows the change.
    return built_in or changed([key for key in keys if asked[key].probe.private])
