"""Text to tokens, on the `tokenizers` engine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from tokenizers import CompiledTokenizer, Tokenizer

from .conversation import Json, Prompt
from .patterns import guarded


@dataclass(frozen=True, slots=True)
class Vocabulary:
    tokenizer: CompiledTokenizer
    cut: Callable[[str], Iterable[str]] | None = None
    """Splits a text where the model's own encoder does before it encodes."""

    def count(self, text: str, plain: bool = False) -> int:
        encode = self.tokenizer.encode
        if self.cut is None:
            return len(encode(text, add_special_tokens=False, encode_special_tokens=plain))
        return sum(
            len(encode(piece, add_special_tokens=False, encode_special_tokens=plain)) for piece in self.cut(text)
        )

    def count_prompt(self, prompt: Prompt) -> int:
        return sum([self.count(text, plain) for text, plain in prompt])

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
