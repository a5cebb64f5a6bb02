"""Runs in the environment of transformers and tokenizers 0.x: one JSON job a line in, one JSON answer a line out."""

import json
import sys


def count_texts(folder, texts):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return [len(encoding) for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]


def render_chats(folder, chats):
    from transformers import PreTrainedTokenizerFast

    apply = PreTrainedTokenizerFast.from_pretrained(folder).apply_chat_template
    return [
        apply(chat["messages"], chat["tools"] or None, add_generation_prompt=True, tokenize=False, **chat["options"])
        for chat in chats
    ]


for line in sys.stdin:
    job, *arguments = json.loads(line)
    try:
        answer = {"result": {"count_texts": count_texts, "render_chats": render_chats}[job](*arguments)}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
