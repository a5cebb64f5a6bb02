"""Shows a run's progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from typing import Any, Self

lazy from tqdm import tqdm

from ..model.progress import Progress
from ..text import printable

QUIET_SECONDS = 10
"""A log gets no early findings from a run that is over sooner."""
MAX_EARLY_FINDINGS = 12


class Display(Progress):
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._said: set[str] = set()
        self._unsaid: list[str] = []
        self._found = 0
        self._started = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()

    def stage(self, name: str, total: int) -> None:
        self._close_bar()
        if sys.stderr.isatty():
            layout = "{desc} {bar} {n}/{total} {elapsed}{postfix}" if total else "{desc}{postfix}"
            self._bar = tqdm(desc=printable(name), total=total, leave=False, bar_format=layout)

    def advance(self, steps: int = 1) -> None:
        if self._bar is not None:
            self._bar.update(steps)
        self._say_what_was_found()

    def waiting(self, reason: str) -> None:
        if (bar := self._bar) is not None:
            bar.set_postfix_str(printable(reason))
        elif reason and reason not in self._said:
            self._said.add(reason)
            self.announce(f"Waiting: {reason}")

    def announce(self, message: str) -> None:
        if self._bar is not None:
            self._bar.write(printable(message), file=sys.stderr)
        else:
            print(printable(message), file=sys.stderr, flush=True)

    def found(self, headline: str) -> None:
        self._found += 1
        if self._found <= MAX_EARLY_FINDINGS:
            self._unsaid.append(f"Found so far: {headline}")
        self._say_what_was_found()

    def _say_what_was_found(self) -> None:
        while self._unsaid and (self._bar is not None or time.monotonic() > self._started + QUIET_SECONDS):
            self.announce(self._unsaid.pop(0))

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
