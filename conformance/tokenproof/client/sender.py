"""Sends one request until its answer stands: bounded retries, and the one decision that the target is down."""

import asyncio
import time
from dataclasses import replace

from ..model.exchange import Answer, Breakdown, Exchange, Request, encode
from ..model.progress import Progress
from ..version import __version__
from . import pacing
from .address import Address
from .connection import Connections

WAITS_WHILE_UNAVAILABLE = (0.1, 0.4, 1.0, 2.5, 4.0)
WAITS_AFTER_DROP = (0.05, 0.15, 0.4)
UNAVAILABLE = (502, 503, 504)
EARLY_REFUSAL_SECONDS = 0.05
"""A pause before the body lets an early 413 arrive. That spares the upload, and a reset that would destroy it."""
MAX_STALLS = 3
PAID_A_MINUTE = 100
LARGE_BYTES = 1_000_000
WITHHELD = "(not shown, as it may hold text of your corpus)"


class GaveUp(Exception):
    """No more requests go to the target, or to one of its routes."""

    def __init__(self, reason: str, exchange: Exchange) -> None:
        super().__init__(reason)
        self.exchange = exchange


class TargetDown(GaveUp):
    """It no longer counts a request that it has counted, or leaves too many unanswered."""

    first_failed: Exchange | None = None


class RateLimited(GaveUp):
    """A route answers 429 at just above the limit that it should be free of."""


