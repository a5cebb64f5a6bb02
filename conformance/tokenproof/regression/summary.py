"""A comparison as its result: the headline, the tables and what could not be compared."""

from decimal import Decimal

from ..exact.model_files import SETTINGS, TEMPLATE
from ..exact.sweep import DERIVED
from ..text import counted, printable, some
from .comparison import Comparison
from .corpus_change import corpus_change, distribution
from .diagnosis import changed_texts, chat_groups, headline
from .own_corpus import OwnCorpus, is_own
from .record import REFUSED, group_of, route_of
from .result import Change, ModelDiff

_TRUNCATION, _, _TOKENS_AROUND = SETTINGS


def summarise(name: str, comparison: Comparison, own: OwnCorpus, price: Decimal | None = None) -> ModelDiff:
    built_in = [key for key in comparison.shared if not is_own(key)]
    return ModelDiff(
        model=printable(name),
        differs=comparison.differs,
        headline=printable(headline(comparison)),
        compared=len(comparison.shared),
        moved=len(comparison.moved),
        corpus=corpus_change(comparison, own, price),
        file_changes={printable(part): printable(_part(comparison, part)) for part in comparison.changed_parts},
        groups=_groups(comparison, built_in),
        distribution=distribution(comparison.numbers(built_in)),
        notes=[printable(note) for note in _notes(comparison)],
    )


def _part(comparison: Comparison, part: str) -> str:
    if part in (_TRUNCATION, _TOKENS_AROUND):
        return f"{comparison.old.files[part]} -> {comparison.new.files[part]}"
    return comparison.details.get(part, "changed")


def _groups(comparison: Comparison, keys: list[str]) -> list[Change]:
    groups = {name: Change(printable(name)) for name in map(group_of, keys)}
    other_ids = set(comparison.other_ids)
    for key in keys:
        groups[group_of(key)].add(comparison.old.counts[key], comparison.new.counts[key], key in other_ids)
    changed = [group for group in groups.values() if group.moved or group.other_ids]
    # The derived probes were made to differ, so their share says little.
    return sorted(changed, key=lambda group: (group.name == DERIVED, -group.refused, -abs(group.share)))


def _notes(comparison: Comparison) -> list[str]:
    old, new, notes = comparison.old, comparison.new, []
    if comparison.moved and comparison.other_ids:
        notes.append(f"the token ids of {counted(len(comparison.other_ids), 'more probe')} changed, but not the count")
    sees_template = TEMPLATE in old.files and TEMPLATE in new.files
    chats_moved = any(group_of(key) in chat_groups() for key in comparison.moved)
    if chats_moved and not sees_template and changed_texts(comparison):
        notes.append("chats move with the tokenizer, which may hide a change of the template")
    if refused := [key for key in comparison.shared if old.counts[key] == new.counts[key] == REFUSED and is_own(key)]:
        notes.append(f"both sides refuse {len(refused):,} of your entries, so those have no count to compare")
    for keys, side in (comparison.lost, "old"), (comparison.gained, "new"):
        notes += _on_one_side(comparison, keys, side)
    if comparison.lost_ids:
        probes = counted(len(comparison.lost_ids), "probe")
        notes.append(f"not compared: the token ids of {probes}, which only the old side gives")
    if comparison.missing and old.profile != new.profile:
        notes.append(f"the old side was counted with --profile={old.profile}, and the new with --profile={new.profile}")
    return notes


def _on_one_side(comparison: Comparison, keys: list[str], side: str) -> list[str]:
    other = comparison.new if side == "old" else comparison.old
    routes = set(map(route_of, other.counts)) if keys else set()
    on_absent_routes = [key for key in keys if route_of(key) not in routes]
    others = [key for key in keys if route_of(key) in routes]
    notes = []
    for subset, naming in (on_absent_routes, route_of), (others, group_of):
        if subset:
            names = some(list(dict.fromkeys(map(naming, subset))), 6)
            notes.append(f"not compared: {counted(len(subset), 'count')} that only the {side} side has ({names})")
    if side != comparison.may_have_more and any(map(is_own, others)):
        notes[-1] += "; give --corpus as when the baseline was taken"
    return notes
