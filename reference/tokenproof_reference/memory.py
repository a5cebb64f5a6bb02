"""Hands freed memory back to the system, which glibc does not do by itself."""

import sys
lazy import ctypes


def trim() -> None:
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
