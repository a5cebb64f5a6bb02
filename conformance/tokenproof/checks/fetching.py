"""Whether the target requests an image's URL: the URL leads to a listener of our own."""

import secrets
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from ..errors import SetupError
from ..http.evidence import evidence
from ..http.transport import is_loopback
from ..spec.images import image_file
from .judge import judge
from .outcomes import NotChecked
from .session import Attempt, Session

BACKGROUND_FETCH_SECONDS = 0.5


class _Visitor(socketserver.StreamRequestHandler):
    timeout = 2
    server: "_Listener"

    def handle(self) -> None:
        with suppress(OSError):
            line = self.request.recv(4096).partition(b"\r")[0].decode(errors="replace")
            for ticket, fetched in self.server.tickets.copy().items():
                if ticket in line:
                    fetched.set()
            image = image_file((896, 896), "png-bilevel")  # weighs what a URL does, so only the fetch is at fault
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: image/png\r\nContent-Length: %d\r\n\r\n%b" % (len(image), image)
            )


class _Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, session: Session) -> None:
        url, bind = session.settings.listener.get("url", ""), session.settings.listener.get("bind")
        try:
            address = bind or ("127.0.0.1" if not url or is_loopback(url) else "0.0.0.0")
            super().__init__((address, (urlsplit(url).port or 80) if url else 0), _Visitor)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot listen for {url}: {error}") from None
        self.url = url.rstrip("/") or f"http://127.0.0.1:{self.server_address[1]}"
        self.tickets: dict[str, threading.Event] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        session.callback(self.server_close)
        session.callback(self.shutdown)


def not_fetched(attempt: Attempt) -> None:
    session = attempt.session
    if not (session.settings.listener or is_loopback(attempt.target.url)):
        raise NotChecked("a remote target needs `listener` in the config: an address at which it can reach us")
    if session.settings.listener and session.settings.workers > 1:
        raise NotChecked("xdist's workers cannot share the configured listener: run this rule without -n")
    listener = session.once("listener", lambda: _Listener(session))
    ticket = secrets.token_hex(8)
    fetched = listener.tickets[ticket] = threading.Event()
    trial = attempt.trial(listener=f"{listener.url}/{ticket}")
    try:
        judge(attempt, trial)
    except NotChecked:
        if not fetched.is_set():
            raise
    if fetched.wait(BACKGROUND_FETCH_SECONDS):
        proof = [
            evidence(attempt.target, name, attempt.target.ask(request)) for name, request in trial.requests.items()
        ]
        summary = "the target requested the image's URL"
        attempt.fail(summary, "no request to the listener", "the listener was asked for it", proof, cause=summary)
