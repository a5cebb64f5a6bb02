"""Runs in the environment of transformers: a line of bodies in, a line with the seconds and the counts out."""

import json
import sys
import time

from transformers import PreTrainedTokenizerFast

# AutoTokenizer would replace the pre-tokenizer of SmolLM2's tokenizer.json, and count otherwise.
apply = PreTrainedTokenizerFast.from_pretrained(sys.argv[1]).apply_chat_template
for line in sys.stdin:
    bodies = json.loads(line)
    # Templates take arguments decoded. That is not charged to transformers.
    for call in (call for body in bodies for message in body["messages"] for call in message.get("tool_calls", ())):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    start = time.perf_counter()
    counts = [
        len(apply(body["messages"], body.get("tools"), add_generation_prompt=True, return_dict=False))
        for body in bodies
    ]
    print(json.dumps([time.perf_counter() - start, counts]), flush=True)
