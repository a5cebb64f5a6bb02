"""One attempt at one request, in bounded time and memory. Follows no redirect. All traffic leaves from here."""

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

import msgspec
from pyreqwest.client import Client, ClientBuilder
from pyreqwest.exceptions import (
    BuilderError,
    ConnectError,
    ConnectTimeoutError,
    PyreqwestError,
    RequestError,
    RequestTimeoutError,
)
from pyreqwest.proxy import ProxyBuilder
from pyreqwest.request import RequestBuilder
lazy import httpx

from ..errors import SetupError
from ..files import read_bytes
from ..model.exchange import Answer, Breakdown, Request
from .proxies import proxy_for

MAX_ANSWER_BYTES = 8 << 20
PIECE_BYTES = 1 << 20
STARVING_SECONDS = 1.0
_SPACES = b" " * PIECE_BYTES
# JSON allows one, as in an echoed model id, but msgspec does not. The group holds the escapes that stay.
_LONE_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


def _client(url: str, ca_bundle: str) -> Client:
    builder = ClientBuilder().follow_redirects(False).http1_only().http1_lower_case_headers().no_proxy()
    builder = builder.pool_idle_timeout(timedelta(seconds=STARVING_SECONDS))
    if proxy := proxy_for(url):
        builder = builder.proxy(ProxyBuilder.all(proxy))
    certificates = _CERTIFICATE.findall(read_bytes(Path(ca_bundle), 8 << 20)) if ca_bundle else []
    if ca_bundle and not certificates:
        raise SetupError(f"the CA bundle {ca_bundle} holds no certificate in PEM format")
    try:
        for certificate in certificates:
            builder = builder.add_root_certificate_pem(certificate)
        return builder.build()
    except (PyreqwestError, ValueError) as error:
        raise SetupError(f"cannot use {ca_bundle or 'the system'} for TLS certificates: {error}") from None


class Connections:
    """The connections to one origin. Made and used on the event loop."""

    def __init__(self, url: str, ca_bundle: str = "") -> None:
        self._client, self._ca_bundle = _client(url, ca_bundle), ca_bundle
        self._started: dict[asyncio.Event, float] = {}

    async def close(self) -> None:
        await self._client.close()

    async def attempt(
        self, method: str, url: str, headers: dict[str, str], request: Request, timeout: float, pause: float = 0
    ) -> Answer:
        """`pause` comes between the headers and the body."""
        if request.headers and not "".join(headers.values()).isascii():
            return await self._attempt_with_httpx(method, url, headers, request, timeout)
        now, ended = time.monotonic(), asyncio.Event()
        # A server that serves one connection at a time leaves the others waiting until this one closes.
        if now - next(iter(self._started.values()), now) > STARVING_SECONDS:
            headers = headers | {"connection": "close"}
        self._started[ended] = now
        try:
            builder = self._client.request(method, url).headers(headers).timeout(timedelta(seconds=timeout))
            if method == "POST":
                builder = _with_body(builder, request, pause, ended)
            async with builder.build_streamed() as response:
                body = await response.body_reader.read(MAX_ANSWER_BYTES + 1)
                return _answer(response.status, response.headers, bytes(body or b""))
        except RequestTimeoutError as error:
            if isinstance(error, ConnectTimeoutError):
                return Answer(breakdown=Breakdown.UNREACHABLE, text=f"no connection within {timeout:.0f} s")
            return _timed_out(timeout)
        except (ConnectError, BuilderError) as error:
            # The library has one error for both, and names the step of connecting only if that is what failed.
            is_tls = url.startswith("https") and not re.search("tcp connect|dns|tunnel|builder", str(error.details))
            return Answer(breakdown=Breakdown.TLS if is_tls else Breakdown.UNREACHABLE, text=_innermost_cause(error))
        except RequestError as error:
            return Answer(breakdown=Breakdown.DROPPED, text=f"the connection broke: {_innermost_cause(error)}")
        finally:
            del self._started[ended]
            ended.set()

    async def _attempt_with_httpx(
        self, method: str, url: str, headers: dict[str, str], request: Request, timeout: float
    ) -> Answer:
        """pyreqwest is four times as quick, but will not send a header beyond ASCII, which a case may ask for."""
        verify = ssl.create_default_context(cafile=self._ca_bundle or None) if url.startswith("https") else False
        client = httpx.AsyncClient(verify=verify, proxy=proxy_for(url), trust_env=False, timeout=None)
        sent, body = httpx.Headers(headers | {"accept-encoding": "identity"}, encoding="utf-8"), b""
        try:
            async with asyncio.timeout(timeout), client:
                async with client.stream(method, url, headers=sent, content=request.padded_body()) as response:
                    async for piece in response.aiter_raw():
                        if len(body := body + piece) > MAX_ANSWER_BYTES:
                            break
                return _answer(response.status_code, response.headers, body)
        except TimeoutError:
            return _timed_out(timeout)
        except httpx.HTTPError as error:
            return Answer(breakdown=Breakdown.DROPPED, text=f"the connection broke: {error}")


def _timed_out(timeout: float) -> Answer:
    return Answer(breakdown=Breakdown.TIMEOUT, text=f"no whole answer within {timeout:.0f} s")


def _innermost_cause(error: RequestError | BuilderError) -> str:
    causes = error.details.get("causes")
    return str(causes[-1]["message"] if causes else error.message)


def _with_body(builder: RequestBuilder, request: Request, pause: float, ended: asyncio.Event) -> RequestBuilder:
    async def upload() -> AsyncIterator[bytes]:
        await asyncio.sleep(pause)
        for piece in _pieces(request):
            if ended.is_set():  # an early refusal ends the upload
                return
            yield piece

    if request.chunked:
        return builder.body_stream(upload())
    if pause or request.padding or not request.body:
        return builder.header("content-length", str(request.size)).body_stream(upload())
    return builder.body_bytes(request.body)


def _pieces(request: Request) -> Iterator[bytes]:
    start, end = request.body[:-1], request.body[-1:]
    for at in range(0, len(start), PIECE_BYTES):
        yield start[at : at + PIECE_BYTES]
    for at in range(0, request.padding, PIECE_BYTES):
        yield _SPACES[: request.padding - at]
    yield end


def _answer(status: int, headers: Mapping[str, str], body: bytes) -> Answer:
    if len(body) > MAX_ANSWER_BYTES:
        return Answer(breakdown=Breakdown.ENDLESS, text=f"the answer ran past {MAX_ANSWER_BYTES >> 20} MiB")
    answer = Answer(status, body[:8192].decode(errors="replace"), _json(body))
    with suppress(ValueError):  # a header that is not text
        answer.media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if status != 200:
            answer.retry_after = _seconds(headers.get("retry-after", ""))
            answer.location = headers.get("location", "")
    return answer


def _json(body: bytes) -> object:
    try:
        if b"\\u" in body:
            return msgspec.json.decode(_LONE_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", body))
        return msgspec.json.decode(body)
    except ValueError, RecursionError:
        return None


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError, OverflowError:
        return 0
