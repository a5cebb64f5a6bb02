"""The real models' files, which are not part of the project: TOKENPROOF_MODELS names their folder."""

import json
import os
from pathlib import Path

import pytest

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
WHOLE = {
    "DeepSeek-V4-Flash-0731-W4A16-AUTOROUND-REAP": "deepseek-v4",
    "DeepSeek-V4-Pro-0813-3BIT-REAP": "deepseek-v4",
    "GLM-5.2-3BIT-REAP": "glm-5.2",
    "Kimi-K3-3BIT-REAP": "kimi-k3",
    "Kimi-K2.6-W4A16-AUTOROUND-REAP": "kimi-k2.6",
    "Nemotron3Ultra-3BIT-REAP": "nemotron-3-ultra",
    "inkling-W4A16-AUTOROUND-REAP": "inkling",
}
TEMPLATE_ONLY = {
    "MiniMax-M3-3BIT-REAP": "minimax-m3",
    "Laguna-S-2.1-W4A16-AUTOROUND-REAP": "laguna-s-2.1",
    "Hy3-W8A16": "hy3",
}
TOKENIZER_ONLY = {"MiMo-V2.5-W8A16": "mimo-v2.5", "MiMo-V2.5-Pro-W8A16": "mimo-v2.5"}


def models_folder():
    if not os.environ.get("TOKENPROOF_MODELS"):
        pytest.skip("TOKENPROOF_MODELS is not set")
    return Path(os.environ["TOKENPROOF_MODELS"])


def twelve_sources(scratch):
    """A folder for each id. Where a model's files are half there, the other half is a stand-in: for tests only."""
    root = models_folder()
    sources = {model: str(root / name) for model, name in WHOLE.items()}
    mimo = (root / "mimo-v2.5/tokenizer.json").read_bytes()
    halves = dict.fromkeys(TOKENIZER_ONLY, (mimo, "nemotron-3-ultra"))
    for place, (model, template) in enumerate(TEMPLATE_ONLY.items(), 1):
        halves[model] = (_shortened(mimo, 8000 * place), template)
    for model, (tokenizer, template) in halves.items():
        folder = Path(scratch) / model
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tokenizer.json").write_bytes(tokenizer)
        (folder / "chat_template.jinja").write_bytes((root / template / "chat_template.jinja").read_bytes())
        sources[model] = str(folder)
    return sources


def _shortened(tokenizer, cut):
    """Without its last tokens. Models of different makers must not count alike, nor like a known tokenizer."""
    definition = json.loads(tokenizer)
    model, added = definition["model"], definition["added_tokens"]
    kept = min(token["id"] for token in added) - cut
    vocab = {token: number for token, number in model["vocab"].items() if number < kept}
    model["merges"] = [pair for pair in model["merges"] if {*pair, "".join(pair)} <= vocab.keys()]
    for token in added:
        token["id"] -= cut
        vocab[token["content"]] = token["id"]
    model["vocab"] = vocab
    return json.dumps(definition).encode()
