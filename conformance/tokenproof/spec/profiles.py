"""A profile: which routes a server has, and which rules it owes."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..routes import Route, provider_routes
from ..schemas import CASES, Json
from ..text import printable, suggestion
from ..yaml_files import Document, read_yaml
from .api import matches, rules, shared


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
            others = {name: _with_cache_writes(route) for name, route in others.items()}
        return {route.name: route for route in self.routes} | others


def _with_cache_writes(route: Route) -> Route:
    """Anthropic and vLLM bill what a request writes to the cache apart from its other input."""
    if not route.is_anthropic:
        return route
    return msgspec.structs.replace(route, plus=[*route.plus, "usage.cache_creation_input_tokens"])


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
        raise SetupError(f"{where}: a route needs `path`, and `count` or `ids`")
    anthropic_or_responses = fields.get("format", "chat") != "chat"
    fields.setdefault("takes", ["chat", "tools"] if anthropic_or_responses else ["text", "chat", "tools"])
    if anthropic_or_responses and "text" in fields["takes"]:
        raise SetupError(f"{where}: only the format chat has a bare text")
    if not {"text", "chat"} & set(fields["takes"]):
        raise SetupError(f"{where}: `takes` needs text or chat")
    return msgspec.convert(fields, Route)
