"""uvicorn's HTTP connection, with limits on the time and size of a request's head, and no upgrades."""

import asyncio
from typing import cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from .conversation import Json
from .upload import ARRIVED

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
        self._unset_keepalive_if_required()
        self._parse(data)
        self._head_bytes = self._head_bytes + len(data) if in_head and self.cycle is cycle else 0
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_headers_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            cast(Json, self.scope)[ARRIVED] = True
            super().on_message_complete()

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def _parse(self, data: bytes) -> None:
        """The parser skips the body of a request that offers another protocol, as `curl --http2` does.

        The offer is declined by parsing the request again without it.
        """
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserUpgrade as upgrade:
                if not self._offers_upgrade():
                    return
                data = self._head_without_upgrade() + data[upgrade.args[0] :]
                self.parser = HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does
            except HttpParserError:
                self.send_400_response("Invalid HTTP request received.")
                return

    def _head_without_upgrade(self) -> bytes:
        first = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        headers = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([first, *headers, b"", b""])

    def _watch(self, earlier: object) -> None:
        """Drop a client that is found twice owing the same request's head, or not reading the same answer."""
        waiting = self.cycle is None or self.cycle.response_complete or self.flow.write_paused
        stall = [self.cycle] if waiting else None
        if stall and stall == earlier:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(self.timeout_keep_alive, self._watch, stall)
