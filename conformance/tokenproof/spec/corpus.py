"""The built-in corpus of texts and conversations."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from ..http.exchange import Request
from ..schemas import CASES, Json
from ..yaml_files import read_yaml
from .recipes import Expander
from .translate import to_messages_format


@dataclass(frozen=True)
class Probe:
    id: str
    """group/name"""
    input: str | Json
    """A text, or a body without its model."""
    anthropic: bool = False
    """Whether the body is in the Messages format, and so for count_tokens alone."""

    def request(self, endpoint: str, model: str) -> Request:
        """count_tokens takes no bare text: there a text is a user's turn."""
        body = self.input
        if isinstance(body, str):
            body = {"text": body} if endpoint == "tokenize" else {"messages": [{"role": "user", "content": body}]}
        elif endpoint == "count_tokens" and not self.anthropic:
            body = to_messages_format(body)
        return Request.of(endpoint, {"model": model, **body})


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
