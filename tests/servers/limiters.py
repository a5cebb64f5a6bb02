"""Rate limiters. Each is a function of the time, in minutes, that says whether a call may pass."""

import time
from collections import Counter, deque

from . import kit
from .changes import gate, refuse, stateful


@stateful
def limited(limiter, *settings, on=None):
    allows, start = limiter(*settings), time.monotonic()

    def check(call):
        if call.endpoint and not allows((time.monotonic() - start) / kit.MINUTE):
            refuse(429, "rate limit exceeded")

    return gate(check, on)


def fixed_window(limit):
    calls = Counter()

    def allows(now):
        calls[int(now)] += 1
        return calls[int(now)] <= limit

    return allows


def sliding_window(limit):
    passed = deque(maxlen=limit)

    def allows(now):
        if len(passed) == limit and now - passed[0] < 1:
            return False
        passed.append(now)
        return True

    return allows


def token_bucket(rate, burst):
    level, then = burst, 0

    def allows(now):
        nonlocal level, then
        level, then = min(burst, level + (now - then) * rate), now
        if level < 1:
            return False
        level -= 1
        return True

    return allows
