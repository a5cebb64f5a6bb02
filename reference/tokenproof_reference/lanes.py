"""Decides on which thread a count runs, so that no count holds up the others for long."""

import asyncio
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

HUGE_BODY_BYTES = 2 << 20
SHARED_SECONDS, SHARED_SECONDS_A_MEGABYTE = 0.1, 2  # how long a template may hold a thread that other models need
TRIM_AFTER_SECONDS = 0.5  # a quicker count has freed too little to be worth handing back
Answer = Callable[[bytes], Json]


class SlowTemplate(Exception):
    def __init__(self, model_id: str) -> None:
        self.model_id = model_id


class Lanes:
    """A small body is counted at once, and a larger one in one of two lanes. A lane's one count at a time bounds
    memory. A count whose template is slow starts again in a lane that only its model uses.
    """

    def __init__(self) -> None:
        self._large, self._huge = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._own: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._in_own_lane: Counter[str] = Counter()

    def expect_slow(self, model_id: str) -> None:
        """While a model has a slow count, its next ones get no time on a shared thread."""
        if self._in_own_lane.get(model_id) and (patience := PATIENCE.get()) and patience.seconds < inf:
            patience.seconds = 0

    async def run(self, answer: Answer, upload: Upload) -> Json:
        patience = Patience(SHARED_SECONDS + SHARED_SECONDS_A_MEGABYTE * upload.size / 1e6)
        try:
            if upload.small:
                return _answer(answer, upload, patience)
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


def _answer(answer: Answer, upload: Upload, patience: Patience) -> Json:
    token = PATIENCE.set(patience)
    try:
        return answer(upload.read())
    finally:
        PATIENCE.reset(token)


def _answer_and_trim(answer: Answer, upload: Upload, patience: Patience) -> Json:
    start = time.monotonic()
    try:
        return _answer(answer, upload, patience)
    finally:
        if time.monotonic() - start > TRIM_AFTER_SECONDS:
            memory.trim()
