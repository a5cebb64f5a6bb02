"""How the user's own entries moved: in all, by file, and one by one."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from heapq import nlargest
from math import inf

from ..model.price import cost
from ..spec.entries import Place
from .comparison import Comparison
from .own_corpus import OwnCorpus, is_own
from .record import probe_of
from .result import Bin, Change, CorpusChange, MovedEntry

MOST_MOVED = 100
UNPLACED = Place("(give --corpus to name the files)")
_STEPS = (1, 2, 5)


def corpus_change(comparison: Comparison, own: OwnCorpus, price: Decimal | None) -> CorpusChange | None:
    keys = {probe_of(key): key for key in comparison.shared if is_own(key)}
    if not keys:
        return None
    old, new, other_ids = comparison.old.counts, comparison.new.counts, set(comparison.other_ids)
    # An entry counts as often as it stands in the corpus, as it would in a bill.
    entries = [(place, keys[probe_id]) for place, probe_id in own.entries if probe_id in keys]
    entries += [(UNPLACED, key) for probe_id, key in keys.items() if probe_id not in own.probes]
    total = Change("your corpus")
    files = {name: Change(name) for name in dict.fromkeys(place.file for place, _ in entries)}
    for place, key in entries:
        for change in total, files[place.file]:
            change.add(old[key], new[key], key in other_ids)

    def tokens(key: str) -> int | None:
        before, after = old[key], new[key]
        return after - before if isinstance(before, int) and isinstance(after, int) else None

    def priced(number: int | None) -> float | None:
        return None if price is None or number is None else cost(number, price)

    def size(entry: tuple[Place, str]) -> float:
        """A request that one side refuses matters more than any change of a count."""
        number = tokens(entry[1])
        return inf if number is None else abs(number)

    for change in total, *files.values():
        change.cost_change = priced(change.tokens)
    changed = [(place, key) for place, key in entries if old[key] != new[key] or key in other_ids]
    most_moved = [
        MovedEntry(str(place), place.file, place.line, old[key], new[key], priced(tokens(key)))
        for place, key in nlargest(MOST_MOVED, (entry for entry in changed if entry[0] is not UNPLACED), key=size)
    ]
    return CorpusChange(
        total,
        sorted(files.values(), key=lambda file: (-file.refused, -abs(file.tokens), -file.moved, -file.other_ids)),
        most_moved,
        distribution(comparison.numbers([key for _, key in entries])),
        priced(total.old_tokens),
        priced(total.new_tokens),
    )


def distribution(counts: Iterable[tuple[int, int]]) -> list[Bin]:
    """Bins widen away from 0 (1, 2 to 4, 5 to 9, 10 to 19 ...), so that one outlier hides nothing."""
    changes = Counter(new - old for old, new in counts)
    if not changes:
        return []
    falls = [(-most, -least) for least, most in reversed(_ranges(-min(changes)))]
    return [
        Bin(least, most, sum(number for change, number in changes.items() if least <= change <= most))
        for least, most in (*falls, (0, 0), *_ranges(max(changes)))
    ]


def _ranges(largest: int) -> list[tuple[int, int]]:
    starts = [step * 10**power for power in range(len(str(largest)) + 1) for step in _STEPS]
    return [(start, starts[at + 1] - 1) for at, start in enumerate(starts) if start <= largest]
