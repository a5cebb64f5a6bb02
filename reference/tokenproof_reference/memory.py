"""Hands freed memory back to the system, which glibc does not do by itself."""

import sys


def trim() -> None:
    if sys.platform == "linux":
        import ctypes

        if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            malloc_trim(0)
