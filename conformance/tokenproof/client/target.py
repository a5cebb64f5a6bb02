"""A server under test. Requests go out from an event loop on a thread of its own, while the caller works on.

Closing the target is the one way to cancel: Ctrl-C interrupts the caller's wait, and leaving the `with` block ends
every request.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Self

from ..model.exchange import Exchange, Request
from ..model.progress import Progress
from ..routes import Route
from ..settings import Settings
from .address import Address
from .sender import Sender

NEAR_CONNECTIONS = 16


class _Batch:
    def __init__(self) -> None:
        self.unsent = 0
        self.done = threading.Event()
        self.done_at = 0.0


@dataclass(slots=True)
class Pending:
    """A request on its way."""

    request: Request
    batch: _Batch
    outcome: Exchange | Exception | None = None

    def result(self) -> Exchange:
        """Waits for it. Raises GaveUp."""
        # A wait without end can miss a Ctrl-C that comes just as it begins.
        while self.outcome is None and not self.batch.done.wait(0.2):
            pass
        if isinstance(self.outcome, Exception):
            raise self.outcome.with_traceback(None)
        assert self.outcome
        return self.outcome


class Target(Address):
    def __init__(
        self, settings: Settings, routes: Mapping[str, Route], progress: Progress | None = None, free_of_limit: int = 0
    ) -> None:
        """A counting route that takes no more than `free_of_limit` requests a minute raises RateLimited."""
        super().__init__(settings, routes)
        self._asked: dict[Hashable, Pending] = {}
        self._batch = _Batch()
        self._chains: list[list[Pending]] = []
        self._queue: deque[list[Pending]] = deque()
        self._workers: set[asyncio.Task[None]] = set()
        self._loop = _new_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

        async def connect() -> Sender:
            return Sender(self, progress or Progress(), free_of_limit)

        try:
            self.sender = self._on_loop(connect()).result()
        except BaseException:
            self._stop_loop()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._on_loop(self._cancel()).result()
        self._stop_loop()

    def ask(self, request: Request) -> Exchange:
        """Sends it, unless the same request was sent before."""
        return self.ask_all([request])[0]

    def send(self, request: Request) -> Exchange:
        return self.ask_all([request], afresh=True)[0]

    def ask_all(self, requests: Iterable[Request], afresh: bool = False) -> list[Exchange]:
        """Sends them side by side. Unless `afresh`, equal requests are sent once in a run."""
        pending = [self.queue(request, afresh) for request in requests]
        self.flush()
        return [each.result() for each in pending]

    def queue(self, request: Request, afresh: bool = False) -> Pending:
        """The request leaves with the next flush."""
        if afresh:
            return self.queue_in_order([request])[0]
        key = request.route, request.body, request.headers, request.query, request.chunked, request.padding
        if (pending := self._asked.get(key)) is None:
            pending = self._asked[key] = self.queue_in_order([request])[0]
        return pending

    def queue_in_order(self, requests: Sequence[Request]) -> list[Pending]:
        """Each is sent when the one before it is answered."""
        chain = [Pending(request, self._batch) for request in requests]
        if chain:
            self._chains.append(chain)
        return chain

    def flush(self, at_a_time: int = 0) -> None:
        """By default, enough go at a time to fill the wait for an answer. More would only queue up at the target."""
        if self._chains:
            useful = at_a_time or NEAR_CONNECTIONS + int(self.sender.quickest_seconds * 1500)
            self._batch.unsent = len(self._chains)
            self._loop.call_soon_threadsafe(self._start, self._chains, min(useful, self.settings.concurrency))
            self._batch, self._chains = _Batch(), []

    def forget_answers(self) -> None:
        self._asked.clear()

    def _start(self, chains: list[list[Pending]], workers: int) -> None:
        self._queue += chains
        for _ in range(min(workers - len(self._workers), len(self._queue))):
            self._workers.add(self._loop.create_task(self._work()))

    async def _work(self) -> None:
        while self._queue:
            chain = self._queue.popleft()
            for pending in chain:
                try:
                    pending.outcome = await self.sender.send(pending.request)
                except Exception as error:  # raised in the caller's thread
                    pending.outcome = error
            batch = chain[0].batch
            batch.unsent -= 1
            if not batch.unsent:
                batch.done_at = time.monotonic()
                batch.done.set()
        self._workers -= {asyncio.current_task()}

    async def _cancel(self) -> None:
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)
        await self.sender.close()

    def _on_loop[T](self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _stop_loop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


_new_loop: Callable[[], asyncio.AbstractEventLoop]
try:
    from uvloop import new_event_loop as _new_loop
except ImportError:  # it has no Windows build
    _new_loop = asyncio.new_event_loop
