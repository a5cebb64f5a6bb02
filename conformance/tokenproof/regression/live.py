"""A model on a live target, as a side of a comparison."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from ..client.evidence import describe
from ..client.preflight import fitting_profile, listed_models, preflight
from ..client.sender import GaveUp
from ..client.target import Target
from ..errors import SetupError, as_setup_error
from ..model.exchange import Exchange, Request
from ..model.model_id import ModelId, distinct
from ..model.progress import Progress
from ..routes import Route
from ..settings import Settings
from ..spec.api import provider_models
from ..spec.profiles import load_profile
from .questions import Question, Questions
from .record import REFUSED, Record
from .side import Reply, Side, digest_of_ids

# Servers differ in the status for a template's refusal: llama-server's is 500.
_REFUSALS = (400, 413, 422, 500)
SMALL_BYTES = 4096

Kind = tuple[str, str]
"""A route's name, and "text" or "chat"."""


class NoAnswer(SetupError):
    """The target's answer is neither a count nor a refusal that can be recorded."""

    def __init__(self, message: str, exchange: Exchange) -> None:
        super().__init__(message)
        self.exchange = exchange


class UnknownModel(NoAnswer):
    pass


class Live(Side):
    def __init__(self, target: Target, model: ModelId) -> None:
        super().__init__(model, target.settings.profile)
        self._target = target
        self._counted: dict[Kind, Request] = {}
        self._crashes: dict[Request, Exchange] = {}

    @cached_property
    def routes(self) -> Sequence[Route]:
        routes = counting_routes(self._target)
        exchanges = self._target.ask_all(route.simplest_request(self.model) for route in routes)
        counting, failed = [], []
        for route, exchange in zip(routes, exchanges, strict=True):
            is_turned_down = route.optional and exchange.answer.status in (400, 404, 422)
            if exchange.count is not None:
                counting.append(route)
            elif not route.is_missing(exchange.answer) and not is_turned_down:
                failed.append(exchange)
        if counting and not failed:
            return counting
        first = (failed or exchanges)[0]
        message = self._no_count(first)
        if counting or first.answer.is_crash:
            raise NoAnswer(message, first)
        profile = fitting_profile(self._target, self.model)
        if profile and profile != self._target.settings.profile:
            message += f". Its counting routes fit --profile={profile}"
        if failed and all(exchange.answer.status in (400, 404) for exchange in failed):
            raise UnknownModel(message, first)
        raise NoAnswer(message, first)

    def knows_model(self) -> bool:
        try:
            return bool(self.routes)
        except UnknownModel:
            return False

    def replies(self, asked: list[Question]) -> list[Reply | None]:
        replies: list[Reply | None] = []
        refused: set[Kind] = set()
        for question, exchange in zip(asked, self._exchanges(asked), strict=True):
            if exchange.count is not None:
                self._counted.setdefault(_kind(question), question.request)
                replies.append(Reply(exchange.count, digest_of_ids(exchange.ids)))
            elif exchange.answer.status in _REFUSALS:
                refused.add(_kind(question))
                replies.append(Reply(REFUSED))
            else:
                entry = f"{question.place}: " if question.place else ""
                raise NoAnswer(entry + self._no_count(exchange), exchange)
        # A target that stopped counting midway refuses what it would count.
        for kind in sorted(refused & self._counted.keys()):
            again = self._target.send(self._counted[kind])
            if again.count is None:
                raise NoAnswer(f"{self._no_count(again)}. It has counted the same request before", again)
        return replies

    def record(self, asked: Questions, progress: Progress) -> Record:
        record = super().record(asked, progress)
        crashed = [asked[key] for key in self.crashed(asked)]
        sent = Counter(map(_kind, asked.values())) if crashed else Counter()
        for kind, number in Counter(map(_kind, crashed)).items():
            if number > sent[kind] / 2:
                exchange = next(self._crashes[each.request] for each in crashed if _kind(each) == kind)
                raise NoAnswer(f"{self._no_count(exchange)}. {number:,} of {sent[kind]:,} {kind[1]}s get 500", exchange)
        return record

    def crashed(self, asked: Questions) -> list[str]:
        """The keys of those that are recorded as refused because they got 500."""
        return [key for key, question in asked.items() if question.request in self._crashes] if self._crashes else []

    def _exchanges(self, asked: list[Question]) -> list[Exchange]:
        # The target keeps the answers to built-in probes, which may serve as evidence. The user's are too many.
        pending = [self._target.queue(question.request, afresh=question.probe.private) for question in asked]
        # Small requests cost less CPU the more of them go together. Large ones would only wait at the target.
        are_small = all(question.request.size < SMALL_BYTES for question in asked)
        self._target.flush(self._target.settings.concurrency if are_small else 0)
        exchanges = [each.result() for each in pending]
        # A 500 that passes would be a false record.
        crashed = [at for at, exchange in enumerate(exchanges) if exchange.answer.status == 500]
        for at, again in zip(crashed, self._target.ask_all((asked[at].request for at in crashed), True), strict=True):
            exchanges[at] = again
            if again.answer.status == 500:
                self._crashes[again.request] = again
        return exchanges

    def _no_count(self, exchange: Exchange) -> str:
        answer = describe(self._target, exchange.answer)
        if exchange.answer.breakdown:
            answer = f"no answer ({exchange.answer.breakdown}): {answer}"
        return f"{self._target.url_of(exchange.request)} gives no count for {self.name}: {answer}"


def _kind(question: Question) -> Kind:
    return question.route.name, "text" if isinstance(question.probe.input, str) else "chat"


def counting_routes(target: Target) -> list[Route]:
    return [route for route in target.routes.values() if route.purpose == "counting"]


def ask_ahead(target: Target, models: Sequence[ModelId]) -> None:
    """Finding a model's routes needs the text of answers, which is withheld once the user's own text has been sent."""
    target.ask_all(route.simplest_request(model) for route in counting_routes(target) for model in models)


@contextmanager
def connect(settings: Settings, models: list[ModelId], progress: Progress) -> Iterator[tuple[Target, list[ModelId]]]:
    """The target, and the models given, or else those that it lists."""
    profile = load_profile(settings.profile)
    with Target(settings, profile.all_routes(), progress) as target, as_setup_error(GaveUp):
        preflight(target, profile.routes, (models or provider_models())[0])
        yield target, models or _models_to_ask(target)


def counting_models(target: Target) -> list[ModelId]:
    """Those that the target lists with a counting route."""
    paths = {route.path for route in counting_routes(target)}
    return distinct(entry["id"] for entry in listed_models(target) or () if paths & set(entry.get("endpoints") or ()))


def _models_to_ask(target: Target) -> list[ModelId]:
    if counting := counting_models(target):
        return counting
    entries = listed_models(target) or []
    if len(entries) != 1:
        raise SetupError(f"{target.url} does not list its counting models: name them with --model")
    return [ModelId(entries[0]["id"])]
