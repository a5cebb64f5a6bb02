"""The two request formats."""

from typing import Any

from ..conversation import Endpoint, Request
from . import chat, messages
from .body import decode


def parse(endpoint: Endpoint, body: Any) -> Request:
    """Read an endpoint's body, given as bytes or decoded. Raises ApiError."""
    value = decode(body) if isinstance(body, bytes) else body
    return chat.parse(value) if endpoint == "tokenize" else messages.parse(value)
