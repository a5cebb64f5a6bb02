"""llama-server has a tokenizer and a template engine of its own."""

from random import Random

import httpx

from support.peer_inputs import text
from support.peers import llama_server
from support.real_models import SMOLLM2
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.files import locate
from tokenproof_reference.loading import read_templates


def test_plain_chats_count_the_same():
    random, counter = Random(3), Counter(Catalog({"smol": SMOLLM2}))
    template = read_templates(locate(SMOLLM2))["default"]
    with llama_server("key", "smol", template) as url, httpx.Client(base_url=url, trust_env=False) as client:
        for _ in range(500):
            roles = ["user", "assistant"] * random.randint(0, 2) + ["user"]
            body = {"model": "smol", "messages": [{"role": role, "content": text(random)} for role in roles]}
            if random.random() < 0.5:
                body["system"] = text(random)
            reply = client.post("/v1/messages/count_tokens", json=body, headers={"x-api-key": "key"})
            assert reply.json() == {"input_tokens": counter.count_tokens(body)}, body
