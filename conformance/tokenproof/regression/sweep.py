"""Probes made from a vocabulary: for all of its tokens, or for those in which two vocabularies differ."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product

from ..spec.corpus import Probe
from .baseline import SWEEP
from .model_files import ModelFiles
from .own_corpus import digest

SWEEP_REQUESTS = 64
MAX_DERIVED_TOKENS = 300
DERIVED = "derived"

_BYTES = {256 + index: byte for index, byte in enumerate([*range(33), *range(127, 161), 173])}
_FOLLOWING = [bytes([byte]) for byte in (0x80, 0x90, 0xA0, 0xBF)]
_LEADS = [b"", b"\xc3", b"\xe4", b"\xe4\xb8", b"\xf0", b"\xf1", b"\xf0\x9f", b"\xf0\x9f\x98"]
# No split pattern joins a digit to such a word, so a digit keeps it apart from its neighbours.
_ENDS_AT_A_DIGIT = re.compile(r"(?:\D.*)?[^\d\s]", re.DOTALL)


def _spellings(files: ModelFiles, token: str) -> list[str]:
    """The token's text; for a token of partial characters, texts that hold its bytes."""
    if not files.model.get("byte_level"):
        return [token.replace("▁", " ").removeprefix(files.model.get("continuing_subword_prefix") or "")]
    data = token.translate(_BYTES).encode("latin-1", errors="replace")
    try:
        return [data.decode()]
    except UnicodeDecodeError:
        whole = (lead + data + tail * length for lead, length, tail in product(_LEADS, range(4), _FOLLOWING))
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
    fence = min(files.added, key=lambda token: (not token.startswith("<"), len(token), token), default="\n")
    shares: dict[int, list[str]] = defaultdict(list)
    for token in sorted(files.tokens):
        share = shares[zlib.crc32(token.encode()) % SWEEP_REQUESTS]
        for word in words(files, [token]):
            share.append(f"{word}0" if _ENDS_AT_A_DIGIT.fullmatch(word) else f"{fence}{word}{fence}")
    for token in sorted(files.added):
        shares[zlib.crc32(token.encode()) % SWEEP_REQUESTS].append(f"0 {token} 0")
    texts = ("".join(share) for _, share in sorted(shares.items()))
    return [Probe(f"{SWEEP}/{digest(text.encode())}", text) for text in texts]


def derived(old: ModelFiles, new: ModelFiles) -> list[Probe]:
    added = [token for token in old.added | new.added if old.added.get(token) != new.added.get(token)]
    texts = [
        context.format(token)
        for token in added[:MAX_DERIVED_TOKENS]
        for context in ("{}", "a {} b", "a{}b", "a  {}\n\nb")
    ]
    shared = set(old.merges) & set(new.merges)
    changed = {token for token, _ in old.tokens.items() ^ new.tokens.items()}
    changed |= {left + right for left, right in (*old.merges, *new.merges) if (left, right) not in shared}
    for word in words(old, sorted(changed)[:MAX_DERIVED_TOKENS]):
        texts += word, _inside_a_word(word)
    # Merges that swapped places matter where they compete for a piece.
    in_old, in_new = ([merge for merge in side.merges if merge in shared] for side in (old, new))
    moved = list(islice((merge for merge, other in zip(in_old, in_new, strict=False) if merge != other), 20))
    overlaps = {left + middle + right for left, middle in moved for start, right in old.merges if start == middle}
    overlaps |= {left + middle + right for middle, right in moved for left, end in old.merges if end == middle}
    texts += words(old, sorted(overlaps, key=lambda token: (len(token), token))[: 5 * MAX_DERIVED_TOKENS])
    return [Probe(f"{DERIVED}/{number}", text) for number, text in enumerate(dict.fromkeys(texts))]
