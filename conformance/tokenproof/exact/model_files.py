"""A model's files, read so that formatting, key order and token numbers make no difference."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer

from tokenproof_reference import LoadError, read_config, read_definition, read_templates

from ..schemas import Json
from .digest import digest

READER = "read as"
TEMPLATE = "chat template"
SETTINGS = ("stored truncation", "stored padding", "tokens added around a text")
"""Parts that change no count here, but do on a server that leaves them switched on."""
Merge = tuple[str, str]
_BYTES = {256 + index: byte for index, byte in enumerate([*range(33), *range(127, 161), 173])}


def _essence(value: Any) -> Any:
    """Without the settings that are off or touch only offsets, and without wrappers around nothing."""
    if isinstance(value, list):
        return [_essence(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: inner for key, item in value.items() if (inner := _essence(item)) and key != "trim_offsets"}
    if kept.get("type") == "Sequence":
        steps = next((item for item in kept.values() if isinstance(item, list)), [])
        return steps[0] if len(steps) == 1 else steps
    return kept


def _digest(value: Any) -> str:
    return digest(msgspec.json.encode(value, order="sorted")) if value else "none"


def _canonical(source: str | bytes) -> Json:
    text = source if isinstance(source, str) else source.decode()
    return dict(msgspec.json.decode(Tokenizer.from_str(text).to_str()))


class ModelFiles:
    def __init__(self, folder: Path) -> None:
        try:
            self.definition = _canonical(read_definition(folder))
        except ValueError as error:
            raise LoadError(f"cannot read the tokenizer in {folder}: {error}") from None
        self._config, self._templates = read_config(folder), read_templates(folder)
        self.model: Json = self.definition["model"]

    def bytes_of(self, token: str) -> bytes:
        if self.model.get("byte_level"):
            return token.translate(_BYTES).encode("latin-1", errors="replace")
        return token.replace("▁", " ").removeprefix(self.model.get("continuing_subword_prefix") or "").encode()

    def readable(self, token: str) -> str:
        """Quoted, as text and not in the vocabulary's own alphabet."""
        text = token if token in self.added else self.bytes_of(token).decode(errors="backslashreplace")
        return repr(text).replace("\\\\x", "\\x")

    @cached_property
    def tokens(self) -> dict[str, Any]:
        """The ordinary tokens, each with its score if it has one."""
        vocabulary, scored = dict(self.model["vocab"]), self.model["type"] == "Unigram"
        return {token: value if scored else None for token, value in vocabulary.items() if token not in self.added}

    @cached_property
    def merges(self) -> list[Merge]:
        return list(map(tuple, self.model.get("merges", ())))

    @cached_property
    def added(self) -> dict[str, Json]:
        listed = [*self._config.get("added_tokens_decoder", {}).values(), *self.definition["added_tokens"]]
        flags = ("lstrip", "rstrip", "single_word", "normalized", "special")
        return {token["content"]: {flag: True for flag in flags if token.get(flag)} for token in listed}

    @cached_property
    def summary(self) -> dict[str, str]:
        whole = self.definition
        steps = [whole["post_processor"] or {}, *(whole["post_processor"] or {}).get("processors", ())]
        around = sum(len(piece.get("ids", ())) for step in steps for piece in step.get("single", ()))
        around += 2 * any("cls" in step for step in steps)
        switched_on = [name for name in ("add_bos_token", "add_eos_token") if self._config.get(name)]
        used = [
            token
            for name, token in sorted(self._config.items())
            if name.endswith("_token") and name in str(self._templates)
        ]
        return {
            READER: str(whole["version"]),
            "vocabulary": _digest(self.tokens),
            "merges": _digest(self.merges),
            "added tokens": _digest(self.added),
            "split pattern": _digest(_essence(whole["pre_tokenizer"])),
            "normaliser": _digest(
                [step for key in ("normalizer", "piece_normalizer") if (step := _essence(whole.get(key)))]
            ),
            "model settings": _digest(
                _essence({key: self.model[key] for key in self.model.keys() - {"vocab", "merges"}})
            ),
            SETTINGS[0]: f"at {whole['truncation']['max_length']:,}" if whole["truncation"] else "none",
            SETTINGS[1]: _digest(_essence(whole["padding"])),
            SETTINGS[2]: ", ".join([str(around), *switched_on]),
            TEMPLATE: _digest(self._templates and [self._templates, used]),
        }
