"""Model folders, as the hub and people's editors write them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.peer_bodies import USER, chat, model_folder, prompt_of, tool
from tokenproof_reference import ApiError, Catalog, Counter, LoadError, vocabulary
from tokenproof_reference.loading import load_model
from tokenproof_reference.registry import DEMOS

JINJA, CONFIG = "chat_template.jinja", "tokenizer_config.json"
NAMED = [{"name": "tool_use", "template": "tools"}, {"name": "default", "template": "plain"}]


def counter_on(folder, files=(), name="demo-chatml"):
    return Counter(Catalog({name: model_folder(folder, files)}))


@pytest.mark.parametrize(
    ("files", "with_tools"),
    [
        ({JINJA: "plain"}, "plain"),
        ({CONFIG: {"chat_template": "plain"}}, "plain"),
        ({"chat_template.json": {"chat_template": "plain"}}, "plain"),
        ({JINJA: "plain", CONFIG: {"chat_template": "older"}}, "plain"),
        ({CONFIG: {"chat_template": NAMED}}, "tools"),
        ({JINJA: "plain", "additional_chat_templates/tool_use.jinja": "tools"}, "tools"),
    ],
)
def test_each_place_of_a_template(tmp_path, files, with_tools):
    counter = counter_on(tmp_path, files)
    assert prompt_of(counter, chat(USER)) == "plain"
    assert prompt_of(counter, chat(USER, tools=[tool()])) == with_tools


def test_a_template_wins_over_the_built_in_layout(tmp_path):
    counter = counter_on(tmp_path, {JINJA: "plain"}, "kimi-k3-3bit-reap")
    assert prompt_of(counter, chat(USER, model="Kimi-K3-3BIT-REAP")) == "plain"


def test_special_tokens_reach_the_template(tmp_path):
    files = {JINJA: "{{ bos_token }}{{ eos_token }}", CONFIG: {"bos_token": {"content": "<b>"}, "add_bos_token": True}}
    files["special_tokens_map.json"] = {"eos_token": "<e>"}
    assert prompt_of(counter_on(tmp_path, files), chat(USER)) == "<b><e>"


def test_added_tokens_that_only_the_config_names(tmp_path):
    counter = counter_on(tmp_path, {CONFIG: {"added_tokens_decoder": {"90000": {"content": "<|late|>"}}}})
    assert counter.tokenize({"model": "demo-chatml", "text": "<|late|>"}) == 1


def test_without_a_template_only_text_counts(tmp_path):
    counter = counter_on(tmp_path)
    assert counter.tokenize({"model": "demo-chatml", "text": "a"}) == 1
    with pytest.raises(LoadError, match="no chat template"):
        counter.tokenize(chat(USER))


def test_byte_order_marks_and_crlf_change_nothing(demo, tmp_path):
    def as_on_windows(path):
        text = path.read_text("utf-8")
        text = json.dumps(json.loads(text), indent=1) if path.suffix == ".json" else text
        return "\ufeff" + text.replace("\n", "\r\n")

    counter = counter_on(tmp_path, {path.name: as_on_windows(path) for path in Path(DEMOS["demo-chatml"]).iterdir()})
    assert prompt_of(counter, chat(USER)) == prompt_of(demo, chat(USER))
    assert counter.tokenize(chat(USER)) == demo.tokenize(chat(USER))


def test_stored_truncation_and_padding_are_off(tmp_path):
    definition = json.loads(Path(DEMOS["demo-chatml"], "tokenizer.json").read_bytes())
    definition["truncation"] = {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 0}
    definition["padding"] = {"strategy": {"Fixed": 8}, "direction": "Right", "pad_id": 0, "pad_type_id": 0}
    definition["padding"]["pad_token"] = "<|im_end|>"
    counter = counter_on(tmp_path, {"tokenizer.json": definition})
    assert [counter.tokenize({"model": "demo-chatml", "text": "<|im_end|>" * n}) for n in (0, 1, 99)] == [0, 1, 99]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", b"", "holds no tokenizer.json"),
        ("tokenizer.json", b"version https://", "malformed"),
        (CONFIG, b"{,}", "tokenizer_config.json is not a JSON object"),
        (CONFIG, json.dumps({"chat_template": NAMED[:1]}).encode(), "named default"),
        (JINJA, "plain".encode("utf-16"), "chat_template.jinja is not UTF-8"),
        (JINJA, b"{% if %}", "TemplateSyntaxError"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, name, content, cause):
    folder = model_folder(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LoadError, match=f"cannot load mine.*{cause}"):
        load_model("mine", folder)


@pytest.mark.parametrize(
    "template",
    [
        "{{ messages.append(1) }}",
        "{{ messages[0].pop('role') }}",
        "{{ messages[0].__class__.__name__ }}",
        "{{ namespace().__class__.__name__ }}",
        "{{ '{0.__class__.__name__}'.format(1) }}",
        "{{ range(10 ** 9) | length }}",
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
    ],
)
def test_a_template_stays_in_its_sandbox(tmp_path, template):
    with pytest.raises(ApiError, match="template refuses"):
        counter_on(tmp_path, {JINJA: template}).tokenize(chat(USER))


def test_a_slow_text_leaves_a_fresh_tokenizer_that_counts_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_LONG_SECONDS", -1)
    words = load_model("mine", model_folder(tmp_path)).vocabulary
    used = words.tokenizer
    assert [words.count("<|im_end|>" * 110_000) for _ in range(2)] == [110_000] * 2
    assert words.tokenizer is not used


def test_nothing_unused_is_imported():
    script = "import sys, tokenproof_reference as r; r.Counter().tokenize({'model': 'demo-chatml', 'text': 'a'})"
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], text=True).split()
    assert not {"uvicorn", "asyncio", "huggingface_hub", "deepseek_recipe", "imagesize", "tokenproof"} & set(loaded)


SENTENCEPIECE = b"\n\x0e\n\x05<unk>\x15\x00\x00\x00\x00\x18\x02\n\x0c\n\x03\xe2\x96\xff"
TEKKEN = json.dumps({"config": {"pattern": ".", "default_vocab_size": 131072}, "vocab": []}).encode()


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("Model-Q4.GGUF", b"GGUF\x03\0\0\0\xff", "a GGUF file"),
        ("sha256-1a2b", b"GGUF\x03\0\0\0\xff", "a GGUF file"),
        ("tokenizer.model", SENTENCEPIECE, "a SentencePiece model"),
        ("tokenizer.json", SENTENCEPIECE, "a SentencePiece model"),
        ("tekken.json", TEKKEN, "a Tekken file"),
        ("tokenizer.json", TEKKEN, "a Tekken file"),
        ("tokenizer.model", b"IQ== 0\nIg== 1\n", "tiktoken ranks"),
        ("vocab.txt", b"[PAD]\n", "older format"),
    ],
)
def test_another_format_is_named_with_what_to_give_instead(tmp_path, name, content, what):
    (tmp_path / name).write_bytes(content)
    for source in tmp_path, tmp_path / name:
        with pytest.raises(LoadError, match=rf"{what}.* give .*tokenizer\.json"):
            load_model("mine", str(source))


def test_without_deepseek_recipe_only_that_layout_is_missing(tmp_path):
    script = (
        "import sys; sys.modules['deepseek_recipe'] = None; from tokenproof_reference import *;"
        "counter = Counter(Catalog({sys.argv[1]: sys.argv[2]})); body = {'model': sys.argv[1], 'text': 'a'};"
        "print(counter.tokenize(body)); counter.tokenize(body | {'text': None, 'messages': [%r]})"
    )
    words = [sys.executable, "-c", script % USER, "DeepSeek-V4-Pro-0813-3BIT-REAP", model_folder(tmp_path)]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.stdout == "1\n"
    assert "LoadError: only `text` can be counted" in done.stderr
    assert "needs the package deepseek-recipe" in done.stderr
