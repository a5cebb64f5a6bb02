"""Kimi's tiktoken ranks as a `tokenizers` definition, and the cuts that Moonshot's tokenizer makes in long texts."""

import base64
import re
from collections.abc import Iterator

import msgspec

from . import byte_level
from .conversation import Json
from .patterns import WELL_KNOWN

RESERVED_TOKENS = 256
MAX_PIECE = 400_000
MAX_RUN = 25_000
_LONG_RUN = re.compile(rf"(?<!\s)\s{{{MAX_RUN + 1},}}|(?<!\S)\S{{{MAX_RUN + 1},}}")
_HALF_RUN = re.compile(rf"\s{{{MAX_RUN // 2}}}|\S{{{MAX_RUN // 2}}}")


def definition(ranks_file: str, config: Json) -> bytes:
    ranks = {
        byte_level.spelling(base64.b64decode(token)): int(rank)
        for token, rank in (line.split() for line in ranks_file.splitlines() if line)
    }
    merges = [
        (left, token[at:])
        for token in sorted(ranks, key=ranks.__getitem__)
        for at in range(1, len(token))
        if (left := token[:at]) in ranks and token[at:] in ranks
    ]
    named = config.get("added_tokens_decoder", {})
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [
        {"id": n, "content": named.get(str(n), {}).get("content", f"<|reserved_token_{n}|>"), "special": True, **flags}
        for n in range(len(ranks), len(ranks) + RESERVED_TOKENS)
    ]
    map_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False}
    split = {"type": "Split", "pattern": {"Regex": WELL_KNOWN["kimi"][0]}, "behavior": "Isolated", "invert": False}
    return msgspec.json.encode(
        {
            "version": "1.0",
            "added_tokens": added,
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, map_bytes]},
            "decoder": map_bytes,
            "model": {"type": "BPE", "ignore_merges": True, "vocab": ranks, "merges": merges},
        }
    )


def cut(text: str) -> Iterator[str]:
    for offset in range(0, len(text), MAX_PIECE):
        piece, start = text[offset : offset + MAX_PIECE], 0
        # A long run covers one of these half-length blocks, so ordinary text is spared the full scan.
        if len(piece) > MAX_RUN and any(_HALF_RUN.match(piece, at) for at in range(0, len(piece), MAX_RUN // 2)):
            for run in _LONG_RUN.finditer(piece):
                for end in range(run.start() + MAX_RUN, run.end(), MAX_RUN):
                    yield piece[start:end]
                    start = end
        yield piece[start:]
