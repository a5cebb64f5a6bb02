"""Conformance suite for an LLM token-counting API. docs/python.md describes these functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import __version__

__all__ = ["SetupError", "__version__", "check", "diff", "snapshot"]

if TYPE_CHECKING:
    from .errors import SetupError
    from .runs.check import check
    from .runs.diff import diff
    from .runs.snapshot import snapshot
else:

    def __getattr__(name: str) -> Any:
        """Each is imported when it is first used, so that `tokenproof --help` and `count` start at once."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module(".errors" if name == "SetupError" else f".runs.{name}", __name__), name)
