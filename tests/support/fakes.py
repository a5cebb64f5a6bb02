"""Tiny servers on loopback, each with one way of being wrong that the reference cannot be given."""

import json
import socketserver
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from servers.changes import together
from servers.faults import FAULTS
from servers.kit import KEY, Subject
from tokenproof_reference.server import serving

MODELS = ["--model=demo-chatml", "--model=demo-tagged"]


@contextmanager
def fake(answer, threads=True):
    """`answer(handler)` answers each request; the handler has `.body` and `.reply()`. Gives a URL and the requests."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
            self.close_connection |= "transfer-encoding" in self.headers
            seen.append((self.path, dict(self.headers), self.body))
            with suppress(OSError):
                answer(self)

        do_GET = do_POST

        def reply(self, status, body, **headers):
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in ({"content_type": "application/json", "content_length": len(body)} | headers).items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(socketserver.ThreadingTCPServer if threads else socketserver.TCPServer):
        daemon_threads, request_queue_size = True, 256

        def handle_error(self, *_):
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}", seen
        finally:
            server.shutdown()


def seven(handler):
    handler.reply(200, {"model": "demo-chatml", "tokens": 7, "input_tokens": 7})


def served(*faults):
    """The URL of the reference with these mistakes of the catalogue."""
    changes = [next(each.change for each in FAULTS if each.name == name) for name in faults]
    return serving(Subject("reference", together(*changes)).app())


@contextmanager
def reference(*faults):
    """Options that aim the suite at that server."""
    with served(*faults) as url:
        yield [f"--target={url}", f"--api-key={KEY}", *MODELS]
