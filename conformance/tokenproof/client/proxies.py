"""Whether a target is reached directly or through a proxy."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

lazy import httpx
lazy from httpx._utils import URLPattern, get_environment_proxies

from ..errors import SetupError


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"


def proxy_for(url: str) -> str | None:
    """The proxy that httpx would take from the environment. Loopback is always reached directly."""
    if is_loopback(url):
        return None
    try:
        choices = {URLPattern(pattern): proxy for pattern, proxy in get_environment_proxies().items()}
        proxy = next((choices[pattern] for pattern in sorted(choices) if pattern.matches(httpx.URL(url))), None)
        scheme = httpx.URL(proxy).scheme if proxy else "http"
    except httpx.InvalidURL, ValueError:
        raise SetupError("the URL, or one of HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, is not usable") from None
    if scheme not in ("http", "https"):
        raise SetupError(
            f"a {scheme} proxy is not supported: set HTTPS_PROXY to an HTTP one, or NO_PROXY to the target"
        )
    return proxy
