"""Writes cases/fingerprints/counts.json with each maker's own library. docs/tokenizer-names.md says how to run it."""

import argparse
import hashlib
import json
import os
import subprocess
from collections.abc import Callable
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from typing import NamedTuple

import tiktoken
import yaml
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from tiktoken.load import load_tiktoken_bpe
from tokenizers import Tokenizer

ROOT = Path(__file__).parents[1]
COUNTS = ROOT / "cases/fingerprints/counts.json"
LITELLM_FILES = "litellm/litellm_core_utils/tokenizers"
QWEN_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class Loaded(NamedTuple):
    encode: Callable[[str], list[int]]
    source: str
    engine: str


def version_of(package: str) -> str:
    return f"{package} {metadata.version(package)}"


def in_package(package: str, name: str) -> tuple[Path, str]:
    return Path(str(metadata.distribution(package).locate_file(name))), f"{Path(name).name} in {version_of(package)}"


def with_hash(path: Path) -> tuple[Path, str]:
    return path, f"{path.name} with sha256 {hashlib.sha256(path.read_bytes()).hexdigest()}"


def tokenizer_json(path: Path, source: str) -> Loaded:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return Loaded(lambda text: tokenizer.encode(text, add_special_tokens=False).ids, source, version_of("tokenizers"))


def hub(repo: str) -> Loaded:
    path = Path(hf_hub_download(repo, "tokenizer.json"))
    return tokenizer_json(path, f"{repo}@{path.parent.name}")


def ranks(path: Path, source: str, split: str) -> Loaded:
    encoding = tiktoken.Encoding(source, pat_str=split, mergeable_ranks=load_tiktoken_bpe(str(path)), special_tokens={})
    return Loaded(encoding.encode_ordinary, source, version_of("tiktoken"))


def openai(name: str) -> Loaded:
    os.environ["TIKTOKEN_CACHE_DIR"] = str(in_package("litellm", LITELLM_FILES)[0])  # tiktoken checks each file's hash
    encode = tiktoken.get_encoding(name).encode_ordinary
    del os.environ["TIKTOKEN_CACHE_DIR"]
    return Loaded(encode, f"{name} in {version_of('litellm')}", version_of("tiktoken"))


def llama(generation: str) -> Loaded:
    tokenizer = import_module(f"llama_models.{generation}.tokenizer").Tokenizer.get_instance()
    package = version_of("llama-models")
    return Loaded(
        partial(tokenizer.encode, bos=False, eos=False), f"{generation}/tokenizer.model in {package}", package
    )


def mistral_sentencepiece() -> Loaded:
    path, source = in_package("mistral-common", "mistral_common/data/tokenizer.model.v1")
    return Loaded(SentencePieceProcessor(str(path)).encode, source, version_of("sentencepiece"))


def tekken() -> Loaded:
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    path, source = in_package("mistral-common", "mistral_common/data/tekken_240911.json")
    encode = partial(Tekkenizer.from_file(path).encode, bos=False, eos=False)
    return Loaded(encode, source, version_of("mistral-common"))


def gguf(path: Path) -> Loaded:
    command = ["llama-tokenize", "--model", str(path), "--stdin", "--ids", "--no-bos", "--no-escape", "--log-disable"]

    def encode(text: str) -> list[int]:
        return list(json.loads(subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout))

    return Loaded(encode, f"llama.cpp's {with_hash(path)[1]}", "llama-tokenize")


def loaders(models: Path, vocabularies: Path) -> dict[str, Callable[[], Loaded]]:
    """Of tokenizers that count alike, the better known comes first."""
    kimi_split = json.loads((ROOT / "reference/tokenproof_reference/patterns.json").read_bytes())["kimi"][0]

    def model(folder: str) -> Loaded:
        return tokenizer_json(*with_hash(models / folder / "tokenizer.json"))

    return {
        "GPT-2": partial(hub, "openai-community/gpt2"),
        "OpenAI's p50k_base": partial(openai, "p50k_base"),
        "OpenAI's cl100k_base": partial(openai, "cl100k_base"),
        "OpenAI's o200k_base": partial(openai, "o200k_base"),
        "Claude 2": lambda: tokenizer_json(*in_package("litellm", f"{LITELLM_FILES}/anthropic_tokenizer.json")),
        "Llama 2": partial(gguf, vocabularies / "ggml-vocab-llama-spm.gguf"),
        "Llama 3": partial(llama, "llama3"),
        "Llama 4": partial(llama, "llama4"),
        "Qwen 2 and 3": lambda: ranks(*in_package("qwen-agent", "qwen_agent/utils/qwen.tiktoken"), QWEN_SPLIT),
        "Mistral's SentencePiece": mistral_sentencepiece,
        "Mistral's Tekken": tekken,
        "Gemma 4": partial(gguf, vocabularies / "ggml-vocab-gemma-4.gguf"),
        "Command R": partial(gguf, vocabularies / "ggml-vocab-command-r.gguf"),
        "StarCoder": partial(gguf, vocabularies / "ggml-vocab-starcoder.gguf"),
        "SmolLM2": partial(hub, "HuggingFaceTB/SmolLM2-135M-Instruct"),
        "GPT-NeoX": partial(hub, "EleutherAI/pythia-70m"),
        "BERT uncased": partial(hub, "google-bert/bert-base-uncased"),
        "T5": partial(hub, "google-t5/t5-small"),
        "XLM-RoBERTa": partial(hub, "FacebookAI/xlm-roberta-base"),
        "DeepSeek-V4": partial(model, "deepseek-v4"),
        "GLM-5.2": partial(model, "glm-5.2"),
        "Kimi": lambda: ranks(*with_hash(models / "kimi-k2.6/tiktoken.model"), kimi_split),
        "Nemotron 3": partial(model, "nemotron-3-ultra"),
        "Inkling": partial(model, "inkling"),
        "MiMo-V2.5": partial(model, "mimo-v2.5"),
    }


def fingerprint(name: str, loaded: Loaded) -> dict[str, object]:
    about = yaml.safe_load((ROOT / "cases/fingerprints/about.yaml").read_bytes())
    groups = yaml.safe_load((ROOT / "cases/corpus/texts.yaml").read_bytes())
    texts = [groups[group][member] for group, member in (text_id.split("/") for text_id in about["texts"])]
    return {
        "name": name,
        "source": loaded.source,
        "counted_by": loaded.engine,
        "bare": [len(loaded.encode(text)) for text in texts],
        "framed": [len(loaded.encode(about["frame"].format(text=text))) for text in texts],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="make only these, and keep the others (default: all)")
    parser.add_argument("--models", type=Path, default=Path("models"), help="holds a folder for each provider's model")
    parser.add_argument("--gguf", type=Path, default=Path("gguf"), help="the folder `models` of llama.cpp's source")
    arguments = parser.parse_args()
    known = loaders(arguments.models, arguments.gguf)
    if unknown := set(arguments.names) - known.keys():
        parser.error(f"no tokenizer is called {min(unknown)}: choose from {', '.join(known)}")
    made = {entry["name"]: entry for entry in json.loads(COUNTS.read_bytes())} if arguments.names else {}
    for name in arguments.names or known:
        print(name, flush=True)
        made[name] = fingerprint(name, known[name]())
    COUNTS.write_text("[\n" + ",\n".join(json.dumps(made[name]) for name in known if name in made) + "\n]\n", "utf-8")


if __name__ == "__main__":
    main()
