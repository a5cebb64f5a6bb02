"""One attempt at one request, in bounded time and memory. Follows no redirect. All traffic leaves from here."""

import queue
import re
import ssl
import threading
import time
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from ipaddress import ip_address

import httpx
import msgspec

from ..errors import SetupError
from .exchange import Answer

MAX_ANSWER_BYTES = 8 << 20
PIECE_BYTES = 1 << 20
# JSON allows one, as in an echoed model id, but msgspec does not. The group holds the escapes that stay.
_LONE_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_parsed_url = lru_cache(32)(httpx.URL)


def is_loopback(url: str) -> bool:
    host = _parsed_url(url).host
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"


@cache
def _tls(ca_bundle: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_bundle) if ca_bundle else httpx.create_ssl_context()
    except OSError as error:
        raise SetupError(f"cannot use {ca_bundle} as the CA bundle: {error.strerror}") from None


class Connections:
    """A fixed number of connections to one origin. httpx's own pool slows down as it grows."""

    def __init__(self, url: str, count: int, ca_bundle: str = "") -> None:
        try:
            origin = _parsed_url(url)
        except httpx.InvalidURL as error:
            raise SetupError(f"the URL is not usable: {error}") from None
        direct = is_loopback(url) or urllib.request.proxy_bypass(origin.host)
        proxy = None if direct else urllib.request.getproxies().get(origin.scheme)
        tls = _tls(ca_bundle) if origin.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._idle: queue.LifoQueue[httpx.HTTPTransport] = queue.LifoQueue()
        for _ in range(count):
            self._idle.put(httpx.HTTPTransport(verify=tls, proxy=proxy))
        self._busy: dict[httpx.HTTPTransport, tuple[float, float]] = {}
        self._starving = False
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def attempt(
        self, method: str, url: str, headers: dict[str, str], body: bytes, timeout: float, pause: float = 0
    ) -> Answer:
        """`pause` comes between the headers and the body."""
        content = (
            _in_pieces(body, pause) if pause or len(body) > PIECE_BYTES or "transfer-encoding" in headers else body
        )
        extensions = {"timeout": dict.fromkeys(("connect", "read", "write", "pool"), timeout)}
        sent = httpx.Headers(headers, encoding="utf-8")
        request = httpx.Request(method, _parsed_url(url), headers=sent, content=content, extensions=extensions)
        connection = self._idle.get()
        start = time.monotonic()
        self._busy[connection] = start, start + timeout
        try:
            return _read(connection.handle_request(request))
        except (httpx.TransportError, OSError, zlib.error) as error:
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                return Answer(failure="tls" if "SSL" in str(error) else "unreachable", text=str(error))
            if isinstance(error, httpx.TimeoutException) or time.monotonic() > start + timeout:
                return Answer(failure="timeout", text=f"no whole answer within {timeout:.0f} s")
            return Answer(failure="dropped", text=f"the connection broke: {error}")
        finally:
            del self._busy[connection]
            if self._starving:
                connection.close()
            self._idle.put(connection)

    def close(self) -> None:
        self._closed.set()
        self._close_idle()

    def _close_idle(self) -> None:
        with self._idle.mutex:
            for connection in self._idle.queue:
                connection.close()

    def _watch(self) -> None:
        while not self._closed.wait(0.25):
            now, busy = time.monotonic(), self._busy.copy()
            # A server with a thread for each connection leaves a request waiting until another connection closes.
            self._starving = any(now - start > 1 for start, _ in busy.values())
            if self._starving:
                self._close_idle()
            # A socket's timeout starts anew with every byte, so it never ends an answer that trickles.
            for connection, (_, deadline) in busy.items():
                if now > deadline:
                    connection.close()


def _in_pieces(body: bytes, pause: float) -> Iterator[bytes]:
    time.sleep(pause)
    for at in range(0, len(body), PIECE_BYTES):
        yield body[at : at + PIECE_BYTES]


def _read(response: httpx.Response) -> Answer:
    gzip = zlib.decompressobj(wbits=47) if response.headers.get("content-encoding") in ("gzip", "deflate") else None
    body, received = bytearray(), 0
    try:
        for chunk in response.iter_raw():
            received += len(chunk)
            body += gzip.decompress(chunk, MAX_ANSWER_BYTES + 1) if gzip else chunk
            if max(received, len(body)) > MAX_ANSWER_BYTES:
                return Answer(failure="endless", text=f"the answer ran past {MAX_ANSWER_BYTES >> 20} MiB")
    finally:
        response.close()
    value = None
    with suppress(ValueError, RecursionError):
        value = msgspec.json.decode(_LONE_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", body))
    wait = response.headers.get("retry-after", "")
    return Answer(
        status=response.status_code,
        text=body[:8192].decode(errors="replace"),
        json=value,
        media_type=response.headers.get("content-type", "").partition(";")[0].strip().lower(),
        location=response.headers.get("location", ""),
        retry_after=float(wait) if wait.isascii() and wait.isdigit() else 0,
    )
