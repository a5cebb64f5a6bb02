"""Says how the parts of two tokenizers differ."""

from collections.abc import Callable, Iterable

from ..exact.model_files import Merge, ModelFiles
from ..text import counted, excerpt, some


def describe_parts(old: ModelFiles, new: ModelFiles, parts: list[str]) -> dict[str, str]:
    """For those of the changed parts about which there is more to say than that they changed."""

    def readable_merge(merge: Merge) -> str:
        return " + ".join(map(old.readable, merge))

    details = {}
    if "vocabulary" in parts:
        details["vocabulary"] = _difference(old.tokens, new.tokens, old.readable) or "scores changed"
    if "merges" in parts:
        details["merges"] = _difference(old.merges, new.merges, readable_merge) or "reordered"
    if "added tokens" in parts:
        other_flags = [token for token, flags in old.added.items() if new.added.get(token, flags) != flags]
        matched_differently = f"{counted(len(other_flags), 'token')} matched differently ({excerpt(some(other_flags))})"
        details["added tokens"] = _difference(old.added, new.added, repr) or matched_differently
    return details


def _difference[T: (str, Merge)](old: Iterable[T], new: Iterable[T], show: Callable[[T], str]) -> str:
    before, after, phrases = set(old), set(new), []
    for verb, items in ("removed", before - after), ("added", after - before):
        if items:
            names = [show(item) for item in sorted(items)]
            phrases.append(f"{len(names):,} {verb} ({excerpt(some(names, 3), 120)})")
    return ", ".join(phrases)
