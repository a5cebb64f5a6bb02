"""Text to tokens, on the `tokenizers` engine."""

import pickle
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from tokenizers import CompiledTokenizer, Tokenizer

from . import memory
from .conversation import Json, Prompt
from .errors import ApiError
from .patterns import guarded

_LONG_TEXT = 1 << 20
_LONG_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class Vocabulary:
    tokenizer: CompiledTokenizer
    cut: Callable[[str], Iterable[str]] | None = None
    """Splits a text where the model's own encoder does before it encodes."""

    def count(self, text: str, plain: bool = False) -> int:
        if self.cut is None:
            return self._count(text, plain)
        return sum([self._count(piece, plain) for piece in self.cut(text)])

    def count_prompt(self, prompt: Prompt) -> int:
        if len(prompt) == 1:
            return self.count(*prompt[0])
        # Most segments are markers, which recur all through one prompt.
        return sum([self.count(*segment) * times for segment, times in Counter(prompt).items()])

    def _count(self, text: str, plain: bool) -> int:
        start = time.monotonic()
        try:
            count = len(self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=plain))
        except (ValueError, TypeError) as error:
            raise ApiError(400, f"the model's tokenizer cannot encode this text: {error}") from None
        if len(text) > _LONG_TEXT and time.monotonic() - start > _LONG_SECONDS:
            # A tokenizer keeps its scratch memory for life, and a slow text (one huge word) takes 40 bytes a byte.
            # Compiling it again frees that, in about the time that such a text took.
            object.__setattr__(self, "tokenizer", pickle.loads(pickle.dumps(self.tokenizer)))
            memory.trim()
        return count

    def split(self, text: str) -> list[str]:
        return self.tokenizer.tokenize(text, add_special_tokens=False)

    def special_spellings(self) -> list[str]:
        return [token.content for token in self.tokenizer.added_tokens.values() if token.special]


def compile_tokenizer(definition: str | bytes, config: Json, *, all_special: bool = False) -> CompiledTokenizer:
    """Compile a tokenizer.json, with the added tokens that only its tokenizer_config.json names.

    With `all_special`, a plain segment matches no added token at all.
    """
    sections = msgspec.json.decode(definition, type=dict[str, msgspec.Raw])

    def section(name: str) -> Any:
        return msgspec.json.decode(sections.get(name, b"null"))

    added = section("added_tokens") or []
    known = {token["content"] for token in added}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    for token_id, token in config.get("added_tokens_decoder", {}).items():
        if token["content"] not in known:
            added.append({"id": int(token_id), **flags, **token})
    edits = {
        "added_tokens": [{**token, "special": True} for token in added] if all_special else added,
        "pre_tokenizer": guarded(section("pre_tokenizer")),
        "truncation": None,
        "padding": None,
    }
    return Tokenizer.from_str(msgspec.json.encode(sections | edits).decode()).compile()
