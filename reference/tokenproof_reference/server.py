"""Runs an application on uvicorn: in the foreground, or on a thread."""

import logging
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from .app import App
from .catalog import Catalog
from .connection import Connection
from .counter import Counter


@dataclass(frozen=True)
class Recipe:
    """All that a worker process needs to build the application."""

    api_key: str
    sources: dict[str, str]
    only: list[str]

    def __call__(self) -> App:
        logging.basicConfig(format="%(asctime)s %(message)s")
        # A small count waits this long for the interpreter, several times over, while a large one is laid out.
        sys.setswitchinterval(0.0005)
        catalog = Catalog(self.sources, self.only)
        for name in self.sources:
            if model_id := catalog.find(name):
                catalog.load(model_id)
        return App(Counter(catalog), self.api_key)


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A listening socket and its URL. Port 0 takes a free one."""
    ipv6 = ":" in host
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET, backlog=2048)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}"


def _config(make_app: Callable[[], Any], **settings: Any) -> uvicorn.Config:
    return uvicorn.Config(
        make_app,
        factory=True,
        interface="asgi3",
        lifespan="off",
        http=Connection,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=5,
        **settings,
    )


def serve(make_app: Callable[[], Any], listener: socket.socket, workers: int = 1) -> None:
    config = _config(make_app, workers=workers)
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run([listener])


@contextmanager
def serving(app: Any, **settings: Any) -> Iterator[str]:
    """Serve an ASGI application on a free loopback port, and give its URL. `settings` go to uvicorn."""
    listener, url = listen("127.0.0.1", 0)
    server = uvicorn.Server(_config(lambda: app, **settings))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = server.force_exit = True
        thread.join()
        listener.close()
