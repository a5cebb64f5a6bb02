"""The load driver. It shares the cores with the server, so it uses bare sockets: http.client would set the pace."""

import socket
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec
from httptools import HttpResponseParser

PATHS = {"tokenize": "/v1/tokenize", "count_tokens": "/v1/messages/count_tokens"}
TIMEOUT_SECONDS = 300

Request = tuple[str, bytes]
"""An endpoint and a body."""


class _Counts(msgspec.Struct):
    """smg has `count`, and ids as `tokens`. To decode those would add a tenth to its time."""

    count: int = 0
    input_tokens: int = 0
    tokens: msgspec.Raw = msgspec.Raw(b"0")


def _count_in(body: bytearray) -> int:
    counts = msgspec.json.decode(body, type=_Counts)
    return counts.count or counts.input_tokens or int(bytes(counts.tokens))


class _Reply:
    """Filled in by its parser."""

    def __init__(self, connection: socket.socket) -> None:
        self.body, self.whole, self.keep_alive = bytearray(), False, True
        self.parser = HttpResponseParser(self)
        while not self.whole:
            if not (received := connection.recv(65536)):
                raise ConnectionError("the server closed the connection before it had answered")
            self.parser.feed_data(received)
        self.status = self.parser.get_status_code()
        del self.parser  # a cycle, which would keep the garbage collector busy

    def on_body(self, body: bytes) -> None:
        self.body += body

    def on_message_complete(self) -> None:
        self.whole, self.keep_alive = True, self.parser.should_keep_alive()


def ask(port: int, key: str, requests: Iterable[Request]) -> list[int]:
    """Send requests one after another down a loopback connection. An answer is a count, or minus the status."""
    headers = f"host: 127.0.0.1:{port}\r\nx-api-key: {key}\r\ncontent-type: application/json\r\n"
    answers: list[int] = []
    waiting = iter(requests)
    while True:
        with socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for endpoint, body in waiting:
                head = f"POST {PATHS[endpoint]} HTTP/1.1\r\n{headers}content-length: {len(body)}\r\n\r\n"
                connection.sendall(head.encode() + body)
                reply = _Reply(connection)
                answers.append(_count_in(reply.body) if reply.status == 200 else -reply.status)
                if not reply.keep_alive:
                    break
            else:
                return answers


def ask_together(port: int, key: str, batches: Sequence[Iterable[Request]]) -> list[list[int]]:
    """Send each batch down a connection of its own, all at once."""
    with ThreadPoolExecutor(len(batches)) as pool:
        return list(pool.map(lambda batch: ask(port, key, batch), batches))
