"""Runs in an environment of Anthropic's SDK: counts the body on standard input, and prints what came of it."""

import json
import sys

import anthropic

url, key = sys.argv[1:]
body = json.load(sys.stdin)
client = anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)


def refusal(client, body):
    try:
        client.messages.count_tokens(**body)
    except anthropic.APIStatusError as error:
        return type(error).__name__


outcome = {
    "plain": client.messages.count_tokens(**body).input_tokens,
    "beta": client.beta.messages.count_tokens(**body, betas=["token-counting-2024-11-01"]).input_tokens,
    "wrong key": refusal(anthropic.Anthropic(base_url=url, api_key="wrong", max_retries=0), body),
    "unknown model": refusal(client, {**body, "model": "unknown"}),
}
print(json.dumps(outcome))
