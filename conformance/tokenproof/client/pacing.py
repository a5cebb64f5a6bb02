"""Keeps to the configured rate, slows down after a 429, and tells a guard against floods from a rate limit."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

from ..model.exchange import Answer

MINUTE = 60.0


def beyond(limit: int) -> int:
    """More than any limiter lets through in a minute: a bucket, or two fixed windows, allow twice the limit."""
    return 2 * limit + 10


class Pacer:
    def __init__(self, rate: float) -> None:
        self._least = self._interval = MINUTE / rate if rate else 0.0
        self._turn = asyncio.Lock()
        self._sent_at = self._slowed_at = self._closed_until = 0.0
        self._counted_at: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.is_guard: dict[str, bool] = {}
        """For each route whose 429 was looked into: whether it takes more than the limit."""

    async def wait(self) -> float:
        if self._interval or self._turn.locked() or self._closed_until > time.monotonic():
            async with self._turn:
                await self._sleep_until(self._sent_at + self._interval)
        self._sent_at = time.monotonic()
        return self._sent_at

    async def _sleep_until(self, moment: float) -> None:
        while (left := max(moment, self._closed_until) - time.monotonic()) > 0:
            await asyncio.sleep(left)

    def counted(self, route: str, model: str) -> None:
        self._counted_at[route, model].append(time.monotonic())
        self._interval = max(self._least, self._interval * 0.97 if self._interval > MINUTE / 60_000 else 0)

    def hold(self, seconds: float) -> None:
        """Nothing is sent for so long, as a Retry-After header asks."""
        self._closed_until = max(self._closed_until, time.monotonic() + seconds)

    def slow_down(self, sent_at: float) -> None:
        if sent_at > self._slowed_at:  # requests that were already on their way say nothing of the new pace
            self._slowed_at = time.monotonic()
            self._interval = max(self._least, min(max(2 * self._interval, MINUTE / 4000), MINUTE / 30))

    async def takes_more_than(
        self, limit: int, route: str, model: str, attempt: Callable[[], Awaitable[Answer]]
    ) -> bool:
        """Whether the route takes more than `limit` requests a minute. No other request is sent meanwhile."""
        async with self._turn:
            if route not in self.is_guard:
                self.is_guard[route] = await self._measure(limit, self._counted_at[route, model], attempt)
            return self.is_guard[route]

    async def _measure(self, limit: int, counted_at: list[float], attempt: Callable[[], Awaitable[Answer]]) -> bool:
        just_above = limit + 6
        slowest, interval = MINUTE / just_above, max(self._least, MINUTE / 4000)
        streak, slow_since, sent_at, start = 0, 0.0, 0.0, time.monotonic()
        while time.monotonic() < start + 4 * MINUTE:
            recent = sum(time.monotonic() - at < MINUTE for at in counted_at)
            if streak >= just_above or recent > beyond(limit):
                return True
            await self._sleep_until(sent_at + interval)
            sent_at = time.monotonic()
            answer = await attempt()
            if answer.status != 429:
                counted_at.append(sent_at)
                if slow_since:
                    streak += 1
                continue
            if slow_since and sent_at > slow_since + 1.02 * MINUTE:  # the flood has left every window by now
                return False
            wait = min(answer.retry_after, 2 * MINUTE)
            self.hold(wait)
            streak, interval = 0, slowest if wait else min(2 * interval, slowest)
            if interval == slowest and not slow_since:
                # A guard may shut the door for a while after a flood, and say for how long.
                slow_since = sent_at + max(0, wait - MINUTE)
        return True
