"""Recognises tokenizer files that cannot be read here, to say what to give instead."""

from pathlib import Path

_FROM_ORIGIN = "give the folder or the hub repo (owner/name) of the model that it was made from"
_WITH_JSON = "give a folder or a hub repo (owner/name) with the model's tokenizer.json"
_CONVERT = f"{_WITH_JSON}. transformers writes one: AutoTokenizer.from_pretrained(FOLDER).save_pretrained(NEW_FOLDER)"


def explain_file(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(b"GGUF"):
        return _gguf(path)
    if _is_sentencepiece(head):
        return _sentencepiece(path)
    if b'"config"' in head and (b'"default_vocab_size"' in head or b'"token_bytes"' in head):
        return _tekken(path)
    if head.startswith(b"IQ== 0") and path.name != "tiktoken.model":  # Llama 3 calls this tokenizer.model
        return f"{path} holds tiktoken ranks, which lack the split pattern and the special tokens: {_WITH_JSON}"
    if head.startswith(b"version https://git-lfs"):
        return f"{path} is a Git LFS pointer, not the file itself: run `git lfs pull`"
    return explain_name(path)


def explain_name(path: Path) -> str | None:
    name = path.name.lower()
    if name.endswith(".gguf"):
        return _gguf(path)
    if name.startswith("tekken") and name.endswith(".json"):
        return _tekken(path)
    if name in ("vocab.json", "merges.txt", "vocab.txt"):
        return f"{path} is part of a tokenizer in transformers' older format, which is not supported: {_CONVERT}"
    if name.endswith(".spm") or name.startswith(("tokenizer.model", "spiece.model", "sentencepiece")):
        return _sentencepiece(path)
    return None


def explain_folder(folder: Path) -> str | None:
    explanations = (explain_file(path) for path in sorted(folder.iterdir()) if path.is_file())
    return next(filter(None, explanations), None)


def _is_sentencepiece(head: bytes) -> bool:
    """A protocol buffer that opens with a piece: its length, then its text's length, its text and its score."""
    return len(head) > 4 and head[0] == head[2] == 0x0A and head[4 + head[3] :].startswith(b"\x15")


def _gguf(path: Path) -> str:
    return f"{path} is a GGUF file, which is not supported: {_FROM_ORIGIN}, which has a tokenizer.json"


def _sentencepiece(path: Path) -> str:
    return f"{path} is a SentencePiece model, which is not supported: {_CONVERT}"


def _tekken(path: Path) -> str:
    return f"{path} is a Tekken file (Mistral's own format), which is not supported: {_CONVERT}"
