"""No tokenizer file is miscounted: the reference against tokenizers 0.x, a different engine."""

import json
from pathlib import Path
from random import Random

import pytest
from tokenizers import Tokenizer

from support.peer_bodies import model_folder
from support.peer_inputs import text
from support.real_models import SMOLLM2, models_folder
from tokenproof_reference import LoadError, parse
from tokenproof_reference.files import locate
from tokenproof_reference.loading import load_model
from tokenproof_reference.patterns import WELL_KNOWN
from tokenproof_reference.registry import DEMOS

HUB = [
    SMOLLM2,
    "openai-community/gpt2",
    "google-t5/t5-small",
    "google-bert/bert-base-uncased",
    "sentence-transformers/all-MiniLM-L6-v2",
    "FacebookAI/xlm-roberta-base",
]
RUNS = [unit * 3000 for unit in ("a", "A", " ", "\n", " \n", "7", "!", "春", "é", "\u0301", "ab", "🙂")]
CL100K, GPT2 = WELL_KNOWN["cl100k"][0], r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


def split(pattern, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def byte_level(regex=False, prefix=False):
    return {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": True, "use_regex": regex}


def edits():
    changes = [("{1,3}", "{1,2}"), ("{1,3}", "+"), (r"\p{N}|", r"\p{N}{2}|"), ("|'ll", ""), ("(?i:", "(?:")]
    changes += [(r"|\s+(?!\S)", ""), ("| ?", "|"), (r"\p{L}+", r"[\p{L}\p{M}]+"), (r"\s*[\r\n]+", r"\s*[\r\n]")]
    for name, patterns in {**WELL_KNOWN, "gpt2": [GPT2]}.items():
        steps = [split(pattern) for pattern in patterns]
        yield name, [*steps, byte_level()]
        for old, new in changes:
            if any(old in pattern for pattern in patterns):
                yield f"{name} {old} to {new}", [*(split(p.replace(old, new)) for p in patterns), byte_level()]
        yield f"{name} after digits", [{"type": "Digits", "individual_digits": True}, *steps, byte_level()]
        yield f"{name} before punctuation", [*steps, {"type": "Punctuation", "behavior": "Isolated"}, byte_level()]
        yield f"{name} around a literal", [steps[0], split("e", kind="String"), *steps[1:], byte_level()]
        yield f"{name} nested", [{"type": "Sequence", "pretokenizers": steps}, byte_level()]
        yield f"{name} and ByteLevel's regex", [*steps, byte_level(regex=True)]
    for behavior in ("Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"):
        for invert in (False, True):
            yield f"cl100k {behavior} {invert=}", [split(CL100K, behavior, invert), byte_level()]
            yield f"digits {behavior} {invert=}", [split(r"\p{N}", behavior, invert), split(CL100K), byte_level()]
    for pattern in (r"^\p{L}|\p{L}$", r"\w+|\d", r"\h+", r"(?:\r?\n)+(?!\r?\n)", r".{1,4}", r"(?i)s|k", r"\b"):
        yield f"dialect {pattern}", [split(pattern), byte_level()]
    for prefix in (False, True):
        yield f"ByteLevel alone {prefix=}", [byte_level(regex=True, prefix=prefix)]
        yield f"ByteLevel unsplit {prefix=}", [byte_level(prefix=prefix)]


def assert_agrees(hf, folder, how_many, long=RUNS, ours=None):
    vocabulary, random = load_model("any", str(ours or folder)).vocabulary, Random(1)
    specials = vocabulary.special_spellings()[:4]
    texts = [text(random, extra=specials) for _ in range(how_many)] + [text(random, 20_000), "", *long]
    expected = hf("count_texts", folder, texts)
    wrong = [(t[:60], count, n) for t, n in zip(texts, expected, strict=True) if (count := vocabulary.count(t)) != n]
    assert not wrong, f"{len(wrong)} differ, such as {sorted(wrong, key=lambda entry: len(entry[0]))[:4]}"


@pytest.mark.parametrize("name", ["deepseek-v4", "glm-5.2", "inkling", "mimo-v2.5", "nemotron-3-ultra"])
def test_real_vocabulary(hf, name):
    assert_agrees(hf, models_folder() / name, 10_000)


@pytest.mark.parametrize("source", [*DEMOS.values(), *HUB], ids=lambda source: Path(source).name)
def test_other_kind_of_tokenizer(hf, source):
    assert_agrees(hf, locate(source), 10_000)


@pytest.fixture(scope="module")
def small_definition():
    """GLM's first merges: quick to load, and with numbers of several digits, so that a wrong split shows."""
    definition = json.loads((models_folder() / "glm-5.2/tokenizer.json").read_bytes())
    model = definition["model"]
    kept = [token for token, rank in model["vocab"].items() if rank < 3000 or token.isdigit()]
    model["vocab"] = vocab = {token: rank for rank, token in enumerate(kept)}
    model["merges"] = [[a, b] for a, b in model["merges"] if a in vocab and b in vocab and a + b in vocab]
    definition["added_tokens"] = [{**definition["added_tokens"][0], "id": len(vocab)}]
    return definition


def write(folder, definition, steps):
    edited = {**definition, "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}
    (folder / "tokenizer.json").write_text(json.dumps(edited))
    return folder


@pytest.mark.parametrize("steps", [pytest.param(steps, id=name) for name, steps in edits()])
def test_edited_split(hf, small_definition, tmp_path, steps):
    assert_agrees(hf, write(tmp_path, small_definition, steps), 500)
    (resaved := tmp_path / "resaved").mkdir()  # in the format of tokenizers 1.x
    Tokenizer.from_file(str(tmp_path / "tokenizer.json")).save(str(resaved / "tokenizer.json"))
    assert_agrees(hf, tmp_path, 500, ours=resaved)


@pytest.mark.parametrize(
    "steps",
    [
        [split(CL100K), byte_level(prefix=True)],
        [byte_level(), split(CL100K)],
        [split("[[:alpha:]]+"), byte_level()],
        [split("(?m).{1,4}"), byte_level()],
        [split("(?i)ss"), byte_level()],
    ],
)
def test_a_split_that_cannot_be_read_rightly_is_refused(small_definition, tmp_path, steps):
    with pytest.raises(LoadError, match=r"cannot load this tokenizer|would misread"):
        load_model("any", str(write(tmp_path, small_definition, steps)))


@pytest.mark.parametrize("name", WELL_KNOWN)
def test_long_runs_on_the_general_regex_engine(hf, small_definition, tmp_path, name):
    steps = [*(split(pattern.replace("| ?", "|[ ]?")) for pattern in WELL_KNOWN[name]), byte_level()]
    runs = [f"{unit * 1_100_000}x 12345 The end." for unit in ("a", " ")]
    runs += [" " * length + end for length in (127, 128, 129, 130, 131, 256, 257, 258) for end in ("", "x", "\n")]
    assert_agrees(hf, write(tmp_path, small_definition, steps), 1, runs)


@pytest.mark.parametrize("flag", ["single_word", "lstrip", "rstrip", "normalized"])
@pytest.mark.parametrize("normalizer", ["NFKC", "Lowercase"])
def test_added_token_with_a_flag(hf, small_definition, tmp_path, flag, normalizer):
    (first,) = small_definition["added_tokens"]
    word = {**first, "id": first["id"] + 1, "content": "Ａｂ", "special": False}
    edited = {"added_tokens": [{**first, flag: True}, {**word, flag: True}], "normalizer": {"type": normalizer}}
    assert_agrees(hf, write(tmp_path, small_definition | edited, [split(CL100K), byte_level()]), 2000)


@pytest.mark.parametrize("scheme", ["always", "first", "never"])
@pytest.mark.parametrize("splits", [True, False])
def test_sentencepiece_spaces(hf, tmp_path, scheme, splits):
    definition = json.loads((locate("google-t5/t5-small") / "tokenizer.json").read_bytes())
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}
    (tmp_path / "tokenizer.json").write_text(json.dumps(definition | {"normalizer": None, "pre_tokenizer": metaspace}))
    assert_agrees(hf, tmp_path, 2000)


@pytest.mark.parametrize(
    "first",
    [split(r"(?:\r?\n)+(?!\r?\n)", "MergedWithNext"), split(r"\s+(?!\s)"), split(r"\s+(?!\S)|\s+")],
    ids=["laguna", "whole run", "spaces first"],
)
def test_a_million_newlines_under_a_look_ahead(hf, small_definition, tmp_path, first):
    runs = [f"so{unit * 1_100_000}on" for unit in ("\n", "\r\n")]
    assert_agrees(hf, write(tmp_path, small_definition, [first, split(CL100K), byte_level()]), 500, runs)


NEW = ["<|a|>", "<|b|>", "<|c|>"]
A, B, C = NEW
STRIPPING = {"content": A, "lstrip": True, "rstrip": True, "normalized": False, "single_word": False}
NO_DECODER = {"added_tokens_decoder": {}}


@pytest.mark.parametrize(
    ("config", "token_map", "added"),
    [
        ({"eos_token": A, "bos_token": B, "image_token": C}, {}, {}),
        ({"eos_token": "the", "pad_token": None, "add_bos_token": True}, {}, {}),
        ({"eos_token": {"__type": "AddedToken", **STRIPPING}}, {}, {}),
        ({"additional_special_tokens": [A, B]}, {}, {}),
        ({"extra_special_tokens": [A, B]}, {}, {}),
        ({"extra_special_tokens": {"image_token": A}, "additional_special_tokens": [B]}, {}, {}),
        ({"extra_special_tokens": {"image": A}}, {}, {}),
        ({"extra_special_tokens": {}, "additional_special_tokens": [B]}, {}, {}),
        ({"extra_special_tokens": [A], "additional_special_tokens": [B]}, {}, {}),
        ({"additional_special_tokens": None}, {"additional_special_tokens": [B]}, {}),
        ({"eos_token": A}, {"eos_token": B}, {}),
        ({"eos_token": A, **NO_DECODER}, {"eos_token": B, "bos_token": C}, {}),
        ({"image_token": A}, {"image_token": B}, {}),
        ({}, {"eos_token": STRIPPING, "additional_special_tokens": [B]}, {}),
        ({"additional_special_tokens": [A]}, {"additional_special_tokens": [B]}, {}),
        ({"extra_special_tokens": [A]}, {"extra_special_tokens": [B]}, {}),
        ({}, {"extra_special_tokens": {"image_token": B}}, {}),
        ({"eos_token": A}, {}, {A: 0, B: 1}),
        (NO_DECODER, {}, {A: 0}),
        ({"added_tokens_decoder": {"2": {**STRIPPING, "content": "<|im_end|>", "special": True}}}, {}, {}),
        ({"eos_token": {"__type": "AddedToken", **STRIPPING, "content": "<|im_end|>"}}, {}, {}),
    ],
)
def test_special_tokens_outside_tokenizer_json(hf, tmp_path, config, token_map, added):
    first_free = Tokenizer.from_file(f"{DEMOS['demo-chatml']}/tokenizer.json").compile().get_vocab_size()
    files = {
        "tokenizer_config.json": config,
        "special_tokens_map.json": token_map,
        "added_tokens.json": {token: first_free + offset for token, offset in added.items()},
        "chat_template.jinja": "{{ bos_token }}|{{ messages[0].content }}|{{ image_token }}|{{ eos_token }}",
    }
    model = load_model("any", model_folder(tmp_path, files))
    texts = [f"bathe  {token}  here{token}" for token in [*NEW, "<|im_end|>"]]
    chat = parse("tokenize", {"model": "any", "messages": [{"role": "user", "content": texts[0]}]}).input
    assert [*map(model.ids, texts), model.ids(chat)] == hf("encode_texts", tmp_path, texts)
