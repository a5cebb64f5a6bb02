"""The longest proofs run on a fixed sample, to fit CI. `tox -e exhaustive` runs them whole."""

import os
import zlib

EXHAUSTIVE = bool(os.environ.get("TOKENPROOF_EXHAUSTIVE"))


def is_sampled(name, one_in):
    """By name, so that the sample stays when a list changes."""
    return EXHAUSTIVE or zlib.crc32(name.encode()) % one_in == 0
