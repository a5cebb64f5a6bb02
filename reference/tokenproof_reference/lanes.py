"""Decides on which thread a count runs, so that no count holds up the others for long."""

import asyncio
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from math import inf
from typing import Any

from . import memory
from .conversation import Json
from .layouts.clock import PATIENCE, Patience
from .upload import ClientLeft, Upload

AT_ONCE_BYTES, HUGE_BODY_BYTES = 32 << 10, 5 << 20
SHARED_SECONDS, SHARED_SECONDS_A_MEGABYTE = 0.1, 2  # how long a template may hold a thread that other models need
TRIM_AFTER_SECONDS = 0.5  # a quicker count has freed too little to be worth handing back
Answer = Callable[[bytes], Json]


class SlowTemplate(Exception):
    def __init__(self, model_id: str) -> None:
        self.model_id = model_id


class Lanes:
    """The smallest bodies are counted at once, and others that stay in memory on up to four cores. To bound memory,
    large ones are counted two at a time, and huge ones singly. A count whose template is slow starts again in a lane
    that only its model uses.
    """

    def __init__(self) -> None:
        self._small = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
        self._large, self._huge = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
        self._own: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._in_own_lane: Counter[str] = Counter()

    def expect_slow(self, model_id: str) -> None:
        """While a model has a slow count, its next ones get no time on a shared thread."""
        if self._in_own_lane.get(model_id) and (patience := PATIENCE.get()) and patience.seconds < inf:
            patience.seconds = 0

    async def run(self, answer: Answer, upload: Upload) -> Json:
        patience = _shared_patience(upload.size)
        try:
            if upload.size <= AT_ONCE_BYTES:
                return at_once(answer, upload.read())
            if upload.small:
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._small, _answer, answer, upload.read(), patience)
            return await _in_lane(
                self._huge if upload.size > HUGE_BODY_BYTES else self._large, answer, upload, patience
            )
        except SlowTemplate as slow:
            model_id = slow.model_id
        self._in_own_lane[model_id] += 1
        try:
            return await _in_lane(self._own[model_id], answer, upload, Patience(inf))
        finally:
            self._in_own_lane[model_id] -= 1


def at_once(answer: Answer, body: bytes) -> Json:
    return _answer(answer, body, _shared_patience(len(body)))


def _shared_patience(size: int) -> Patience:
    return Patience(SHARED_SECONDS + SHARED_SECONDS_A_MEGABYTE * size / 1e6)


async def _in_lane(lane: ThreadPoolExecutor, answer: Answer, upload: Upload, patience: Patience) -> Json:
    job = asyncio.get_running_loop().run_in_executor(lane, _answer_and_trim, answer, upload, patience)
    left = asyncio.create_task(upload.client_left())
    try:
        either: list[asyncio.Future[Any]] = [job, left]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if left.done() and left.result():
            raise ClientLeft
        return await job
    finally:
        job.cancel()  # frees its place in the lane
        patience.seconds = 0  # ends its template, if that is still running
        left.cancel()


def _answer(answer: Answer, body: bytes, patience: Patience) -> Json:
    token = PATIENCE.set(patience)
    try:
        return answer(body)
    finally:
        PATIENCE.reset(token)


def _answer_and_trim(answer: Answer, upload: Upload, patience: Patience) -> Json:
    start = time.monotonic()
    try:
        return _answer(answer, upload.read(), patience)
    finally:
        if time.monotonic() - start > TRIM_AFTER_SECONDS:
            memory.trim()
