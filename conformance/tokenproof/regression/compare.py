"""Compares one model on two sides, each of which is stored or can be asked."""

from collections.abc import Callable, Iterable
from typing import Any

from ..spec.corpus import Probe
from ..text import counted, excerpt, some
from .baseline import Baseline, Record
from .comparison import Comparison
from .local import Local
from .model_files import SETTINGS, TEMPLATE, ModelFiles
from .sides import Questions, Side, ask, built_in_probes, questions
from .sweep import derived, sweep


def files_of(side: object) -> dict[str, str]:
    return side.files.summary if isinstance(side, Local) else {}


def ask_again(baseline: Baseline, side: Side, own: list[Probe], progress: bool = False) -> tuple[Record, Questions]:
    """The side's answers to what the baseline holds, and to what the corpus has gained since."""
    recorded = list((baseline.record(side.model) or Record({})).counts)
    used = [endpoint for endpoint in side.endpoints if any(key.endswith(f" {endpoint}") for key in recorded)]
    asked = questions([*built_in_probes(), *own, *baseline.sweep(side.model)], used or side.endpoints, recorded)
    return Record(ask(side, asked, progress), files_of(side)), asked


def compare_sides(old: Side, new: Side, own: list[Probe]) -> tuple[Comparison, Questions]:
    probes, local = [*built_in_probes(), *own], [side for side in (old, new) if isinstance(side, Local)]
    comparison = Comparison(Record({}, files_of(old)), Record({}, files_of(new)), may_have_more=None)
    if len(local) == 2 and set(comparison.changed_parts) - {TEMPLATE, *SETTINGS}:
        probes += derived(local[0].files, local[1].files) + sweep(local[0].files)
        comparison.details = _details(local[0].files, local[1].files, comparison.changed_parts)
    elif len(local) == 1:
        probes += sweep(local[0].files)
    endpoints = [endpoint for endpoint in old.endpoints if endpoint in new.endpoints]
    asked = questions(probes, endpoints)
    comparison.old.counts, comparison.new.counts = ask(old, asked, progress=True), ask(new, asked, progress=True)
    if len(local) == 2:
        # A prompt that changed may count the same by luck, so the corpus is compared as text too.
        keys = comparison.shared if TEMPLATE in comparison.changed_parts else comparison.moved
        chats = [key for key in keys if not isinstance(asked[key][0].input, str)]
        comparison.prompts_differ = [
            key
            for key in chats
            if len({side.prompt(asked[key][0].request(asked[key][1], side.model)) for side in local}) > 1
        ]
    return comparison, asked


def _details(old: ModelFiles, new: ModelFiles, parts: list[str]) -> dict[str, str]:
    def difference(before: Iterable[Any], after: Iterable[Any], show: Callable[[Any], str]) -> str:
        before, after = set(before), set(after)
        changes = (("removed", before - after), ("added", after - before))
        listed = ((verb, [*map(show, sorted(names))]) for verb, names in changes if names)
        return ", ".join(f"{len(names):,} {verb} ({excerpt(some(names, 3), 120)})" for verb, names in listed)

    reflagged = [token for token in old.added if new.added.get(token, old.added[token]) != old.added[token]]
    details = {
        "vocabulary": lambda: difference(old.tokens, new.tokens, old.readable) or "scores changed",
        "merges": lambda: difference(old.merges, new.merges, lambda m: " + ".join(map(old.readable, m))) or "reordered",
        "added tokens": lambda: (
            difference(old.added, new.added, repr)
            or f"{counted(len(reflagged), 'token')} matched differently ({excerpt(some(reflagged))})"
        ),
    }
    return {part: details[part]() for part in parts if part in details}