class Sender:
    """Made and used on the event loop."""

    def __init__(self, address: Address, progress: Progress, free_of_limit: int) -> None:
        self._address, self._progress, self._free_of_limit = address, progress, free_of_limit
        self._timeout = address.settings.timeout
        self._connections = Connections(address.url, address.settings.ca_bundle)
        self.pacer, self._paid_pacer = pacing.Pacer(address.settings.rate), pacing.Pacer(PAID_A_MINUTE)
        self.passing_errors: dict[tuple[str, int], Exchange] = {}
        """By route and status: a 502, 503 or 504 for a request that was then answered."""
        self.quickest_seconds = self._timeout
        self._counted: dict[tuple[str, str], Request] = {}
        self._given_up: dict[str, GaveUp] = {}
        self._health = asyncio.Lock()
        self._up_at: dict[Request, float] = {}
        self._recovered_at = 0.0
        self._stalls = [float("-inf")]
        self._lasting_errors = 0
        self._withholds_answers = False

    async def close(self) -> None:
        await self._connections.close()

    async def send(self, request: Request) -> Exchange:
        if self._address.routes[request.route].purpose == "billing":
            return await self._send_paid(request)
        # Once errors have lasted the run is red, and waiting out each further one would only make it slow.
        patience = WAITS_WHILE_UNAVAILABLE[: 1 if self._lasting_errors > MAX_STALLS else None]
        while_unavailable, after_drop = iter(patience), iter(WAITS_AFTER_DROP)
        first_sent_at, unavailable = 0.0, None
        pause = EARLY_REFUSAL_SECONDS if request.padding and not request.chunked else 0
        while True:
            sent_at = await self.pacer.wait()
            first_sent_at = first_sent_at or sent_at
            if given_up := self._given_up.get("") or self._given_up.get(request.route):
                raise given_up.with_traceback(None)
            exchange = await self._attempt(request, pause)
            answer = exchange.answer
            if answer.status == 429:
                await self._slow_down(exchange, sent_at, first_sent_at)
                continue
            if not answer.breakdown and answer.status < 500:
                break
            if answer.status == 503 and not request.waits_out_503:
                return exchange
            if not await self._is_up(exchange):
                # Large requests go few at a time, so one that the target died on gets a finding of its own.
                if request.size >= LARGE_BYTES:
                    return exchange
            elif answer.status in UNAVAILABLE and (wait := next(while_unavailable, None)) is not None:
                unavailable = exchange
                await self._wait_out(answer, wait)
            elif answer.breakdown not in (None, Breakdown.TIMEOUT, Breakdown.ENDLESS) and (wait := next(after_drop, 0)):
                await asyncio.sleep(wait)
                pause = EARLY_REFUSAL_SECONDS if request.size > 16_384 else 0
            elif answer.status != 500 or self._recovered_at < sent_at or sent_at > first_sent_at:
                self._lasting_errors += answer.status in UNAVAILABLE
                return exchange
        if unavailable:
            self.passing_errors.setdefault((request.route, unavailable.answer.status), unavailable)
        if exchange.count is not None:
            model = str(request.model)
            self._counted.setdefault((request.route, model), request)
            self.quickest_seconds = min(self.quickest_seconds, time.monotonic() - sent_at)
            self.pacer.counted(request.route, model)
        return exchange

    async def _send_paid(self, request: Request) -> Exchange:
        """Never repeated, unless it was refused and so cost nothing: the number of paid calls was stated beforehand."""
        await self._paid_pacer.wait()
        exchange, names = await self._attempt(request), self._address.routes[request.route].if_refused
        if exchange.answer.status in (400, 422) and request.value and names.keys() & request.value.keys():
            value = {names.get(name, name): item for name, item in request.value.items()}
            exchange = await self._attempt(replace(request, body=encode(value), value=value))
        self._paid_pacer.hold(min(exchange.answer.retry_after, 2 * pacing.MINUTE))
        return exchange

    async def _attempt(self, request: Request, pause: float = 0) -> Exchange:
        route = self._address.routes[request.route]
        headers = {"user-agent": f"tokenproof/{__version__}", "accept-encoding": "gzip"}
        headers |= self._address.headers_to_send(request)
        # A megabyte earns more time, and so does a real reply.
        scale = 4 if route.purpose == "billing" else min(4, 1 + request.size / LARGE_BYTES)
        # A target may repeat the user's text in any later answer, not only in this one.
        self._withholds_answers |= request.private
        answer = await self._connections.attempt(
            route.method, self._address.url_of(request), headers, request, self._timeout * scale, pause
        )
        exchange = route.read(request, answer)
        if self._withholds_answers:
            exchange.answer = Answer(
                answer.status, WITHHELD, retry_after=answer.retry_after, breakdown=answer.breakdown
            )
        return exchange

    async def _wait_out(self, answer: Answer, at_least: float) -> None:
        seconds = max(at_least, min(answer.retry_after, pacing.MINUTE / 2))
        if seconds >= 1:
            self._progress.waiting(f"the target answers {answer.status or 'nothing'}; trying again in {seconds:.0f} s")
        await asyncio.sleep(seconds)
        self._progress.waiting("")

    async def _slow_down(self, exchange: Exchange, sent_at: float, first_sent_at: float) -> None:
        route, asked_wait = self._address.routes[exchange.request.route], exchange.answer.retry_after
        model = str(self._counted_before(exchange.request).model)
        hint = "a lower `rate` in the config lets the other checks run"
        given_up = None
        if asked_wait > 2 * pacing.MINUTE:
            given_up = GaveUp(f"{route.path} answers 429, and asks to wait {asked_wait:,.0f} s; {hint}", exchange)
        elif time.monotonic() > first_sent_at + 7 * pacing.MINUTE:
            given_up = GaveUp(f"{route.path} answered 429 to one request for minutes on end; {hint}", exchange)
        else:
            self.pacer.hold(asked_wait)
            self._progress.waiting(f"{route.path} answers 429: slowing down, which can take three minutes")

            async def attempt() -> Answer:
                return (await self._attempt(route.simplest_request(model))).answer

            limit = self._free_of_limit if route.purpose == "counting" else 0
            if limit and not await self.pacer.takes_more_than(limit, route.name, model, attempt):
                given_up = RateLimited(f"{route.path} answers 429 at {limit + 6} requests a minute; {hint}", exchange)
        if given_up:
            raise self._given_up.setdefault(route.name, given_up).with_traceback(None)
        self.pacer.slow_down(sent_at)

    def _counted_before(self, request: Request) -> Request:
        """The nearest request that the target has counted, or else this one."""
        return self._counted.get((request.route, str(request.model))) or next(iter(self._counted.values()), request)

    async def _is_up(self, failed: Exchange) -> bool:
        """Whether the target still counts a request that it has counted. If not, all traffic ends."""
        failed_at, counted = time.monotonic(), self._counted_before(failed.request)
        # Requests that hang side by side are one stall.
        if failed.answer.breakdown is Breakdown.TIMEOUT and failed_at > self._stalls[-1] + self._timeout / 2:
            self._stalls.append(failed_at)
        if len(self._stalls) > MAX_STALLS:
            reason = "The target keeps leaving requests unanswered; `timeout` in the config gives it longer"
            self._given_up.setdefault("", TargetDown(reason, failed))
        async with self._health:
            if self._counted and "" not in self._given_up and self._up_at.get(counted, 0) < failed_at:
                await self._try_again(counted, failed)
        return "" not in self._given_up

    async def _try_again(self, counted: Request, failed: Exchange) -> None:
        for attempts, wait in enumerate((*WAITS_WHILE_UNAVAILABLE, None)):
            sent_at = await self.pacer.wait()
            exchange = await self._attempt(counted)
            answer = exchange.answer
            if not answer.breakdown and answer.status < 500:
                self._up_at[counted] = sent_at
                if attempts > 1:
                    self._recovered_at = sent_at
                return
            if wait is None or (answer.breakdown is Breakdown.TIMEOUT and attempts):
                break
            await self._wait_out(answer, wait)
        gets = answer.status or "no answer"
        down = TargetDown(f"The target went down: a request that it had counted now gets {gets}", exchange)
        down.first_failed = failed
        self._given_up[""] = down
