"""A listener of the suite's own, which notes the URLs that a target fetches from it."""

import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from ..errors import SetupError
from .proxies import is_loopback


class _Visitor(socketserver.StreamRequestHandler):
    timeout = 2
    server: Listener

    def handle(self) -> None:
        with suppress(OSError):
            self.server.request_lines.append(self.request.recv(4096).partition(b"\r")[0].decode(errors="replace"))
            image = self.server.png
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: image/png\r\nContent-Length: %d\r\n\r\n%b" % (len(image), image)
            )


class Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, png: bytes, url: str = "http://127.0.0.1:0", bind: str = "") -> None:
        """Answers with the image. Port 0 in the URL takes a free one."""
        try:
            parts = urlsplit(url)
            address = bind or ("127.0.0.1" if is_loopback(url) else "0.0.0.0")
            super().__init__((address, 80 if parts.port is None else parts.port), _Visitor)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot listen for {url}: {error}") from None
        self.url = f"http://{parts.hostname}:{self.server_address[1]}" if parts.port == 0 else url.rstrip("/")
        self.png = png
        self.request_lines: list[str] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def was_asked_for(self, part_of_path: str) -> bool:
        return any(part_of_path in line for line in self.request_lines.copy())
