"""The models that a counter serves. Each loads on first use, on a thread of its own."""

import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future

from . import memory
from .errors import LoadError
from .loading import load_model
from .model import Model
from .registry import DEMOS, PINS, no_files_known, published

RETRY_SECONDS = 1.0


class Catalog:
    def __init__(self, sources: Mapping[str, str] | None = None, only: Iterable[str] = ()) -> None:
        """The hosted and demo models, plus or replaced by `sources` (id to folder or repo); or `only` some."""
        self.sources: dict[str, str | None] = {**dict.fromkeys(PINS), **DEMOS}
        self.sources |= {published(name): source for name, source in (sources or {}).items()}
        self._ids = {name.lower(): name for name in self.sources}
        if wanted := list(only):
            if unknown := [name for name in wanted if name.lower() not in self._ids]:
                raise no_files_known(unknown[0], self.sources)
            self._ids = {name: self._ids[name] for name in map(str.lower, wanted)}
        self._loads: dict[str, Future[Model]] = {}
        self._retry_at: dict[str, float] = {}
        self._lock = threading.Lock()

    @property
    def ids(self) -> list[str]:
        return list(self._ids.values())

    def find(self, name: str) -> str | None:
        return self._ids.get(name.lower())

    def model(self, name: str) -> Model:
        """The model, once it has loaded. For an unknown id, the LoadError suggests a known one."""
        model_id = self.find(name)
        if model_id is None:
            raise no_files_known(name, self.ids)
        return self.load(model_id).result()

    def load(self, model_id: str) -> Future[Model]:
        """The model, now or later. A load that failed is tried again, so that a repair needs no restart."""
        with self._lock:
            if model_id in self._retry_at and time.monotonic() >= self._retry_at[model_id]:
                del self._loads[model_id], self._retry_at[model_id]
            if model_id not in self._loads:
                future = self._loads[model_id] = Future()
                future.set_running_or_notify_cancel()
                threading.Thread(target=self._load, args=(model_id, future), daemon=True).start()
            return self._loads[model_id]

    def build(self, model_id: str) -> Model:
        return load_model(model_id, self.sources[model_id])

    def _load(self, model_id: str, future: Future[Model]) -> None:
        try:
            future.set_result(self.build(model_id))
        except BaseException as error:  # a panic in Rust is no Exception, and would leave callers waiting for ever
            self._retry_at[model_id] = time.monotonic() + RETRY_SECONDS
            known = isinstance(error, LoadError)
            future.set_exception(error if known else LoadError(f"cannot load {model_id}: {error!r}"))
        memory.trim()
