"""uvicorn's HTTP connection, which has no limit of its own on the time or the size of a request's head."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 << 10


class Connection(HttpToolsProtocol):
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        cycle = self.cycle
        in_head = cycle is None or not cycle.more_body
        super().data_received(data)
        self._head_bytes = self._head_bytes + len(data) if in_head and self.cycle is cycle else 0
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def _watch(self, earlier: object) -> None:
        """Drop a client that is found twice owing the same request's head, or not reading the same answer."""
        waiting = self.cycle is None or self.cycle.response_complete or self.flow.write_paused
        stall = [self.cycle] if waiting else None
        if stall and stall == earlier:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(self.timeout_keep_alive, self._watch, stall)
