"""A profile: which routes a server has, and which rules it owes."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..routes import ENDPOINTS, Route, provider_routes
from ..schemas import CASES, Json
from ..text import printable, suggestion
from ..yaml_files import Document, read_yaml
from .api import matches, rules, shared

_FIELDS_OF_FORMATS = {
    "chat": ["model", "text", "messages", "tools"],
    "messages": ["model", "system", "messages", "tools"],
    "responses": ["model", "input", "instructions", "tools"],
}


@dataclass(frozen=True)
class Profile:
    says: str
    rules: list[str]
    routes: list[Route]
    """The counting routes."""
    without_tags: list[str]
    is_the_providers: bool
    """The provider's models are expected, and no context window is allowed."""
    allows_estimates: bool

    def all_routes(self) -> dict[str, Route]:
        """With the model list and the paid routes."""
        others = {name: route for name, route in provider_routes().items() if route.purpose != "counting"}
        if not self.is_the_providers:
            others = {name: self._on_other_servers(route) for name, route in others.items()}
        return {route.name: route for route in self.routes} | others

    def _on_other_servers(self, route: Route) -> Route:
        if route.is_anthropic:
            # Anthropic and vLLM bill what a request writes to the cache apart from its other input.
            return msgspec.structs.replace(route, plus=[*route.plus, "usage.cache_creation_input_tokens"])
        if route.format == "responses" and any(own.format == "responses" for own in self.routes):
            # Some servers show `strict` to the template, so the count and the bill must both have it.
            return msgspec.structs.replace(route, states_strict=True)
        return route


def bundled_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CASES / "profiles").glob("*.yaml"))}


def load_profile(name: str) -> Profile:
    bundled = bundled_profiles()
    path = bundled.get(name.lower(), Path(name))
    if not path.is_file():
        hint = suggestion(name, list(bundled))
        raise SetupError(f"no profile '{printable(name)}'{hint}: choose one of {', '.join(bundled)}, or give a file")
    document = read_yaml(path, "profile")
    fields = document.value if "rules" in document.value else shared("any-counter") | document.value
    for index, glob in enumerate(fields["rules"]):
        if not any(matches(rule, [glob]) for rule in rules()):
            hint = suggestion(glob, [*rules(), *(f"{rule.partition('.')[0]}.*" for rule in rules())])
            raise SetupError(f"{document.where('rules', index)}: no rule matches '{printable(glob)}'{hint}")
    described = {name: {} for name in fields.get("endpoints", ())} | fields.get("routes", {})
    if not described:
        raise SetupError(f"{document.where()}: a profile needs `routes` or `endpoints`")
    return Profile(
        says=fields.get("says", ""),
        rules=fields["rules"],
        routes=[_route(name, route or {}, document) for name, route in described.items()],
        without_tags=fields.get("without_tags", []),
        is_the_providers=fields.get("expects_the_twelve", False),
        allows_estimates=fields.get("allows_estimates", False),
    )


def _route(name: str, given: Json, document: Document) -> Route:
    where, known = document.where("routes", name), provider_routes().get(name)
    if known and known.purpose != "counting":
        raise SetupError(f"{where}: the name {name} is taken by {known.path}; choose another")
    fields = msgspec.to_builtins(known) if known else {"name": name}
    if given.keys() - {"optional", "headers"}:
        fields["schemas"] = ""
    if "ids" in given:
        fields["count"] = ""
    fields |= given
    if "path" not in fields or not (fields.get("count") or fields.get("ids")):
        hint = "" if "path" in fields else suggestion(name, list(ENDPOINTS.values()))
        raise SetupError(f"{where}: a route needs `path`, and `count` or `ids`{hint}")
    if fields.get("format", "chat") == "chat":
        fields.setdefault("takes", ["text", "chat", "tools"])
    elif "takes" not in given and (not known or known.format != fields["format"]):
        fields["takes"] = ["chat", "tools"]
    route = msgspec.convert(fields, Route)
    if mistake := _mistake_in(route):
        raise SetupError(f"{where}: {mistake}")
    return route


def _mistake_in(route: Route) -> str:
    """Each of these would leave checks out, or blame the server for what the profile did to a request."""
    own_fields = _FIELDS_OF_FORMATS[route.format]
    if not re.fullmatch(r"/[!-~]*", route.path) or set(route.path) & {"?", "#"}:
        return "`path` must start with /, and hold only printable ASCII, with no space, ? or #"
    if "text" in route.takes and "text" not in own_fields:
        return "only the format chat has a bare text"
    if route.takes - {"text"} and "chat" not in route.takes:
        return "in `takes`, tools and images need chat"
    for name, spelling in route.fields.items():
        if name not in own_fields:
            return f"the format {route.format} has no field {name}; it has {', '.join(own_fields)}"
        if not spelling and name != "model":
            return f"{name} cannot be left out; `takes` says what the route can take"
    for name in own_fields:
        if name != "model" and route.fields.get(name, name) in route.fixed:
            return f"`fixed` would replace {name} in every request"
    return ""
