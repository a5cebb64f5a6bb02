"""The checks that counting is free: of the rate limit, and of charge."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from ..http import pacing
from ..http.evidence import describe, evidence, quoted
from ..http.exchange import COUNTING, Exchange, Request
from ..http.target import KEY_HEADERS, Target
from .outcomes import NotChecked
from .session import Attempt


def _distinct_requests(endpoint: str, model: str, count: int, words: int = 1) -> list[Request]:
    texts = [f"Sailing {number} at {time.time_ns()}{' today' * words}" for number in range(count)]
    bodies = [{"messages": [{"role": "user", "content": text}]} for text in texts]
    return [Request.of(endpoint, {"model": model, **body}) for body in bodies]


def burst(attempt: Attempt) -> None:
    """A 429 is judged where it is met, in the target's pacer. This makes sure that a limit would have shown."""
    endpoint, target, count = attempt.check.endpoint, attempt.target, pacing.beyond_the_limit() + 10
    if 0 < target.settings.rate / target.settings.workers < 1.1 * count:
        raise NotChecked("the configured `rate` is too low to show a limit")
    start = time.monotonic()
    requests = _distinct_requests(endpoint, attempt.model, count)
    refused = [exchange for exchange in target.ask_all(requests, merged=False) if exchange.count is None]
    if refused:
        proof = [evidence(target, "one-of-many", refused[0])]
        attempt.fail(f"{len(refused)} of {count} counts in a burst fail", "200 and a count", proof[0].answer, proof)
    elif time.monotonic() > start + pacing.MINUTE and not target.pacer.is_guard.get(endpoint):
        raise NotChecked(f"the target is too slow to take {count} requests within a minute")


def no_charge(attempt: Attempt) -> None:
    settings = attempt.session.settings
    if not settings.balance:
        raise NotChecked("needs `balance` in the config: a URL that shows the balance or the usage log")
    if settings.workers > 1 and settings.paid:
        raise NotChecked("other xdist workers make paid calls meanwhile: run this rule without -n")
    url, wait = settings.balance["url"], settings.balance.get("wait", 2)
    at_home = urlsplit(url)[:2] == urlsplit(settings.target)[:2]
    headers = (settings.headers if at_home else {}) | settings.balance.get("headers", {})
    # The key goes to no other origin.
    keyless = () if at_home or {name.lower() for name in headers} & set(KEY_HEADERS) else (("authorization", None),)
    with closing(Target(replace(settings, target=url, headers=headers, concurrency=1))) as account:
        read = _reader(account, Request(url, headers=keyless), settings.balance.get("field", ""))
        before = _settled(read, wait)
        for endpoint in COUNTING:
            for model in attempt.session.gate.working_models(endpoint):
                text = [Request.of(endpoint, {"model": model, "text": " today" * 5000})] * (endpoint == "tokenize")
                attempt.target.ask_all(_distinct_requests(endpoint, model, 3, words=5000) + text, merged=False)
        time.sleep(wait)
        after, exchange = read()
        if after != before:
            proof = [evidence(account, "balance", exchange)]
            attempt.fail(
                "counting changed the balance or the usage log", quoted(account, before), quoted(account, after), proof
            )


def _reader(account: Target, request: Request, field: str) -> Callable[[], tuple[Any, Exchange]]:
    def read() -> tuple[Any, Exchange]:
        exchange = account.send(request)
        value: Any = exchange.answer.text if exchange.answer.json is None else exchange.answer.json
        if exchange.answer.status != 200:
            raise NotChecked(f"the balance URL answers {describe(account, exchange.answer)}")
        try:
            for key in filter(None, field.split(".")):
                value = value[int(key) if isinstance(value, list) else key]
        except (LookupError, TypeError, ValueError):
            raise NotChecked(f"the balance URL's answer has no field {field}") from None
        return value, exchange

    return read


def _settled(read: Callable[[], tuple[Any, Exchange]], wait: float) -> Any:
    """The value, once it stands still: earlier counts may yet be charged, and a clock in it proves nothing."""
    last = read()[0]
    for _ in range(2):
        time.sleep(wait)
        if last == (last := read()[0]):
            return last
    raise NotChecked("the balance changes while nothing is sent: name a steady `field`, and use an idle key")
