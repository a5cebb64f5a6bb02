"""One attempt at one request, in bounded time and memory. Follows no redirect. All traffic leaves from here."""

import asyncio
import re
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

import aiohttp
import msgspec
from yarl import URL

from ..errors import SetupError
from ..model.exchange import Answer, Breakdown, Request

MAX_ANSWER_BYTES = 8 << 20
PIECE_BYTES = 1 << 19
STARVING_SECONDS = 1.0
_SPACES = b" " * PIECE_BYTES
# JSON allows one, as in an echoed model id, but msgspec does not. The group holds the escapes that stay.
_LONE_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_parsed_url = lru_cache(64)(URL)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"


def proxy_for(url: str) -> str | None:
    """The proxy that httpx would take from the environment. Loopback is always reached directly."""
    if is_loopback(url):
        return None
    import httpx
    from httpx._utils import URLPattern, get_environment_proxies

    try:
        choices = {URLPattern(pattern): proxy for pattern, proxy in get_environment_proxies().items()}
        proxy = next((choices[pattern] for pattern in sorted(choices) if pattern.matches(httpx.URL(url))), None)
        scheme = httpx.URL(proxy).scheme if proxy else "http"
    except (httpx.InvalidURL, ValueError):
        raise SetupError("the URL, or one of HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, is not usable") from None
    if scheme not in ("http", "https"):
        raise SetupError(f"a {scheme} proxy is not supported: set HTTPS_PROXY to an HTTP proxy, or NO_PROXY to the target")
    return proxy


def _tls(url: str, ca_bundle: str) -> ssl.SSLContext | bool:
    if not url.startswith("https"):
        return True
    import httpx

    try:
        return ssl.create_default_context(cafile=ca_bundle) if ca_bundle else httpx.create_ssl_context()
    except OSError as error:
        raise SetupError(f"cannot use {ca_bundle} as the CA bundle: {error.strerror}") from None


class Connections:
    """The connections to one origin. Made and used on the event loop."""

    def __init__(self, url: str, ca_bundle: str = "") -> None:
        proxy, tls = proxy_for(url), _tls(url, ca_bundle)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls, keepalive_timeout=STARVING_SECONDS),
            proxy=proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            skip_auto_headers=("content-type",),
        )
        self._started: dict[object, float] = {}

    async def close(self) -> None:
        await self._session.close()

    async def attempt(
        self, method: str, url: str, headers: dict[str, str], request: Request, timeout: float, pause: float = 0
    ) -> Answer:
        """`pause` comes between the headers and the body."""
        now, ticket = time.monotonic(), object()
        # A server that serves one connection at a time leaves the others waiting until this one closes.
        if now - next(iter(self._started.values()), now) > STARVING_SECONDS:
            headers = headers | {"connection": "close"}
        body: bytes | AsyncIterator[bytes] | None = request.body if method == "POST" else None
        if pause or request.chunked or request.size > PIECE_BYTES:
            body = _in_pieces(request, pause)
            if not request.chunked:
                headers = headers | {"content-length": str(request.size)}
        self._started[ticket] = now
        try:
            async with (
                asyncio.timeout(timeout),
                self._session.request(
                    method, _parsed_url(url), headers=headers, data=body, allow_redirects=False
                ) as response,
            ):
                return await _read(response)
        except TimeoutError:
            return Answer(breakdown=Breakdown.TIMEOUT, text=f"no whole answer within {timeout:.0f} s")
        except aiohttp.ClientSSLError as error:
            return Answer(breakdown=Breakdown.TLS, text=str(error))
        except aiohttp.ClientHttpProxyError as error:  # its text holds the proxy's URL, and so its password
            return Answer(breakdown=Breakdown.UNREACHABLE, text=f"the proxy answers {error.status}")
        except (aiohttp.ClientConnectorError, aiohttp.InvalidURL, UnicodeError) as error:
            return Answer(breakdown=Breakdown.UNREACHABLE, text=str(error))
        except (aiohttp.ClientError, aiohttp.client.HttpProcessingError, OSError) as error:
            return Answer(breakdown=Breakdown.DROPPED, text=f"the connection broke: {error}")
        finally:
            del self._started[ticket]


async def _in_pieces(request: Request, pause: float) -> AsyncIterator[bytes]:
    """Yields to the loop between pieces, so that an early refusal ends the upload."""
    await asyncio.sleep(pause)
    start, end = request.body[:-1], request.body[-1:]
    for at in range(0, len(start), PIECE_BYTES):
        yield start[at : at + PIECE_BYTES]
        await asyncio.sleep(0)
    for at in range(0, request.padding, PIECE_BYTES):
        yield _SPACES[: request.padding - at]
        await asyncio.sleep(0)
    yield end


async def _read(response: aiohttp.ClientResponse) -> Answer:
    body = bytearray()
    while not response.content.at_eof():
        body += await response.content.readany()
        if len(body) > MAX_ANSWER_BYTES:
            return Answer(breakdown=Breakdown.ENDLESS, text=f"the answer ran past {MAX_ANSWER_BYTES >> 20} MiB")
    headers = response.headers
    answer = Answer(response.status, body[:8192].decode(errors="replace"), _json(body))
    answer.media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if response.status != 200:
        answer.location = headers.get("location", "")
        answer.retry_after = _seconds(headers.get("retry-after", ""))
    return answer


def _json(body: bytearray) -> object:
    try:
        if b"\\u" in body:
            return msgspec.json.decode(_LONE_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", body))
        return msgspec.json.decode(body)
    except (ValueError, RecursionError):
        return None


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
