"""uvicorn's HTTP connection, with limits on the time and size of a request's head, no upgrades, and a short cut.

ASGI takes twice as long as a small count. So a POST is held back until the end of the data that came with its head.
If it is whole by then and is counted at once, it is answered here. All else goes uvicorn's way.
"""

import asyncio

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from .app import PATHS, App
from .lanes import AT_ONCE_BYTES

MAX_HEAD_BYTES = 64 << 10
_COUNTED = b"HTTP/1.1 200 OK\r\n%bcontent-type: application/json\r\ncontent-length: %d\r\n\r\n%b"


class Connection(HttpToolsProtocol):
    _head_bytes = 0
    _heads_read = 0
    _held_body: bytes | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch(-1)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        heads_before = self._heads_read
        in_head = self.cycle is None or not self.cycle.more_body
        self._unset_keepalive_if_required()
        self._parse(data)
        self._head_bytes = self._head_bytes + len(data) if in_head and self._heads_read == heads_before else 0
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_headers_complete(self) -> None:
        if self._offers_upgrade():
            return
        self._heads_read += 1
        if self._may_take_the_short_cut():
            self._held_body = b""
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if self._held_body is None:
            super().on_body(body)
            return
        self._held_body += body
        if len(self._held_body) > AT_ONCE_BYTES:
            self._hand_over()

    def on_message_complete(self) -> None:
        if self._offers_upgrade():
            return
        if self._held_body is not None:
            if reply := self.app.count_at_once(PATHS[self._path()], dict(self.headers), self._held_body):
                self._held_body = None
                date = b"".join([b"%b: %b\r\n" % header for header in self.server_state.default_headers])
                self.transport.write(_COUNTED % (date, len(reply), reply))
                return
            self._hand_over()
        super().on_message_complete()

    def _may_take_the_short_cut(self) -> bool:
        """An application that extends App must see every request, and answers must keep their order."""
        parser = self.parser
        is_plain = parser.get_method() == b"POST" and parser.get_http_version() == "1.1" and parser.should_keep_alive()
        is_next = (self.cycle is None or self.cycle.response_complete) and not self.flow.write_paused
        has_one_host = [name for name, _ in self.headers].count(b"host") == 1
        return type(self.app) is App and is_plain and is_next and has_one_host and self._path() in PATHS

    def _path(self) -> str:
        return self.url.partition(b"?")[0].decode("latin-1")

    def _hand_over(self) -> None:
        body, self._held_body = self._held_body, None
        if body is not None:
            super().on_headers_complete()
            if body:
                super().on_body(body)

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def _parse(self, data: bytes | memoryview) -> None:
        """The parser skips the body of a request that offers another protocol, as `curl --http2` does.

        The offer is declined by parsing the request again without it.
        """
        while data:
            try:
                self.parser.feed_data(data)
                self._hand_over()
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

    def _watch(self, stalled_at: int) -> None:
        """Drop a client that is found twice owing the same request's head, or not reading the same answer."""
        is_stalled = self.cycle is None or self.cycle.response_complete or self.flow.write_paused
        if is_stalled and stalled_at == self._heads_read:
            self.transport.abort()
        else:
            now_at = self._heads_read if is_stalled else -1
            self._timer = self.loop.call_later(self.timeout_keep_alive, self._watch, now_at)
