"""Keeps to the configured rate, and tells a guard against floods from the limit that counting is exempt from."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable

from ..spec.api import api
from .exchange import Answer

MINUTE = 60.0


def beyond_the_limit() -> int:
    """More than any limiter lets through in a minute: a bucket, or two fixed windows, allow twice the limit."""
    return 2 * api().limits["requests_a_minute"] + 10


class Pacer:
    def __init__(self, rate: float) -> None:
        self._least = self._interval = MINUTE / rate if rate else 0.0
        self._turn = threading.Lock()
        self._sent_at = self._slowed_at = 0.0
        self._counted_at: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.is_guard: dict[str, bool] = {}
        """For each endpoint that gave a 429: whether it takes more than the limit."""

    def wait(self) -> float:
        with self._turn:
            if self._interval:
                time.sleep(max(0, self._sent_at + self._interval - time.monotonic()))
            self._sent_at = time.monotonic()
            return self._sent_at

    def counted(self, endpoint: str, model: str) -> None:
        self._counted_at[endpoint, model].append(time.monotonic())
        self._interval = max(self._least, self._interval * 0.97 if self._interval > MINUTE / 60_000 else 0)

    def slow_down(self, sent_at: float) -> None:
        if sent_at > self._slowed_at:  # requests that were already on their way say nothing of the new pace
            self._slowed_at = time.monotonic()
            self._interval = max(self._least, min(max(2 * self._interval, MINUTE / 4000), MINUTE / 30))

    def judge(self, endpoint: str, model: str, attempt: Callable[[], Answer]) -> bool:
        """Whether the endpoint's 429 is a guard. No other request is sent meanwhile."""
        with self._turn:
            if endpoint not in self.is_guard:
                self.is_guard[endpoint] = self._takes_more_than_the_limit(endpoint, model, attempt)
            return self.is_guard[endpoint]

    def _takes_more_than_the_limit(self, endpoint: str, model: str, attempt: Callable[[], Answer]) -> bool:
        just_above = api().limits["requests_a_minute"] + 6
        slowest, interval = MINUTE / just_above, max(self._least, MINUTE / 4000)
        counted_at, streak, slow_since, start = self._counted_at[endpoint, model], 0, 0.0, time.monotonic()
        while (now := time.monotonic()) < start + 4 * MINUTE:
            if streak >= just_above or sum(now - at < MINUTE for at in counted_at) > beyond_the_limit():
                return True
            answer = attempt()
            if answer.status != 429:
                counted_at.append(now)
                streak += bool(slow_since)
            elif slow_since and now > slow_since + 1.02 * MINUTE:  # the flood has left every window by now
                return False
            else:
                streak, interval = 0, min(2 * interval, slowest)
                if interval == slowest and not slow_since:
                    # A guard may shut the door for a while after a flood, and say for how long.
                    slow_since = now + max(0, min(answer.retry_after, 2 * MINUTE) - MINUTE)
            time.sleep(max(0, now + interval - time.monotonic()))
        return True
