"""Counts against the usage of real requests, and what counting costs."""

from ..account import CHAT, MESSAGES, RESPONSES
from ..changes import around, replies
from ..kit import CT, TK
from ..limiters import fixed_window, limited, sliding_window, token_bucket
from .fault import Fault, under


def billed(path, rewrite):
    """Generation on a path counts `rewrite(request)`."""
    return around("account.input_tokens", lambda count, at, body: count(at, rewrite(body) if at == path else body))


def reported(path, field, value):
    def usage(original, at, tokens, cached):
        return original(at, tokens, cached) | ({field: value(tokens, cached)} if at == path else {})

    return around("account.usage", usage)


def with_hidden_prompt(request):
    return {**request, "messages": [{"role": "system", "content": "Be safe."}, *request["messages"]]}


def charged(price, on=None):
    def change(server):
        def edit(reply):
            server.account.balance -= price(reply.count)

        replies(edit, 200, on)(server)

    return change


def logged(on=None):
    return lambda server: replies(lambda _: server.account.log.append({"path": "count", "tokens": 0}), 200, on)(server)


FAULTS = [
    *under(
        "usage.chat",
        Fault("chat-bills-a-hidden-prompt", billed(CHAT, with_hidden_prompt)),
        Fault("chat-usage-lacks-tools", billed(CHAT, lambda request: {**request, "tools": None})),
        Fault("chat-usage-one-higher", reported(CHAT, "prompt_tokens", lambda tokens, _: tokens + 1)),
        Fault("chat-usage-net-of-cache", reported(CHAT, "prompt_tokens", lambda tokens, cached: tokens - cached)),
        needs={"paid"},
    ),
    *under(
        "usage.responses",
        Fault("responses-usage-includes-output", reported(RESPONSES, "input_tokens", lambda tokens, _: tokens + 1)),
        Fault("responses-usage-lacks-tools", billed(RESPONSES, lambda request: {**request, "tools": None})),
        Fault("responses-usage-net-of-cache", reported(RESPONSES, "input_tokens", lambda all_, cached: all_ - cached)),
        needs={"paid"},
    ),
    *under(
        "usage.messages",
        Fault("cached-tokens-reported-twice", reported(MESSAGES, "input_tokens", lambda tokens, _: tokens)),
        Fault("cached-tokens-not-reported", reported(MESSAGES, "cache_read_input_tokens", lambda *_: 0)),
        Fault("messages-usage-lacks-system", billed(MESSAGES, lambda request: {**request, "system": None})),
        Fault("messages-bills-a-hidden-prompt", billed(MESSAGES, with_hidden_prompt)),
        needs={"paid"},
    ),
    *under(
        "free.no-charge",
        Fault("count-charged-as-input", charged(lambda tokens: tokens)),
        Fault("flat-fee-on-ct", charged(lambda _: 1, CT)),
        Fault("count-logged", logged()),
        Fault("count-logged-on-tk", logged(TK)),
        needs={"balance"},
    ),
    *under(
        "free.no-rate-limit",
        Fault("limited-by-fixed-window", limited(fixed_window, 120)),
        Fault("limited-by-sliding-window", limited(sliding_window, 120)),
        Fault("limited-by-token-bucket", limited(token_bucket, 120, 120)),
        Fault("limited-on-ct", limited(sliding_window, 120, on=CT)),
        Fault("limited-on-tk", limited(fixed_window, 120, on=TK)),
        needs={"minute"},
    ),
]
