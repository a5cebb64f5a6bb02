"""Compares one model on two sides, each of which is stored or can be asked."""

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
    comparison = Comparison(Record({}, files_of(old)), Record({}, files_of(new)))
    if len(local) == 2 and set(comparison.changed_parts) - {TEMPLATE, *SETTINGS}:
        probes += derived(local[0].files, local[1].files) + sweep(local[0].files)
        comparison.details = _details(local[0].files, local[1].files)
    elif len(local) == 1:
        probes += sweep(local[0].files)
    endpoints = [endpoint for endpoint in old.endpoints if endpoint in new.endpoints]
    asked = questions(probes, endpoints)
    comparison.old.counts, comparison.new.counts = ask(old, asked, progress=True), ask(new, asked, progress=True)
    if len(local) == 2:
        chats = [key for key in comparison.moved if not isinstance(asked[key][0].input, str)]
        comparison.prompts_differ = [
            key
            for key in chats
            if len({side.prompt(asked[key][0].request(asked[key][1], side.model)) for side in local}) > 1
        ]
    return comparison, asked


def _details(old: ModelFiles, new: ModelFiles) -> dict[str, str]:
    def difference(before: set[str], after: set[str]) -> str:
        changes = (("removed", before - after), ("added", after - before))
        listed = [f"{len(names):,} {verb} ({excerpt(some(sorted(names), 3), 120)})" for verb, names in changes if names]
        return ", ".join(listed)

    old_merges, new_merges = ({" + ".join(merge) for merge in side.merges} for side in (old, new))
    reflagged = [token for token in old.added if new.added.get(token, old.added[token]) != old.added[token]]
    return {
        "vocabulary": difference(set(old.tokens), set(new.tokens)) or "scores changed",
        "merges": difference(old_merges, new_merges) or "reordered",
        "added tokens": difference(set(old.added), set(new.added))
        or f"{counted(len(reflagged), 'token')} matched differently ({excerpt(some(reflagged))})",
    }
