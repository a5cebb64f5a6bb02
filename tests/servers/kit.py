"""The server that every subject starts from: the reference, with the rest of a provider's API around it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tokenproof_reference import ApiError, Catalog, Counter, LoadError
from tokenproof_reference.app import App
from tokenproof_reference.errors import unavailable
from tokenproof_reference.registry import DEMOS

from .account import GENERATION_PATHS, Account
from .exchange import Call, Reply

KEY = "sk-test-5f0c2a9e7b"
MINUTE = 60.0  # seconds; read at each call, so that a test may shrink it
CHATML, TAGGED, UNAVAILABLE = "demo-chatml", "demo-tagged", "demo-unavailable"
TK, CT = "tokenize", "count_tokens"
TEMPLATES = Path(__file__).with_name("templates")


def counter_of(sources):
    # The folder of templates holds no tokenizer, so it cannot load.
    sources = {**sources, UNAVAILABLE: str(TEMPLATES)}
    return Counter(Catalog(sources, only=sources))


class Server(App):
    """Its methods, and those of its counter, catalog and account, are the stages that a change may wrap."""

    def __init__(self, sources):
        super().__init__(counter_of(sources), KEY)
        self.account = Account(counter_of(sources))

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await self.handle(Call(scope, receive), send)

    async def handle(self, call, send):
        if call.path != "/balance" and call.path not in GENERATION_PATHS:
            await super().__call__(call.scope, call.receive, send)
            return
        body = await call.read()
        try:
            self.authenticate(call.headers)
            reply = Reply(200, await asyncio.to_thread(self.account.answer, call.path, body))
        except ApiError as error:
            reply = Reply.refusing(call, error)
        except LoadError:
            reply = Reply.refusing(call, unavailable())
        await reply.send(send)

    def model_list(self):
        listing = super().model_list()
        for entry in listing["data"]:
            if entry["id"] == UNAVAILABLE:
                entry["endpoints"] = []
        return listing


@dataclass(frozen=True)
class Subject:
    """A server, told by how it differs from the reference. `change` is a function that alters a fresh Server."""

    name: str
    change: Callable = lambda server: None
    needs: frozenset = frozenset()
    models: tuple = (CHATML, TAGGED)
    sources: Callable = DEMOS.copy

    def app(self):
        server = Server(self.sources())
        self.change(server)
        return server
