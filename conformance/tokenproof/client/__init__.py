"""Sends requests to a target, in bounded time. It knows no rule."""
