import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """Does each piece of work once. Threads that ask meanwhile wait for it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._outcomes: dict[Hashable, Future[T]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._outcomes

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            if first := key not in self._outcomes:
                self._outcomes[key] = Future()
        outcome = self._outcomes[key]
        if first:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
        return outcome.result()

    def forget(self, key: Hashable) -> None:
        del self._outcomes[key]
