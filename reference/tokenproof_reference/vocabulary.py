"""Text to tokens, on the `tokenizers` engine."""

import pickle
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from tokenizers import AddedToken, CompiledTokenizer, Encoding, Tokenizer

from . import byte_level, memory, special_tokens
from .conversation import Json, Prompt
from .errors import ApiError
from .patterns import guarded

_LONG_TEXT = 1 << 20
_LONG_SECONDS = 0.3
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")  # how SentencePiece spells a byte
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
_MAX_ID = 2**32 - 1


class Token(NamedTuple):
    id: int
    piece: str
    r"""The token's text. A byte that is only part of a character is written as `\xe6`."""


@dataclass(frozen=True, slots=True)
class Vocabulary:
    tokenizer: CompiledTokenizer
    cut: Callable[[str], Iterable[str]] | None = None
    """Splits a text where the model's own encoder does before it encodes."""

    def count(self, text: str, plain: bool = False) -> int:
        if self.cut is None:
            return len(self._encode(text, plain))
        return sum([len(self._encode(piece, plain)) for piece in self.cut(text)])

    def count_prompt(self, prompt: Prompt) -> int:
        if len(prompt) == 1:
            return self.count(*prompt[0])
        # Most segments are markers, which recur all through one prompt.
        return sum([self.count(*segment) * times for segment, times in Counter(prompt).items()])

    def ids(self, prompt: Prompt) -> list[int]:
        ids: list[int] = []
        for text, plain in prompt:
            for piece in self.cut(text) if self.cut else [text]:
                ids += self._encode(piece, plain).ids
        return ids

    def tokens(self, ids: Sequence[int]) -> list[Token]:
        distinct = {token_id: Token(token_id, self._piece(token_id)) for token_id in set(ids)}
        return [distinct[token_id] for token_id in ids]

    def decode(self, ids: Sequence[int]) -> str:
        """Ids as text, special tokens included. An id that the vocabulary lacks is written as `<unknown id 7>`."""
        unknown = {n for n in set(ids) if not 0 <= n <= _MAX_ID or self.tokenizer.id_to_token(n) is None}
        texts = []
        for is_unknown, run in groupby(ids, unknown.__contains__):
            if is_unknown:
                texts += [f"<unknown id {token_id}>" for token_id in run]
            else:
                texts.append(self.tokenizer.decode(list(run), skip_special_tokens=False))
        return "".join(texts)

    def _piece(self, token_id: int) -> str:
        alone = self.decode([token_id])
        if "\N{REPLACEMENT CHARACTER}" not in alone:
            # Some decoders drop the space that a text starts with, so the token is read in second place.
            return self.decode([token_id, token_id]).removeprefix(alone)
        spelt = self.tokenizer.id_to_token(token_id) or ""
        if byte := _BYTE_TOKEN.fullmatch(spelt):
            return rf"\x{byte[1].lower()}"
        try:
            return byte_level.bytes_of(spelt).decode(errors="backslashreplace")
        except UnicodeError:  # the token is the replacement character itself
            return alone

    def _encode(self, text: str, plain: bool) -> Encoding:
        start = time.monotonic()
        try:
            encoding = self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=plain)
        except (ValueError, TypeError) as error:
            raise ApiError(400, f"the model's tokenizer cannot encode this text: {error}") from None
        if len(text) > _LONG_TEXT and time.monotonic() - start > _LONG_SECONDS:
            # A tokenizer keeps its scratch memory for life, and a slow text (one huge word) takes 40 bytes a byte.
            # Compiling it again frees that, in about the time that such a text took.
            object.__setattr__(self, "tokenizer", pickle.loads(pickle.dumps(self.tokenizer)))
            memory.trim()
        return encoding

    def split(self, text: str) -> list[str]:
        return self.tokenizer.tokenize(text, add_special_tokens=False)

    def special_spellings(self) -> list[str]:
        return [token.content for token in self.tokenizer.added_tokens.values() if token.special]


def compile_tokenizer(definition: str | bytes, config: Json, *, all_special: bool = False) -> CompiledTokenizer:
    """Compile a tokenizer.json, with the added and special tokens of its config, as transformers does.

    With `all_special`, a plain segment matches no added token at all.
    """
    sections = msgspec.json.decode(definition, type=dict[str, msgspec.Raw])

    def section(name: str) -> Any:
        return msgspec.json.decode(sections.get(name, b"null"))

    added = {token["content"]: token for token in section("added_tokens") or ()}
    for token_id, token in config.get("older_added_tokens", {}).items():
        added.setdefault(token["content"], {"id": token_id, **dict.fromkeys(_FLAGS, False), **token})
    for token_id, token in config.get("added_tokens_decoder", {}).items():
        flags = dict.fromkeys(_FLAGS, False) | {"normalized": not token.get("special")}
        known_id = added.get(token["content"], {}).get("id", int(token_id))
        added[token["content"]] = {**flags, **token, "id": known_id}
    edits = {
        "added_tokens": [{**token, "special": all_special or token["special"]} for token in added.values()],
        "pre_tokenizer": guarded(section("pre_tokenizer")),
        "truncation": None,
        "padding": None,
    }
    tokenizer = Tokenizer.from_str(msgspec.json.encode(sections | edits).decode())
    only_named = [token for token in special_tokens.listed(config) if special_tokens.spelling(token) not in added]
    if only_named:
        tokenizer.add_special_tokens([_special(token) for token in only_named])
    return tokenizer.compile()


def _special(token: str | Json) -> AddedToken:
    flags = {} if isinstance(token, str) else {flag: token[flag] for flag in _FLAGS if flag in token}
    return AddedToken(special_tokens.spelling(token), **{"normalized": False, **flags, "special": True})
