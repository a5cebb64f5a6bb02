"""The built-in corpus of texts and conversations."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from ..model.exchange import Request
from ..routes import NotOnRoute, Route
from ..schemas import CASES, Json
from ..yaml_files import read_yaml
from .recipes import Expander


@dataclass(frozen=True)
class Probe:
    id: str
    """group/name"""
    input: str | Json
    """A text, or a body without its model."""
    anthropic: bool = False
    """Whether the body is in the Messages format, and so for a route of that format alone."""
    private: bool = False
    """Whether it is the user's own, which nothing may show."""

    def request(self, route: Route, model: str) -> Request:
        """Raises NotOnRoute."""
        if not self.anthropic:
            return route.request_for(model, self.input, private=self.private)
        if not route.is_anthropic or isinstance(self.input, str):
            raise NotOnRoute(f"{route.path} does not take the Messages format")
        return route.request({"model": model, **self.input}, private=self.private)


def expanded(value: Any) -> Any:
    return Expander(model=str)(value, {})


@cache
def about() -> Json:
    return dict(read_yaml(CASES / "corpus" / "about.yaml").value)


@cache
def corpus(kind: str) -> list[Probe]:
    """`texts` or `chats`."""
    groups = expanded(read_yaml(CASES / "corpus" / f"{kind}.yaml").value)
    return [Probe(f"{group}/{name}", value) for group, members in groups.items() for name, value in members.items()]
