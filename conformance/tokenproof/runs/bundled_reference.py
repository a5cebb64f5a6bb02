"""The default target: the reference on loopback, with a model that cannot load and a double of the paid endpoints."""

import json
import logging
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tokenproof_reference import Catalog, Counter, LoadError
from tokenproof_reference.app import App
from tokenproof_reference.conversation import Endpoint
from tokenproof_reference.server import serving
from tokenproof_reference.upload import Upload

from .errors import SetupError
from .plan import Plan
from .schemas import Json
from .settings import Settings

UNAVAILABLE = "demo-unavailable"


class _SelfRunApp(App):
    """Bills what the counter counts, and generates nothing."""

    def __init__(self, counter: Counter, api_key: str) -> None:
        super().__init__(counter, api_key)
        self._cached: set[bytes] = set()

    def model_list(self) -> Json:
        return {"data": [entry for entry in super().model_list()["data"] if entry["id"] != UNAVAILABLE]}

    async def _route(self, scope: Json, endpoint: Endpoint | None, headers: dict[bytes, bytes], upload: Upload) -> Json:
        if scope["path"] not in ("/v1/chat/completions", "/v1/responses", "/v1/messages"):
            return await super()._route(scope, endpoint, headers, upload)
        self.authenticate(headers)
        await upload.receive()
        return {"usage": self._usage(scope["path"], upload.read())}

    def _usage(self, path: str, body: bytes) -> Json:
        if path == "/v1/chat/completions":
            return {"prompt_tokens": self.counter.tokenize(body)}
        if path == "/v1/responses":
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
    logging.getLogger("tokenproof_reference").addFilter(lambda record: UNAVAILABLE not in record.getMessage())
    with tempfile.TemporaryDirectory(prefix=UNAVAILABLE) as empty:
        try:
            catalog = Catalog(plan.settings.tokenizers | {UNAVAILABLE: empty}, only=[*plan.models, UNAVAILABLE])
            for load in [catalog.load(catalog.find(model) or model) for model in plan.models]:
                if load.result().layout is None and not plan.settings.baseline:
                    raise LoadError(f"the files of {load.result().id} hold no chat template")
        except LoadError as error:
            raise SetupError(f"{error} (without --target, the bundled reference is checked)") from None
        with serving(_SelfRunApp(Counter(catalog), key)) as url:
            yield replace(plan.settings, target=url, api_key=key, unavailable_model=UNAVAILABLE, listener={})
