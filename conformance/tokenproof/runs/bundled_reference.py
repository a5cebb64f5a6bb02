"""The default target: the reference on loopback, with a model that cannot load and a double of the paid endpoints."""

import json
import logging
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tokenproof_reference import App, Catalog, Counter, Endpoint, LoadError, Upload, serving

from ..errors import SetupError
from ..routes import Route, provider_routes
from ..schemas import Json
from ..settings import Settings
from ..spec.plan import Plan

UNAVAILABLE = "demo-unavailable"
_HERE = {"url": "http://127.0.0.1:0"}


class _SelfRunApp(App):
    """Bills what the counter counts, and generates nothing."""

    def __init__(self, counter: Counter, api_key: str) -> None:
        super().__init__(counter, api_key)
        self._cached: set[bytes] = set()
        self._paid_routes = {route.path: route for route in provider_routes().values() if route.purpose == "billing"}

    def model_list(self) -> Json:
        return {"data": [entry for entry in super().model_list()["data"] if entry["id"] != UNAVAILABLE]}

    async def _route(self, scope: Json, endpoint: Endpoint | None, headers: dict[bytes, bytes], upload: Upload) -> Json:
        if scope["path"] not in self._paid_routes:
            return await super()._route(scope, endpoint, headers, upload)
        self.authenticate(headers)
        await upload.receive()
        return {"usage": self._usage(self._paid_routes[scope["path"]], upload.read())}

    def _usage(self, route: Route, body: bytes) -> Json:
        if route.format == "chat":
            return {"prompt_tokens": self.counter.tokenize(body)}
        if route.format == "responses":
            return {"input_tokens": self.counter.tokenize(_as_chat(json.loads(body)))}
        count = self.counter.count_tokens(body)
        cached = count - 1 if body in self._cached else 0
        self._cached.add(body)
        return {"input_tokens": count - cached, "cache_read_input_tokens": cached}


def _as_chat(body: Json) -> Json:
    system = [{"role": "system", "content": body.get("instructions")}]
    tools = [{"type": tool.pop("type"), "function": tool} for tool in body.get("tools", ())]
    return {"model": body["model"], "messages": system + body["input"], "tools": tools}


@contextmanager
def bundled_reference(plan: Plan) -> Iterator[Settings]:
    """The plan's settings, aimed at the reference."""
    key = secrets.token_urlsafe(16)
    sources = {str(model): source for model, source in plan.settings.tokenizers.items()}
    logging.getLogger("tokenproof_reference").addFilter(lambda record: UNAVAILABLE not in record.getMessage())
    with tempfile.TemporaryDirectory(prefix=UNAVAILABLE) as empty:
        try:
            catalog = Catalog({**sources, UNAVAILABLE: empty}, only=[*map(str, plan.models), UNAVAILABLE])
            for load in [catalog.load(catalog.find(model) or model) for model in plan.models]:
                if load.result().layout is None and not plan.settings.baseline:
                    raise LoadError(f"the files of {load.result().id} hold no chat template")
        except LoadError as error:
            raise SetupError(f"{error} (without --target, the bundled reference is checked)") from None
        with serving(_SelfRunApp(Counter(catalog), key)) as url:
            yield replace(plan.settings, target=url, api_key=key, unavailable_model=UNAVAILABLE, listener=_HERE)
