"""Two records of one model, and which of their counts differ."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..exact.model_files import READER, SETTINGS, TEMPLATE
from .record import VARIES, Record, route_of


@dataclass
class Comparison:
    old: Record
    new: Record
    may_have_more: Literal["old", "new", "neither"] = "new"
    """The side that may hold probes of a later corpus, and still be equal."""
    optional_routes: Collection[str] = ()
    """Those that the profile does not demand, and that one side lacks."""
    details: dict[str, str] = field(default_factory=dict)
    """More about a changed part of the files, where both are at hand."""
    prompts_differ: list[str] | None = None
    """The chats whose prompt changed, where both templates are at hand."""

    @cached_property
    def shared(self) -> list[str]:
        old, new = self.old.counts, self.new.counts
        return [key for key in old if key in new and VARIES not in (old[key], new[key])]

    @cached_property
    def moved(self) -> list[str]:
        return [key for key in self.shared if self.old.counts[key] != self.new.counts[key]]

    @cached_property
    def other_ids(self) -> list[str]:
        """The same number of tokens, but not the same tokens."""
        old, new = self.old, self.new
        changed = (key for key, ids in old.ids.items() if new.ids.get(key, ids) != ids)
        return [key for key in changed if key in old.counts and old.counts[key] == new.counts.get(key)]

    @cached_property
    def lost(self) -> list[str]:
        return [key for key in self.old.counts if key not in self.new.counts]

    @cached_property
    def gained(self) -> list[str]:
        return [key for key in self.new.counts if key not in self.old.counts]

    @cached_property
    def lost_ids(self) -> list[str]:
        return [key for key in self.old.ids if key not in self.new.ids and isinstance(self.new.counts.get(key), int)]

    @cached_property
    def missing(self) -> list[str]:
        """What a side owes, and lacks."""
        missing = list(self.lost_ids)
        if self.may_have_more != "old":
            missing += self.lost
        if self.may_have_more != "new":
            missing += self.gained
        return [key for key in missing if route_of(key) not in self.optional_routes]

    @cached_property
    def changed_parts(self) -> list[str]:
        old, new = self.old.files, self.new.files
        comparable = old.keys() if old.get(READER) == new.get(READER) else {*SETTINGS, TEMPLATE}
        return [part for part in old if part in comparable and new.get(part, old[part]) != old[part]]

    @property
    def differs(self) -> bool:
        """A template's text may change freely while the corpus counts the same; a tokenizer's parts may not."""
        tokenizer_changed = bool(set(self.changed_parts) - {TEMPLATE})
        return bool(self.moved or self.other_ids or self.missing or self.prompts_differ or tokenizer_changed)

    def numbers(self, keys: list[str]) -> list[tuple[int, int]]:
        """The old and the new count of those that both sides counted."""
        pairs = ((self.old.counts.get(key), self.new.counts.get(key)) for key in keys)
        return [(old, new) for old, new in pairs if isinstance(old, int) and isinstance(new, int)]

    def totals(self, keys: list[str]) -> tuple[int, int]:
        numbers = self.numbers(keys)
        return sum(old for old, _ in numbers), sum(new for _, new in numbers)
