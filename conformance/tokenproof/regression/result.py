"""What diff() and snapshot() return. schemas/diff-report.json describes a DiffReport. None holds the user's text."""

from typing import Literal

from msgspec import Struct

from .record import Count


class Change(Struct):
    """Of a set of entries or probes: a file, the whole corpus, or a group of built-in probes."""

    name: str
    compared: int = 0
    moved: int = 0
    old_tokens: int = 0
    new_tokens: int = 0
    """Both are sums over those that both sides counted."""
    refused: int = 0
    """How many one side counted and the other refused."""
    other_ids: int = 0
    """How many have the same count, and other token ids."""
    cost_change: float | None = None

    @property
    def tokens(self) -> int:
        return self.new_tokens - self.old_tokens

    @property
    def share(self) -> float:
        return self.tokens / max(self.old_tokens, 1)

    def add(self, old: Count, new: Count, has_other_ids: bool) -> None:
        self.compared += 1
        if old != new:
            self.moved += 1
        if has_other_ids:
            self.other_ids += 1
        if isinstance(old, int) and isinstance(new, int):
            self.old_tokens += old
            self.new_tokens += new
        elif old != new:
            self.refused += 1


class MovedEntry(Struct, frozen=True):
    place: str
    file: str
    line: int
    old: Count
    new: Count
    cost_change: float | None = None


class Bin(Struct, frozen=True):
    """How many moved by `least` to `most` tokens."""

    least: int
    most: int
    number: int


class CorpusChange(Struct, frozen=True):
    total: Change
    files: list[Change]
    """Those that changed most come first, here and in `most_moved`."""
    most_moved: list[MovedEntry]
    distribution: list[Bin]
    old_cost: float | None = None
    new_cost: float | None = None


class Example(Struct):
    """The smallest built-in input on which the sides differ."""

    route: str
    input: str
    """As JSON."""
    old: Count
    new: Count
    old_view: str = ""
    new_view: str = ""
    """From a side's files: the tokens of a text, or the prompt of a chat if only this side has files."""
    prompt_diff: list[str] = []
    """Lines that start with "-", "+" or a space."""


class ModelDiff(Struct):
    model: str
    differs: bool
    headline: str
    compared: int = 0
    moved: int = 0
    corpus: CorpusChange | None = None
    file_changes: dict[str, str] = {}
    examples: list[Example] = []
    groups: list[Change] = []
    """The groups of built-in probes that changed, most first."""
    distribution: list[Bin] = []
    """Of the built-in probes."""
    notes: list[str] = []


class DiffReport(Struct, frozen=True):
    version: int
    suite_version: str
    old: str
    new: str
    profile: str
    price: float | None
    verdict: str
    exit_status: int
    models: list[ModelDiff]
    notes: list[str] = []


class SnapshotModel(Struct, frozen=True):
    model: str
    status: Literal["recorded", "kept", "dropped"]
    counts: int
    summary: str


class Snapshot(Struct, frozen=True):
    path: str
    models: list[SnapshotModel]
