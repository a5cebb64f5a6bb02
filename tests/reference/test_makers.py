"""The models without a chat template, against their makers' own encoders."""

import base64
import json
from random import Random

import pytest
import tiktoken

from support.peer_bodies import USER, call, chat, result
from support.peer_inputs import as_chat, as_messages, conversation, text
from support.real_models import models_folder

DEEPSEEK, KIMI_K3 = "DeepSeek-V4-Flash-0731-W4A16-AUTOROUND-REAP", "Kimi-K3-3BIT-REAP"


def test_deepseek_counts_as_its_package_encodes(twelve):
    recipe = pytest.importorskip("deepseek_recipe")
    tokenizer = recipe.Tokenizer.from_file(str(models_folder() / "deepseek-v4/tokenizer.json"))
    encoding, random = recipe.DeepseekV4Encoding().with_tokenizer(tokenizer), Random(4)
    markers = ["<think>", "</think>", "<｜User｜>", "｜DSML｜", "<｜end▁of▁sentence｜>", "<|EOT|>", "<｜fim▁hole｜>"]
    for _ in range(300):
        generated = conversation(random, random.randint(1, 4), extra=markers)
        body = as_chat(generated)
        request = recipe.ChatCompletionRequest({**body, "model": "DeepSeek-V4-Pro", "reasoning_effort": "low"})
        expected = len(encoding.encode(request.convert(recipe.ConversionOptions()).conversation))
        assert twelve.tokenize({**body, "model": DEEPSEEK}) == expected, body
        assert twelve.count_tokens({**as_messages(generated), "model": DEEPSEEK}) == expected, body
        sample = text(random, extra=markers)
        assert twelve.tokenize({"model": DEEPSEEK, "text": sample}) == len(tokenizer.encode(sample)), sample


@pytest.fixture(scope="module")
def kimi():
    folder = models_folder() / "kimi-k3"
    lines = (line.split() for line in (folder / "tiktoken.model").read_text().splitlines())
    named = json.loads((folder / "tokenizer_config.json").read_bytes())["added_tokens_decoder"]
    return tiktoken.Encoding(
        "kimi",
        pat_str=(models_folder() / "kimi-k2.6/pattern.txt").read_text().strip(),
        mergeable_ranks={base64.b64decode(token): int(rank) for token, rank in lines},
        special_tokens={token["content"]: int(rank) for rank, token in named.items()},
    )


def moonshot_pieces(whole):
    """A new piece starts every 400,000 characters, and after 25,000 that are all spaces or all not."""
    start = run = 0
    for at, character in enumerate(whole):
        run = run + 1 if at and character.isspace() == whole[at - 1].isspace() else 1
        if at % 400_000 == 0 or run > 25_000:
            yield whole[start:at]
            start, run = at, 1
    yield whole[start:]


def test_kimi_texts_count_as_on_tiktoken_with_moonshots_cuts(twelve, kimi):
    random = Random(5)
    texts = [text(random, extra=["<|open|>", "[EOS]"]) for _ in range(5000)]
    texts += [f"so {unit * length} on" for unit in ("a", " ", "7", "春") for length in (24_999, 25_001, 50_003)]
    texts += ["abc" * 9000 + "\x1c " * 13_000, "elephant " * 45_000, "so " * 130_000 + "a" * 40_001]
    for sample in texts:
        expected = sum(len(kimi.encode(piece, allowed_special="all")) for piece in moonshot_pieces(sample))
        assert twelve.tokenize({"model": KIMI_K3, "text": sample}) == expected, sample[:80]


def test_kimi_k3_is_encoded_segment_by_segment(twelve, kimi):
    random, model = Random(6), twelve.catalog.load(KIMI_K3).result()
    bodies = [as_chat(conversation(random, extra=["<|open|>", "<|sep|>"])) for _ in range(100)]
    for body in [*bodies, chat(USER, call('{".dot": 1}'), result())]:
        body["model"] = KIMI_K3
        prompt = model.prompt(twelve.parse("tokenize", body).input)
        tokens = [kimi.encode_ordinary(s) if plain else [kimi.encode_single_token(s)] for s, plain in prompt]
        assert twelve.tokenize(body) == sum(map(len, tokens)), body
