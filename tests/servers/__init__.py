"""Servers to try the suite on: `faults` that it must catch, and `correct` ones that it must not accuse."""
