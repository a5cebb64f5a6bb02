"""Receives a request's body within limits of size, time and memory."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import IO

from .conversation import Json
from .errors import ApiError
from .wire.body import MAX_BODY_BYTES

Receive = Callable[[], Awaitable[Json]]
Send = Callable[[Json], Awaitable[None]]

SMALL_BODY_BYTES = 160 << 10
PATIENCE_SECONDS = 10
MIN_BYTES_A_SECOND = 32 << 10


class ClientLeft(Exception):
    pass


class Upload:
    """A small body stays in memory. A larger one waits for its turn in a temporary file."""

    def __init__(self, headers: dict[bytes, bytes], receive: Receive) -> None:
        self._receive = receive
        self._declared = int(headers.get(b"content-length", 0))
        self._head = b""
        self._file: IO[bytes] | None = None
        self.unread = self._declared > 0 or b"transfer-encoding" in headers
        self.size = 0

    @property
    def small(self) -> bool:
        return self._file is None

    async def receive(self) -> None:
        now = asyncio.get_running_loop().time
        allowed_until = now() + PATIENCE_SECONDS
        while max(self._declared, self.size) <= MAX_BODY_BYTES:
            if not self.unread:
                return
            try:
                async with asyncio.timeout_at(allowed_until):
                    chunk = await self._next()
            except TimeoutError:
                raise ApiError(408, "the request body arrived too slowly") from None
            allowed_until = min(allowed_until + len(chunk) / MIN_BYTES_A_SECOND, now() + PATIENCE_SECONDS)
            self._keep(chunk)
        raise ApiError(413, f"the request body is larger than {MAX_BODY_BYTES} bytes")

    async def discard(self) -> None:
        """Read on for a while after a refusal: closing on unread data resets the connection, and loses the answer."""
        with suppress(TimeoutError, ClientLeft):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while self.unread:
                    await self._next()

    async def client_left(self) -> bool:
        """After the body, the only news from a client is that it has gone."""
        return bool((await self._receive())["type"] == "http.disconnect")

    def read(self) -> bytes:
        if self._file is None:
            return self._head
        self._file.seek(0)
        return self._file.read()

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    async def _next(self) -> bytes:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise ClientLeft
        self.unread = message.get("more_body", False)
        return bytes(message.get("body", b""))

    def _keep(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size <= SMALL_BODY_BYTES:
            self._head += chunk
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            chunk, self._head = self._head + chunk, b""
        self._file.write(chunk)
