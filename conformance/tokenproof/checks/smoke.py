"""The simplest request on each route and model. If it fails, that is one finding, and the checks behind it wait."""

from dataclasses import replace
from functools import cached_property

from ..client.evidence import describe
from ..client.preflight import Fit, find_fit, listed_models, names_the_model
from ..client.target import Target
from ..model.exchange import Exchange
from ..model.failure import Failure
from ..model.model_id import ModelId
from ..routes import Route
from ..spec.plan import Plan
from ..text import printable, some
from .answers import audit, what_it_got
from .endings import Blocked


class SmokeTest:
    def __init__(self, target: Target, plan: Plan) -> None:
        self._target, self._plan = target, plan
        self._obstacles: dict[tuple[str, str], Failure | None] = {}
        self._working: dict[str, list[ModelId]] = {}

    def require(self, route: Route, model: ModelId) -> None:
        if obstacle := self._obstacle(route, model):
            raise Blocked(obstacle)

    def counts(self, route: Route, model: ModelId) -> bool:
        return self._obstacle(route, model) is None

    def ask_ahead(self, pairs: set[tuple[str, ModelId]]) -> None:
        self._target.ask_all(self._target.routes[name].simplest_request(model) for name, model in sorted(pairs))

    def first_model(self, route: Route) -> ModelId:
        first = self._plan.models[0]
        return first if self.counts(route, first) else self.working_models(route)[0]

    def working_models(self, route: Route) -> list[ModelId]:
        models = self._plan.models
        if route.name not in self._working:
            self.ask_ahead({(route.name, model) for model in models})
            self._working[route.name] = [model for model in models if self.counts(route, model)]
        if not self._working[route.name]:
            self.require(route, models[0])
        return self._working[route.name]

    def absent_routes(self) -> list[Route]:
        """The optional routes that the target turns down, so long as it counts on another."""
        routes, model = self._plan.profile.routes, self._plan.models[0]
        asked = [(route, self._ask(route, model)) for route in routes]
        if all(exchange.count is None for _, exchange in asked):
            return []
        optional = ((route, exchange.answer) for route, exchange in asked if route.optional)
        return [route for route, answer in optional if route.is_missing(answer) or answer.status in (400, 422)]

    def _ask(self, route: Route, model: str) -> Exchange:
        return self._target.ask(route.simplest_request(model))

    def _obstacle(self, route: Route, model: ModelId) -> Failure | None:
        key = route.name, str(model)
        if key not in self._obstacles:
            exchange = self._ask(route, model)
            self._obstacles[key] = None if exchange.count is not None else self._failure(route, model, exchange)
        return self._obstacles[key]

    @cached_property
    def _nothing_counts(self) -> bool:
        pairs = ((route, model) for route in self._plan.profile.routes for model in self._plan.models)
        return all(self._ask(route, model).count is None for route, model in pairs)

    def _failure(self, route: Route, model: ModelId, exchange: Exchange) -> Failure:
        answer = exchange.answer
        is_unavailable = answer.breakdown is not None or answer.status in (502, 503, 504)
        fatal = is_unavailable or self._nothing_counts  # an excuse would make a run green that checked nothing
        if answer.succeeded and not route.is_missing(answer) and (flaws := audit(self._target, "hello", exchange)):
            return replace(flaws[0], blocks=True, fatal=fatal, detail=self._advice_on_spelling(route))
        failure = Failure("models.served", "", "200 and a count", describe(self._target, answer), {"hello": exchange})
        failure.blocks, failure.fatal, failure.route = True, fatal, route.name
        if route.is_missing(answer):
            failure.summary, failure.detail = f"POST {route.path} is missing", self._fit.advice(self._plan.settings)
            if not self._fit.has_a_route:
                paths = dict.fromkeys(each.path for each in self._plan.profile.routes)
                failure.summary = f"The target has no counting route: POST {' and '.join(paths)} cannot be found"
            return failure
        failure.model, got = model, what_it_got(self._target, exchange)
        failure.cause = f"the simplest request gets {answer.status}"
        if self._is_about_the_model(route, model, exchange):
            failure.summary = f"An expected model is not served: it {got}"
            failure.detail = f"Name the models to check with --model.{self._listing}"
        else:
            failure.summary = f"The simplest request to {route.path} {got}"
            failure.detail = self._advice_on_spelling(route) if answer.is_refusal else ""
        return failure

    def _is_about_the_model(self, route: Route, model: ModelId, exchange: Exchange) -> bool:
        """It is if the same request is counted for another model, or if the target's list lacks this one."""
        if exchange.answer.status not in (400, 404, 422):
            return False
        if self._listed and model not in self._listed:
            return self._ask(route, self._listed[0]).count is not None
        if any(self._ask(route, other).count is not None for other in self._plan.models):
            return True
        return not self._listed and names_the_model(route, exchange)

    @cached_property
    def _listed(self) -> list[str]:
        return [entry["id"] for entry in listed_models(self._target) or ()]

    @property
    def _listing(self) -> str:
        return f" The target lists {printable(some(self._listed, 6))[:400]}." if self._listed else ""

    def _advice_on_spelling(self, route: Route) -> str:
        """Its path may take the requests of another profile, as SGLang's /v1/tokenize does."""
        present = [each for routes in self._fit.profiles.values() for each in routes]
        if route not in present and any(each.path == route.path for each in present):
            return self._fit.advice(self._plan.settings)
        return ""

    @cached_property
    def _fit(self) -> Fit:
        return find_fit(self._target, self._plan.models[0])
