"""A smoke test for each endpoint and model. If it fails, that is one finding, and the checks behind it do not run."""

import msgspec

from ..http.evidence import describe, evidence
from ..http.exchange import PATHS, smoke
from ..http.preflight import lacks_route
from ..http.target import Target
from ..once import Once
from ..report.model import Finding
from .answers import audit
from .outcomes import Blocked


class Gate:
    def __init__(self, target: Target, models: list[str], endpoints: list[str]) -> None:
        self._target, self._models, self._endpoints = target, models, endpoints
        self._obstacles: Once[Finding | None] = Once()

    def require(self, endpoint: str, model: str) -> None:
        if obstacle := self._obstacle(endpoint, model):
            raise Blocked(obstacle)

    def counts(self, endpoint: str, model: str) -> bool:
        return self._obstacle(endpoint, model) is None

    def first_model(self, endpoint: str) -> str:
        if self.counts(endpoint, self._models[0]):
            return self._models[0]
        return self.working_models(endpoint)[0]

    def working_models(self, endpoint: str) -> list[str]:
        self._target.ask_all([smoke(endpoint, model) for model in self._models])
        working = [model for model in self._models if self.counts(endpoint, model)]
        if not working:
            self.require(endpoint, self._models[0])
        return working

    def _obstacle(self, endpoint: str, model: str) -> Finding | None:
        return self._obstacles((endpoint, model), lambda: self._try(endpoint, model))

    def _nothing_counts(self) -> bool:
        requests = (smoke(endpoint, model) for endpoint in self._endpoints for model in self._models)
        return all(self._target.ask(request).count is None for request in requests)

    def _try(self, endpoint: str, model: str) -> Finding | None:
        exchange = self._target.ask(smoke(endpoint, model))
        answer, path = exchange.answer, PATHS[endpoint]
        if exchange.count is not None:
            return None
        is_down = bool(answer.failure) or answer.status in (502, 503, 504)
        fatal = is_down or self._nothing_counts()  # an excuse would make a run green that checked nothing
        if lacks_route(answer):
            summary = f"POST {path} is missing"
            summary += "; --profile=anthropic suits a server that has only count_tokens" * (endpoint == "tokenize")
        elif 200 <= answer.status < 300:
            shape = next(audit(self._target, "hello", exchange), None)
            if shape:
                return msgspec.structs.replace(shape, blocks=True, fatal=fatal)
            summary = f"{path} gives no usable count"
        elif is_down:
            summary = f"{path} keeps failing to answer"
        else:
            summary = f"an expected model gets {answer.status}; if the target has other models, name them with --model"
            if answer.status not in (400, 404):
                summary = f"{path} answers {answer.status} to the simplest request"
        proof = [evidence(self._target, "hello", exchange)]
        actual = describe(self._target, answer)
        return Finding(
            "models.served",
            summary,
            "200 and a count",
            actual,
            proof,
            cause=summary,
            blocks=True,
            fatal=fatal,
            endpoint=endpoint,
            model="" if lacks_route(answer) else model,
        )
