"""Runs in the environment of transformers and tokenizers 0.x: one JSON job a line in, one JSON answer a line out."""

import json
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path


def count_texts(folder, texts):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return [len(encoding) for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]


def render_chats(folder, chats):
    apply = _loaded(folder).apply_chat_template
    return [
        apply(chat["messages"], chat["tools"] or None, add_generation_prompt=True, tokenize=False, **chat["options"])
        for chat in chats
    ]


def render_with(folder, job):
    """A template's prompt for each chat, or None where it raises."""
    tokenizer, prompts = _loaded(folder), []
    for chat in job["chats"]:
        try:
            settings = {"chat_template": job["template"], "add_generation_prompt": True, "tokenize": False}
            prompts.append(tokenizer.apply_chat_template(chat["messages"], chat.get("tools"), **settings))
        except Exception:
            prompts.append(None)
    return prompts


def encode_texts(folder, texts):
    """The ids of each text, then of a chat that holds the first."""
    tokenizer = _loaded(folder)
    chat = tokenizer.apply_chat_template([{"role": "user", "content": texts[0]}], return_dict=False)
    return [*tokenizer(texts, add_special_tokens=False)["input_ids"], chat]


def trl_templates(*_):
    folder = Path(find_spec("trl").origin).with_name("chat_templates") if find_spec("trl") else None
    return {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.jinja"))} if folder else {}


@cache
def _loaded(folder):
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast.from_pretrained(folder)


JOBS = {job.__name__: job for job in (count_texts, render_chats, render_with, encode_texts, trl_templates)}

for line in sys.stdin:
    job, *arguments = json.loads(line)
    try:
        answer = {"result": JOBS[job](*arguments)}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
