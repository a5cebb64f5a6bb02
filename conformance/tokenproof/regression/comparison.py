"""Two records of one model: what moved, what kind of thing that is, and by how much."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ..spec.corpus import about, corpus
from ..text import counted, printable, some
from .baseline import SWEEP, Record
from .model_files import READER, SETTINGS, TEMPLATE
from .own_corpus import OWN_REQUESTS, OWN_TEXTS
from .sweep import DERIVED


def group_of(key: str) -> str:
    return key.partition("/")[0]


@dataclass
class Comparison:
    old: Record
    new: Record
    details: dict[str, str] = field(default_factory=dict)
    """More about a changed part of the files, where both are at hand."""
    prompts_differ: list[str] | None = None
    """The chats whose prompt changed, where both templates are at hand."""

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

    @cached_property
    def changed_parts(self) -> list[str]:
        old, new = self.old.files, self.new.files
        comparable = old.keys() if old.get(READER) == new.get(READER) else {*SETTINGS, TEMPLATE}
        return [part for part in old if part in comparable and new.get(part, old[part]) != old[part]]

    @property
    def differs(self) -> bool:
        """A template's text may change freely while the corpus counts the same; a tokenizer's parts may not."""
        return bool(self.moved or self.lost or set(self.changed_parts) - {TEMPLATE})

    def headline(self) -> str:
        if self.moved:
            return f"{len(self.moved):,} of {counted(len(self.shared), 'count')} moved: {'; '.join(self._kinds())}"
        if parts := [part for part in self.changed_parts if part != TEMPLATE]:
            if set(parts) <= set(SETTINGS):
                return f"the tokenizer's {' and '.join(parts)} changed, which moves counts on a server that applies it"
            return f"the tokenizer changed ({', '.join(parts)}), though no probe's count moved"
        if self.lost:
            return (
                f"{counted(len(self.lost), 'count')} could not be compared; the other {len(self.shared):,} are the same"
            )
        return f"equal on {counted(len(self.shared), 'count')}"

    def _kinds(self) -> list[str]:
        chat_groups = {group_of(probe.id) for probe in corpus("chats")}
        texts = [key for key in self.moved if group_of(key) not in {*chat_groups, OWN_REQUESTS}]
        chats = [key for key in self.moved if group_of(key) in chat_groups]
        # On count_tokens a text stands in a chat, and moves with the template.
        if any(group_of(key) == "plain" for key in chats) and self._offset(
            [k for k in texts if not k.endswith(" tokenize")]
        ):
            texts = [key for key in texts if key.endswith(" tokenize")]
        parts, kinds = [part for part in self.changed_parts if part not in (TEMPLATE, *SETTINGS)], []
        if texts or parts:
            groups = [{DERIVED: "single tokens", SWEEP: "single tokens"}.get(g, g) for g in map(group_of, texts)]
            where = self._pattern(texts) or some(list(dict.fromkeys(groups)), 6)
            kinds.append(f"the tokenizer{f' ({where})' * bool(where)}")
        if self.prompts_differ is not None:
            chats = self.prompts_differ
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
        if len(texts) > len(corpus("texts")) * 0.9 and (offset := self._offset(texts)):
            return f"every text by {offset:+,}: a begin or end token"
        caps = {self.new.counts[key] for key in texts}
        if len({self.old.counts[key] for key in texts}) > 2 and len(caps) == 1 and isinstance(cap := caps.pop(), int):
            return f"texts stop at {cap:,} tokens: truncation or padding"
        return ""

    def lines(self) -> list[str]:
        lines = []
        for part in self.changed_parts:
            values = (
                f"{self.old.files[part]} -> {self.new.files[part]}" if part in (SETTINGS[0], SETTINGS[2]) else "changed"
            )
            lines.append(f"{part}: {self.details.get(part, values)}")
        lines += self._table()
        for keys, what in (self.lost, "only the old side has"), (self.gained, "only the new side has"):
            if keys:
                groups = list(dict.fromkeys(map(group_of, keys)))
                hint = "; give --corpus as when the baseline was taken" * bool(
                    {OWN_TEXTS, OWN_REQUESTS} & set(groups) and what.startswith("only the old")
                )
                lines.append(f"not compared: {counted(len(keys), 'count')} that {what} ({some(groups, 6)}){hint}")
        return list(map(printable, lines))

    def _table(self) -> list[str]:
        groups: dict[str, list[str]] = defaultdict(list)
        for key in self.shared:
            groups["your corpus" if group_of(key) in (OWN_TEXTS, OWN_REQUESTS) else group_of(key)].append(key)
        rows, moved = [], set(self.moved)
        for group, keys in sorted(groups.items(), key=lambda item: item[0] == "your corpus"):
            if (changed := len(moved.intersection(keys))) or (moved and group == "your corpus"):
                pairs = [(self.old.counts[key], self.new.counts[key]) for key in keys]
                numbers = [(old, new) for old, new in pairs if isinstance(old, int) and isinstance(new, int)]
                before, after = sum(old for old, _ in numbers), sum(new for _, new in numbers)
                note = "  the change in your bill" * (group == "your corpus")
                if refusals := sum(isinstance(old, str) != isinstance(new, str) for old, new in pairs):
                    note += f"  {refusals} refused on one side only"
                change = f"{(after - before) / before:+.2%}" if before else ""
                rows.append(f"{group:<20}{f'{changed}/{len(keys)}':>10}{before:>12,}{after:>12,}{change:>10}{note}")
        return [f"{'group':<20}{'moved':>10}{'old':>12}{'new':>12}{'change':>10}", *rows] if rows else []
