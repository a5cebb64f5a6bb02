"""Conformance suite for an LLM token-counting API. docs/python.md describes these functions."""

from .version import __version__
lazy from .errors import SetupError
lazy from .runs.check import check
lazy from .runs.diff import diff
lazy from .runs.snapshot import snapshot

__all__ = ["SetupError", "__version__", "check", "diff", "snapshot"]
