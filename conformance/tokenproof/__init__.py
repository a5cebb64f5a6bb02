"""Conformance suite for an LLM token-counting API."""

__version__ = "0.1.0"
