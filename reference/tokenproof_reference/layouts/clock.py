"""Bounds the processor time of a chat template, which is a program and may loop."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

_LOOK_EVERY_SECONDS = 0.01


class TookTooLong(Exception):
    """The template has used up its time."""


class Interrupted(Exception):
    """The caller would not wait for the template any longer."""


@dataclass(slots=True)
class Patience:
    """How long a caller lets a template hold its thread. Another thread may lower it meanwhile."""

    seconds: float


PATIENCE: ContextVar[Patience | None] = ContextVar("patience", default=None)


class Clock:
    """Times one rendering. A quick one reads only the wall clock, and never has its limit worked out."""

    def __init__(self, limit_seconds: Callable[[], float]) -> None:
        self._limit_seconds = limit_seconds
        self._look_at = time.monotonic() + _LOOK_EVERY_SECONDS
        self._limit = 0.0
        self._start: float | None = None

    def tick(self) -> None:
        if time.monotonic() >= self._look_at:
            self._look()

    def _look(self) -> None:
        if self._start is None:
            self._limit = self._limit_seconds()
            self._start = time.thread_time()  # so that a busy machine changes no answer
        spent, patience = time.thread_time() - self._start, PATIENCE.get()
        if spent > self._limit:
            raise TookTooLong(f"it was still running after {self._limit:.0f} seconds, and may loop for ever")
        if patience is not None and spent >= patience.seconds:
            raise Interrupted
        self._look_at = time.monotonic() + _LOOK_EVERY_SECONDS
