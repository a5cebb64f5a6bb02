"""Where a request goes, and with which headers."""

from collections.abc import Mapping

from ..model.exchange import Headers, Request
from ..routes import Route
from ..settings import Settings

NO_KEY = "no-key-was-given"
KEY_HEADERS = ("authorization", "x-api-key")


class Address:
    def __init__(self, settings: Settings, routes: Mapping[str, Route]) -> None:
        self.settings, self.routes = settings, routes
        self.url, self.key = settings.target, settings.api_key or NO_KEY
        self._takes_only_x_api_key = False
        self._to_send: dict[tuple[str, Headers], dict[str, str]] = {}

    def use_x_api_key(self) -> None:
        """From now on, on the routes in Anthropic's format."""
        self._takes_only_x_api_key = True
        self._to_send.clear()

    def url_of(self, request: Request) -> str:
        url = self.url + self.routes[request.route].path
        return f"{url}?{request.query}" if request.query else url

    def headers_of(self, request: Request) -> dict[str, str]:
        """With `{key}` still standing for the key."""
        route, own = self.routes[request.route], dict(request.headers)
        headers: dict[str, str | None] = {"content-type": "application/json"} if route.method == "POST" else {}
        headers |= {name.lower(): value for name, value in route.headers.items()}
        sets_its_own_key = bool(own.keys() & KEY_HEADERS)
        if not sets_its_own_key:
            if route.is_anthropic and self._takes_only_x_api_key:
                headers["x-api-key"] = "{key}"
            else:
                headers["authorization"] = "Bearer {key}"
        for name, value in self.settings.headers.items():
            if not (sets_its_own_key and name.lower() in KEY_HEADERS):
                headers[name.lower()] = value
        return {name: value for name, value in (headers | own).items() if value is not None}

    def headers_to_send(self, request: Request) -> dict[str, str]:
        key = request.route, request.headers
        if key not in self._to_send:
            self._to_send[key] = {name: self._with_key(value) for name, value in self.headers_of(request).items()}
        return self._to_send[key]

    def _with_key(self, value: str) -> str:
        value = value.replace("{key-cut}", self.key[:-1]).replace("{key-swapped}", self.key.swapcase())
        return value.replace("{key}", self.key).strip()
