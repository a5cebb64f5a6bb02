"""A server under test: its headers, merged requests, bounded retries, and when to give up on it."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from .. import __version__
from ..once import Once
from ..settings import Settings
from . import pacing
from .exchange import COUNTING, GENERATING, PATHS, Answer, Exchange, Request, smoke
from .transport import Connections

NO_KEY = "no-key-was-given"
KEY_HEADERS = ("authorization", "x-api-key")
MERGED_BODY_BYTES = 16 << 10
WAITS_AFTER_503 = (0.1, 0.4, 1.0, 2.5, 4.0)
WAITS_AFTER_DROP = (0.05, 0.15, 0.4)
MAX_STALLS = 3
PAID_A_MINUTE = 100


class GaveUp(Exception):
    """No more requests go to the target, or to one of its endpoints."""

    def __init__(self, rule: str, reason: str, exchange: Exchange | None = None) -> None:
        super().__init__(reason)
        self.rule, self.reason, self.exchange = rule, reason, exchange


class Target:
    def __init__(self, settings: Settings, judges_429: bool = False) -> None:
        self.settings, self.url, self.key = settings, settings.target, settings.api_key or NO_KEY
        self.key_header = {"authorization": "Bearer {key}"}
        self.pacer = pacing.Pacer(settings.rate / settings.workers)
        self.passing_503s: dict[str, Exchange] = {}
        self.quickest_seconds = settings.timeout
        self._judges_429 = judges_429
        self._paid_pacer = pacing.Pacer(PAID_A_MINUTE / settings.workers)
        concurrency = max(1, settings.concurrency // settings.workers)
        self._connections = Connections(self.url, concurrency, settings.ca_bundle)
        self._senders = ThreadPoolExecutor(concurrency)
        self._merged: Once[Answer] = Once()
        self._given_up: dict[str, GaveUp] = {}
        self._known_good: Request | None = None
        self._stalls = [float("-inf")]
        self._lasting_503s = 0
        self._closing = threading.Event()

    def close(self) -> None:
        self._given_up[""] = GaveUp("", "the run was stopped")
        self._closing.set()
        self._senders.shutdown(wait=False, cancel_futures=True)
        self._connections.close()

    def url_of(self, request: Request) -> str:
        url = self.url + PATHS[request.endpoint] if request.endpoint in PATHS else request.endpoint
        return f"{url}?{request.query}" if request.query else url

    def headers_of(self, request: Request) -> dict[str, str]:
        """With `{key}` still standing for the key."""
        own = dict(request.headers)
        headers: dict[str, str | None] = {"content-type": "application/json"} if request.method == "POST" else {}
        if request.endpoint in ("count_tokens", "messages"):
            headers["anthropic-version"] = "2023-06-01"
        if request.chunked:
            headers["transfer-encoding"] = "chunked"
        if not own.keys() & KEY_HEADERS:
            headers |= self.key_header if "anthropic-version" in headers else {"authorization": "Bearer {key}"}
        for name, value in self.settings.headers.items():
            if not (name.lower() in KEY_HEADERS and own.keys() & KEY_HEADERS):
                headers[name.lower()] = value
        return {name: value for name, value in (headers | own).items() if value is not None}

    def ask(self, request: Request) -> Exchange:
        """Send, unless the same request was sent before."""
        if len(request.body) > MERGED_BODY_BYTES:
            return self.send(request)
        return Exchange(request, self._merged(request, lambda: self.send(request).answer))

    def forget(self, request: Request) -> None:
        self._merged.forget(request)

    def ask_all(self, requests: Sequence[Request], merged: bool = True) -> list[Exchange]:
        """Send side by side. The calling thread takes its share."""
        ask = self.ask if merged else self.send
        futures = [None if merged and r in self._merged else self._senders.submit(ask, r) for r in requests[1:]]
        try:
            pairs = zip(requests, [None, *futures], strict=False)
            return [ask(request) if future is None or future.cancel() else future.result() for request, future in pairs]
        finally:
            for future in filter(None, futures):
                future.cancel()

    def send(self, request: Request) -> Exchange:
        if request.endpoint in GENERATING:  # never repeated: the number of paid calls was stated beforehand
            self._paid_pacer.wait()
            return Exchange(request, self.attempt(request))
        # Once a 503 has lasted the run is red, and waiting out each further one would only make it slow.
        patience = WAITS_AFTER_503[: 1 if self._lasting_503s > MAX_STALLS else None] * request.waits_out_503
        after_503, after_drop = iter(patience), iter(WAITS_AFTER_DROP)
        limited_since, pause = 0.0, 0.0
        exchange = unavailable = None
        while True:
            sent_at = self.pacer.wait()
            self._stop_if_given_up(request, exchange)
            exchange = Exchange(request, answer := self.attempt(request, pause))
            if answer.status == 429:
                self._meet_429(exchange, sent_at, limited_since)
                limited_since = limited_since or time.monotonic()
            elif answer.status == 503 and (wait := next(after_503, None)) is not None:
                unavailable = exchange
                self._closing.wait(max(wait, min(answer.retry_after, 5)))
            elif answer.failure in ("dropped", "unreachable", "tls") and (wait := next(after_drop, None)) is not None:
                self._closing.wait(wait)
                # A pause lets an early 413 arrive before the body, and before the reset that destroys it.
                pause = 0.05 if len(request.body) > MERGED_BODY_BYTES else 0
            else:
                break
        if answer.status == 200 and request.endpoint in COUNTING:
            self._known_good = self._known_good or request
            self.quickest_seconds = min(self.quickest_seconds, time.monotonic() - sent_at)
            self.pacer.counted(request.endpoint, str(request.model))
            if unavailable:
                self.passing_503s.setdefault(request.endpoint, unavailable)
        elif answer.failure:
            self._meet_failure(exchange)
            self._stop_if_given_up(request, exchange)
        self._lasting_503s += answer.status == 503 and request.waits_out_503
        return exchange

    def attempt(self, request: Request, pause: float = 0) -> Answer:
        headers = {"user-agent": f"tokenproof/{__version__}", "accept-encoding": "gzip"}
        for name, value in self.headers_of(request).items():
            if "{key" in value:
                value = value.replace("{key-cut}", self.key[:-1]).replace("{key-swapped}", self.key.swapcase())
            headers[name] = value.replace("{key}", self.key).strip()
        if request.method == "POST" and not request.chunked:
            headers["content-length"] = str(len(request.body))
        # A megabyte earns more time, and so does a real reply.
        scale = 4 if request.endpoint in GENERATING else min(4, 1 + len(request.body) / 1_000_000)
        timeout = self.settings.timeout * scale
        return self._connections.attempt(request.method, self.url_of(request), headers, request.body, timeout, pause)

    def _stop_if_given_up(self, request: Request, last: Exchange | None) -> None:
        # Large requests go one at a time, so one that the target died on is the culprit, and gets its own finding.
        is_culprit = last is not None and last.answer.failure and len(request.body) >= 1_000_000
        if not is_culprit and (given_up := self._given_up.get("") or self._given_up.get(request.endpoint)):
            raise given_up

    def _meet_429(self, exchange: Exchange, sent_at: float, limited_since: float) -> None:
        endpoint = exchange.request.endpoint
        model = str(exchange.request.model or (self._known_good or exchange.request).model)
        reason = rule = ""
        judged = self._judges_429 and endpoint in COUNTING
        if judged and not self.pacer.judge(endpoint, model, lambda: self.attempt(smoke(endpoint, model))):
            rule, reason = "free.no-rate-limit", "answers 429 at 126 requests a minute"
            if self.settings.workers > 1:
                rule, reason = "", "answers 429, which cannot be judged under xdist: run without -n"
        elif limited_since and time.monotonic() > limited_since + 3 * pacing.MINUTE:
            reason = "answered 429 to one request for three minutes"
        if reason:
            hint = "; a lower `rate` in the config lets the other checks run"
            raise self._given_up.setdefault(endpoint, GaveUp(rule, f"{PATHS.get(endpoint)} {reason}{hint}", exchange))
        self.pacer.slow_down(sent_at)

    def _meet_failure(self, exchange: Exchange) -> None:
        """Ends the run's traffic if the target is down, or if waiting for it would have no end."""
        known_good, now = self._known_good, time.monotonic()
        if known_good is None or "" in self._given_up:
            return
        # Requests that hang side by side are one stall.
        if exchange.answer.failure == "timeout" and now > self._stalls[-1] + self.settings.timeout / 2:
            self._stalls.append(now)
        if len(self._stalls) > MAX_STALLS:
            reason = "the target keeps leaving requests unanswered; `timeout` in the config gives it longer"
        elif self.attempt(known_good).failure and self.attempt(known_good).failure:
            reason = "the target stopped answering"
        else:
            return
        self._given_up.setdefault("", GaveUp("errors.no-crash", reason, exchange))
