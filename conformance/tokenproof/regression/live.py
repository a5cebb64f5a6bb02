"""A model on a live target, as a side of a comparison."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property

from ..errors import SetupError, as_setup_error
from ..client.evidence import describe
from ..model.exchange import COUNTING, PATHS, Exchange, Request, smoke
from ..client.preflight import lacks_route, preflight
from ..client.target import GaveUp, Target
from ..schemas import Json, violation
from ..settings import Settings
from ..spec.api import api
from ..text import printable
from .baseline import Count


class NoAnswer(SetupError):
    def __init__(self, message: str, exchange: Exchange) -> None:
        super().__init__(message)
        self.exchange = exchange


class Live:
    def __init__(self, target: Target, model: str) -> None:
        self.target, self.model = target, model

    @cached_property
    def endpoints(self) -> Sequence[str]:
        exchanges = self.target.ask_all([smoke(endpoint, self.model) for endpoint in COUNTING])
        routed = [exchange for exchange in exchanges if not lacks_route(exchange.answer)]
        for exchange in routed or exchanges:
            if exchange.count is None:
                raise self._no_answer(exchange)
        return [exchange.request.endpoint for exchange in routed]

    def knows_model(self) -> bool:
        try:
            return bool(self.endpoints)
        except NoAnswer as error:
            if error.exchange.answer.status in (400, 404):
                return False
            raise

    def counts(self, requests: list[Request]) -> list[Count | None]:
        return [self._count(exchange) for exchange in self.target.ask_all(requests, merged=False)]

    def _count(self, exchange: Exchange) -> Count:
        if exchange.count is not None:
            return exchange.count
        # Servers differ in the status for a template's refusal. A 500 that passes would be a false record.
        status = exchange.answer.status
        if status in (400, 413, 422) or (status == 500 and self.target.send(exchange.request).answer.status == 500):
            return "refused"
        raise self._no_answer(exchange)

    def _no_answer(self, exchange: Exchange) -> NoAnswer:
        where = f"{self.target.url}{PATHS[exchange.request.endpoint]}"
        return NoAnswer(
            f"{where} gives no count for {printable(self.model)}: {describe(self.target, exchange.answer)}", exchange
        )


@contextmanager
def connect(settings: Settings, models: list[str]) -> Iterator[tuple[Target, list[str]]]:
    """The target, and the models given, or else those that it lists."""
    with closing(Target(settings)) as target, as_setup_error(GaveUp):
        preflight(target, list(COUNTING), (models or api().models)[0])
        yield target, models or _listed(target)


def _entries(target: Target) -> list[Json]:
    listing = target.ask(Request("models")).answer.json
    return [] if violation("model-list", listing) else listing["data"]


def counting_models(target: Target) -> list[str]:
    paths = {PATHS[name] for name in COUNTING}
    return [entry["id"] for entry in _entries(target) if paths & set(entry.get("endpoints") or ())]


def _listed(target: Target) -> list[str]:
    if counting := counting_models(target):
        return counting
    if len(entries := _entries(target)) != 1:
        raise SetupError(f"{target.url} does not list its counting models: name them with --model")
    return [entries[0]["id"]]
