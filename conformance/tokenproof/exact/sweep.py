"""Probes made from a vocabulary: for all of its tokens, or for those in which two vocabularies differ."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import nlargest
from itertools import product

from ..spec.corpus import Probe
from .digest import digest
lazy from .model_files import Merge, ModelFiles

SWEEP = "vocabulary"
SWEEP_REQUESTS = 64
MAX_DERIVED_TOKENS = 300
MAX_MOVED_MERGES = 8
DERIVED = "derived"

_FOLLOWING = [bytes([byte]) for byte in (0x80, 0x90, 0xA0, 0xBF)]
_LEADS = [b"\xc3", b"\xe4", b"\xe4\xb8", b"\xf0", b"\xf1", b"\xf0\x9f", b"\xf0\x9f\x98"]
# No split pattern joins a digit to such a word, so a digit keeps it apart from its neighbours.
_ENDS_AT_A_DIGIT = re.compile(r"(?:\D.*)?[^\d\s]", re.DOTALL)


def _spellings(files: ModelFiles, token: str) -> list[str]:
    """The token's text; for a token of partial characters, texts that hold its bytes."""
    data = files.bytes_of(token)
    try:
        return [data.decode()]
    except UnicodeDecodeError:
        # A character that the token cuts is most likely of the script that the rest is in.
        own = re.search(rb"[\xc2-\xdf]|[\xe0-\xef].?|[\xf0-\xf4].{0,2}", data, re.DOTALL)
        leads = [b"", *([own[0], own[0][:1]] if own else ()), *_LEADS]
        whole = (lead + data + tail * length for lead, length, tail in product(leads, range(4), _FOLLOWING))
        texts = (text for candidate in whole if (text := candidate.decode(errors="ignore")).encode() == candidate)
        return list(dict.fromkeys(texts))[:4]


def _inside_a_word(text: str) -> str:
    """Followed by a rare character of its own kind. A whole word may be looked up without trying its merges."""
    last = text[-1]
    if last.isspace():
        return text + ("\r" if last in "\r\n" else "\u1680")
    if "\u3040" <= last <= "\u9fff" and last.isalpha():
        return text + ("龥" if last >= "\u3400" else "ゟ")
    return text + {"L": "ꝏ", "M": "ꝏ", "N": "꘠"}.get(unicodedata.category(last)[0], "⸘")


def words(files: ModelFiles, tokens: Iterable[str]) -> Iterator[str]:
    for token in tokens:
        for text in filter(None, _spellings(files, token)):
            yield text
            if files.model.get("ignore_merges"):
                yield _inside_a_word(text)


def sweep(files: ModelFiles) -> list[Probe]:
    """Every token, in a fixed number of texts. A token keeps to its text when others come or go."""
    inert = [token for token, flags in files.added.items() if not flags.keys() & {"lstrip", "rstrip", "single_word"}]
    fence = min(inert, key=lambda token: (not token.startswith("<"), len(token), token), default="\n")
    shares: dict[int, list[str]] = defaultdict(list)
    for token in sorted(files.tokens):
        share = shares[zlib.crc32(token.encode()) % SWEEP_REQUESTS]
        for word in words(files, [token]):
            share.append(f"{word}0" if _ENDS_AT_A_DIGIT.fullmatch(word) else f"{fence}{word}{fence}")
    for token in sorted(files.added):
        shares[zlib.crc32(token.encode()) % SWEEP_REQUESTS].append(f"0 {token} 0{token}0")
    texts = ("".join(share) for _, share in sorted(shares.items()))
    return [Probe(f"{SWEEP}/{digest(text.encode())}", text) for text in texts]


def plain_sweep(files: ModelFiles) -> list[Probe]:
    """As `sweep`, without what correct servers differ on: added tokens, and characters that are new to Unicode."""
    shares: dict[int, list[str]] = defaultdict(list)
    for token in files.tokens:
        share = shares[zlib.crc32(token.encode()) % SWEEP_REQUESTS]
        for text in _spellings(files, token):
            if text and (text.isascii() or all(map(_is_long_settled, text))):
                for word in (text, _inside_a_word(text)) if files.model.get("ignore_merges") else (text,):
                    share.append(f"{word}0" if _ENDS_AT_A_DIGIT.fullmatch(word) else f"0{word}\n0")
    return [Probe(f"{SWEEP}/{number}", "".join(share)) for number, share in sorted(shares.items())]


@cache
def _is_long_settled(character: str) -> bool:
    """Whether every regex engine and normaliser in use knows it, and as the same kind of character."""
    category = unicodedata.category(character)
    is_common_emoji = "\U0001f300" <= character <= "\U0001f6c5" and category == "So"
    return is_common_emoji or (category != "Cn" and category == unicodedata.ucd_3_2_0.category(character))


def derived(old: ModelFiles, new: ModelFiles) -> list[Probe]:
    added = [token for token in old.added | new.added if old.added.get(token) != new.added.get(token)]
    texts = [
        context.format(token)
        for token in added[:MAX_DERIVED_TOKENS]
        for context in ("{}", "a {} b", "a{}b", "a  {}\n\nb")
    ]
    gone, come = (
        () if old.merges == new.merges else set(a.merges) - set(b.merges) for a, b in ((old, new), (new, old))
    )
    changed = {token for token, _ in old.tokens.items() ^ new.tokens.items()} | set(map("".join, (*gone, *come)))
    in_old, in_new = [m for m in old.merges if m not in gone], [m for m in new.merges if m not in come]
    for word in words(old, sorted(changed)[:MAX_DERIVED_TOKENS]):
        texts += word, _inside_a_word(word)
    if in_old != in_new:
        texts += words(old, _contested(in_old, in_new)[: 5 * MAX_DERIVED_TOKENS])
    return [Probe(f"{DERIVED}/{number}", text) for number, text in enumerate(dict.fromkeys(texts))]


def _contested(old: list[Merge], new: list[Merge]) -> list[str]:
    """Where the merges that moved furthest compete with another for a piece, shortest first."""
    place = {merge: at for at, merge in enumerate(new)}
    distances = ((abs(place[merge] - at), merge) for at, merge in enumerate(old) if place[merge] != at)
    moved = [merge for _, merge in nlargest(MAX_MOVED_MERGES, distances)]
    lefts, rights = ({merge[side] for merge in moved} for side in (0, 1))
    rivals = [merge for merge in old if merge[0] in rights or merge[1] in lefts]
    overlaps = {a + b + d for (a, b), (c, d) in (*product(moved, rivals), *product(rivals, moved)) if b == c}
    return sorted(overlaps, key=lambda token: (len(token), token))
