"""Servers that decode or count a long input in pieces."""

import re

from ..changes import counting, raw
from .fault import Fault, under

PIECE = 1 << 16


def decoded_per_read(body):
    if not isinstance(body, bytes):
        return body
    return "".join(body[at : at + PIECE].decode(errors="replace") for at in range(0, len(body), PIECE)).encode()


def escapes_decoded_per_read(body):
    """A surrogate pair that lies across two reads becomes two replacement characters."""

    def replaced(pair):
        return pair[0] if pair.start() // PIECE == (pair.end() - 1) // PIECE else rb"\ufffd\ufffd"

    return re.sub(rb"\\ud[89ab]\w\w\\ud[c-f]\w\w", replaced, body) if isinstance(body, bytes) else body


def pieces(text, seam):
    """Cuts after the first `seam` past each PIECE characters."""
    start = 0
    while (cut := text.find(seam, start + PIECE)) != -1:
        yield text[start : cut + len(seam)]
        start = cut + len(seam)
    yield text[start:]


def text_cut_after(seam):
    return counting(lambda text, model: sum(map(model.count, pieces(text, seam))), str)


def prompt_cut_after(seam):
    def count(counted, model):
        if isinstance(counted, str):
            return model.count(counted)
        prompt = "".join(text for text, _ in model.prompt(counted))
        return model.count(counted) - model.count(prompt) + sum(map(model.count, pieces(prompt, seam)))

    return counting(count)


FAULTS = under(
    "count.whole",
    Fault("utf-8-decoded-per-read", raw(decoded_per_read)),
    Fault("surrogate-pairs-decoded-per-read", raw(escapes_decoded_per_read)),
    Fault("text-cut-after-line-ends", text_cut_after("\n")),
    Fault("prompt-cut-after-line-ends", prompt_cut_after("\n")),
    Fault("prompt-cut-after-two-spaces", prompt_cut_after("  ")),
)
