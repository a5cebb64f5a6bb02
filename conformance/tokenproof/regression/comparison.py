"""Two records of one model: what moved, what kind of thing that is, and by how much."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from math import gcd

from ..spec.corpus import about, corpus
from ..text import counted, printable, some
from .baseline import SWEEP, Record
from .model_files import READER, SETTINGS, TEMPLATE
from .own_corpus import OWN_REQUESTS, OWN_TEXTS
from .sweep import DERIVED

OWN = "your corpus"
MANY = 20  # counts; fewer may share a divisor by chance
SEAM = 3  # tokens; how much a text's ends may gain or lose by merging with the template's text


def group_of(key: str) -> str:
    return key.partition("/")[0]


def _label(key: str) -> str:
    return OWN if group_of(key) in (OWN_TEXTS, OWN_REQUESTS) else group_of(key)


def _in_a_chat(key: str) -> bool:
    return key.endswith(" count_tokens")


@cache
def _chat_groups() -> set[str]:
    return {group_of(probe.id) for probe in corpus("chats")}


def _per_cent(change: float) -> str:
    return f"{change:+.4%}" if 0 < abs(change) < 0.0001 else f"{change:+.2%}"


@dataclass
class Comparison:
    old: Record
    new: Record
    details: dict[str, str] = field(default_factory=dict)
    """More about a changed part of the files, where both are at hand."""
    prompts_differ: list[str] | None = None
    """The chats whose prompt changed, where both templates are at hand."""
    may_have_more: str | None = "new"
    """The side that may hold probes of a later corpus, and still be equal."""

    @cached_property
    def shared(self) -> list[str]:
        return [key for key in self.old.counts if key in self.new.counts]

    @cached_property
    def moved(self) -> list[str]:
        return [key for key in self.shared if self.old.counts[key] != self.new.counts[key]]

    @property
    def lost(self) -> list[str]:
        return [key for key in self.old.counts if key not in self.new.counts]

    @property
    def gained(self) -> list[str]:
        return [key for key in self.new.counts if key not in self.old.counts]

    @property
    def missing(self) -> list[str]:
        return self.lost * (self.may_have_more != "old") + self.gained * (self.may_have_more != "new")

    @cached_property
    def changed_parts(self) -> list[str]:
        old, new = self.old.files, self.new.files
        comparable = old.keys() if old.get(READER) == new.get(READER) else {*SETTINGS, TEMPLATE}
        return [part for part in old if part in comparable and new.get(part, old[part]) != old[part]]

    @property
    def differs(self) -> bool:
        """A template's text may change freely while the corpus counts the same; a tokenizer's parts may not."""
        return bool(self.moved or self.missing or self.prompts_differ or set(self.changed_parts) - {TEMPLATE})

    def headline(self) -> str:
        if self.moved:
            return f"{len(self.moved):,} of {counted(len(self.shared), 'count')} moved: {'; '.join(self._kinds())}"
        if parts := [part for part in self.changed_parts if part != TEMPLATE]:
            if set(parts) <= set(SETTINGS):
                return f"the tokenizer changed ({', '.join(parts)}), which moves counts on a server that applies that"
            return f"the tokenizer changed ({', '.join(parts)}), though no probe's count moved"
        if self.prompts_differ:
            return f"prompts changed, though no probe's count moved: {'; '.join(self._kinds())}"
        if self.missing:
            return f"{counted(len(self.missing), 'count')} could not be compared; {len(self.shared):,} are the same"
        return f"equal on {counted(len(self.shared), 'count')}"

    @cached_property
    def moved_texts(self) -> list[str]:
        """Those that the tokenizer moved. On count_tokens a text stands in a chat, and moves with the template too."""
        texts = [key for key in self.moved if group_of(key) != OWN_REQUESTS and group_of(key) not in _chat_groups()]
        shift = self._offset(["plain/hello count_tokens"])
        if shift and all(abs((self._offset([key]) or 0) - shift) <= SEAM for key in texts if _in_a_chat(key)):
            return [key for key in texts if not _in_a_chat(key)]
        return texts

    def _kinds(self) -> list[str]:
        texts, chats = self.moved_texts, [key for key in self.moved if group_of(key) in _chat_groups()]
        parts, kinds = [part for part in self.changed_parts if part not in (TEMPLATE, *SETTINGS)], []
        if texts or parts:
            rows = sorted(
                self._groups(texts).items(), key=lambda row: (row[0] in (DERIVED, SWEEP), -abs(self._change(row[1])))
            )
            groups = [{DERIVED: "single tokens", SWEEP: "single tokens"}.get(group, group) for group, _ in rows]
            where = self._pattern(texts) or some(list(dict.fromkeys(groups)), 6)
            kinds.append(f"the tokenizer{f' ({where})' * bool(where)}")
        if self.prompts_differ is not None:
            chats = [key for key in self.prompts_differ if group_of(key) != OWN_REQUESTS] or self.prompts_differ
        elif kinds and TEMPLATE not in self.changed_parts:
            chats = []  # they follow from the tokenizer
        if chats:
            moved_groups = list(dict.fromkeys(map(group_of, chats)))
            roots = [
                group for group in moved_groups if not set(about()["builds_on"].get(group, ())) & set(moved_groups)
            ]
            where = ", ".join(
                "every chat" if group == "plain" and self._all_moved("plain") else group for group in roots
            )
            kinds.append(f"the template ({where}{self._by(chats)})")
        return kinds or ["your requests"]

    def _all_moved(self, group: str) -> bool:
        return all(key in self.moved for key in self.shared if group_of(key) == group)

    def _offset(self, keys: list[str]) -> int | None:
        """The one amount by which all these moved."""
        pairs = [(self.old.counts.get(key), self.new.counts.get(key)) for key in keys]
        offsets = {new - old if isinstance(old, int) and isinstance(new, int) else None for old, new in pairs}
        return offsets.pop() if len(offsets) == 1 else None

    def _by(self, keys: list[str]) -> str:
        return f", each by {offset:+,}" if len(keys) > 1 and (offset := self._offset(keys)) else ""

    def _pattern(self, texts: list[str]) -> str:
        """The mark of a setting that the server should have switched off."""
        numbers = self._numbers(texts)
        if len(texts) > len(corpus("texts")) * 0.9 and (offset := self._offset(texts)):
            return f"every text by {offset:+,}: a begin or end token"
        if (
            len(numbers) > MANY
            and all(new > old for old, new in numbers)
            and (step := gcd(*(new for _, new in numbers))) > 1
        ):
            return f"texts are padded to a multiple of {step:,} tokens"
        cap = max((new for _, new in numbers), default=0)
        is_cut = all(new == cap < old for old, new in numbers) and any(group_of(key) == "long" for key in texts)
        if cap and is_cut and (len(numbers) > 1 or cap % 1000 == 0 or cap % 1024 == 0):
            return f"texts stop at {cap:,} tokens: truncation"
        return ""

    def _numbers(self, keys: list[str]) -> list[tuple[int, int]]:
        pairs = ((self.old.counts[key], self.new.counts[key]) for key in keys)
        return [(old, new) for old, new in pairs if isinstance(old, int) and isinstance(new, int)]

    def _totals(self, keys: list[str]) -> tuple[int, int]:
        numbers = self._numbers(keys)
        return sum(old for old, _ in numbers), sum(new for _, new in numbers)

    def _change(self, keys: list[str]) -> float:
        before, after = self._totals(keys)
        return (after - before) / max(before, 1)

    def _groups(self, moved: list[str]) -> dict[str, list[str]]:
        """All the keys of each group that has one of these."""
        groups: dict[str, list[str]] = {_label(key): [] for key in moved}
        for key in self.shared:
            groups.get(_label(key), []).append(key)
        return groups

    def lines(self) -> list[str]:
        lines = []
        for part in self.changed_parts:
            values = (
                f"{self.old.files[part]} -> {self.new.files[part]}" if part in (SETTINGS[0], SETTINGS[2]) else "changed"
            )
            lines.append(f"{part}: {self.details.get(part, values)}")
        lines += self._table()
        sees_template = TEMPLATE in self.old.files and TEMPLATE in self.new.files
        if self.moved_texts and not sees_template and any(group_of(key) in _chat_groups() for key in self.moved):
            lines.append("chats move with the tokenizer, which may hide a change of the template")
        for keys, what in (self.lost, "only the old side has"), (self.gained, "only the new side has"):
            if keys:
                groups = list(dict.fromkeys(map(group_of, keys)))
                hint = "; give --corpus as when the baseline was taken" * bool(
                    {OWN_TEXTS, OWN_REQUESTS} & set(groups) and what.startswith("only the old")
                )
                lines.append(f"not compared: {counted(len(keys), 'count')} that {what} ({some(groups, 6)}){hint}")
        return list(map(printable, lines))

    def _table(self) -> list[str]:
        rows, moved = [], set(self.moved)
        own = [key for key in self.shared if _label(key) == OWN] * bool(moved)
        for group, keys in sorted(self._groups(self.moved + own).items(), key=lambda row: row[0] == OWN):
            before, after = self._totals(keys)
            note = "  the change in your bill" * (group == OWN)
            if refusals := sum(type(self.old.counts[key]) is not type(self.new.counts[key]) for key in keys):
                note += f"  {refusals} refused on one side only"
            share, change = f"{len(moved.intersection(keys))}/{len(keys)}", _per_cent(self._change(keys)) * bool(before)
            rows.append(f"{group:<20}{share:>12}{before:>12,}{after:>12,}{change:>11}{note}")
        return [f"{'group':<20}{'moved':>12}{'old':>12}{'new':>12}{'change':>11}", *rows] if rows else []
