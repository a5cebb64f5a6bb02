"""Prints what `count` finds, as it goes, so that the size of the input does not matter."""

import json
import shutil
import sys
from collections import Counter
from contextlib import ExitStack
from decimal import Decimal
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import msgspec

from ..model.price import cost, money
from ..runs.count import Counted
from ..spec.entries import Place
from ..text import printable

_IN_MEMORY_BYTES = 8 << 20


class Shown(NamedTuple):
    """What is shown besides the counts."""

    prompt: bool
    pieces: bool
    breakdown: bool
    price: Decimal | None


class Output(ExitStack):
    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self.shown = shown
        self.entries = self.total = self.file_total = 0

    def begin_file(self, name: str) -> None:
        self.name, self.file_total = name, 0

    def add(self, place: Place, counted: Counted) -> None:
        self.entries += 1
        self.file_total += counted.tokens

    def end_file(self) -> None:
        self.total += self.file_total

    def finish(self) -> None:
        pass


class TextOutput(Output):
    def __init__(self, shown: Shown, names_files: bool) -> None:
        super().__init__(shown)
        self._names_files = names_files
        self._parts: Counter[str] = Counter()

    def add(self, place: Place, counted: Counted) -> None:
        super().add(place, counted)
        if self.shown.breakdown:
            self._parts.update(counted.breakdown())
        if self.shown.prompt:
            prompt = counted.prompt()
            print("\n".join(map(printable, prompt.split("\n"))) if sys.stdout.isatty() else prompt)
        if self.shown.pieces:
            for token in counted.model.tokens(counted.input):
                print(f'{token.id:>8}  "{printable(token.piece)}"')
        if place.line and (self.shown.prompt or self.shown.pieces):
            print(f"{counted.tokens}\t{place}")

    def end_file(self) -> None:
        super().end_file()
        if self._names_files:
            print(f"{self.file_total}\t{self.name}")
        elif self.entries:
            print(self.file_total)
        for part, tokens in self._parts.items():
            print(f"  {part:<7}{tokens:>9}")
        self._parts.clear()

    def finish(self) -> None:
        if self._names_files:
            print(f"{self.total}\ttotal")
        if self.shown.price is not None:
            print(f"cost {money(cost(self.total, self.shown.price))}")


class JsonOutput(Output):
    """Held back until the end, so that bad input leaves no half of a document."""

    def __init__(self, shown: Shown) -> None:
        super().__init__(shown)
        self._files = self.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES))  # noqa: SIM115
        self._before_file = self._before_entry = b""

    def begin_file(self, name: str) -> None:
        super().begin_file(name)
        self._files.write(b'%s\n {"path": %s, "entries": [' % (self._before_file, json.dumps(name).encode()))
        self._before_file, self._before_entry = b",", b"\n  "

    def add(self, place: Place, counted: Counted) -> None:
        super().add(place, counted)
        entry: dict[str, Any] = {"line": place.line or 1, "model": counted.model.id, "tokens": counted.tokens}
        if place.item:
            entry["item"] = place.item
        if self.shown.breakdown:
            entry["breakdown"] = counted.breakdown()
        if self.shown.prompt:
            entry["prompt"] = counted.prompt()
        if self.shown.pieces:
            tokens = counted.model.tokens(counted.input)
            entry["ids"], entry["pieces"] = [token.id for token in tokens], [token.piece for token in tokens]
        self._files.write(self._before_entry + msgspec.json.encode(entry))
        self._before_entry = b",\n  "

    def end_file(self) -> None:
        super().end_file()
        self._files.write(b'], "total": %d}' % self.file_total)

    def finish(self) -> None:
        head = f'{{"total": {self.total}, '
        if self.shown.price is not None:
            head += f'"cost": {money(cost(self.total, self.shown.price))}, '
        sys.stdout.buffer.write(f'{head}"files": ['.encode())
        self._files.seek(0)
        shutil.copyfileobj(self._files, sys.stdout.buffer)
        sys.stdout.buffer.write(b"]}\n")
