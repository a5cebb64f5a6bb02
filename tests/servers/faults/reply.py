"""The shape of a successful reply."""

from ..changes import replies, reply_body
from ..kit import CT, TK
from .fault import Fault, under


def count_as(convert, on=None):
    return replies(lambda reply: setattr(reply, "count", convert(reply.count)), 200, on)


FAULTS = under(
    "reply.shape",
    Fault("count-is-a-float", count_as(float)),
    Fault("count-is-a-string-on-ct", count_as(str, CT)),
    Fault("count-is-a-list-of-ids", count_as(lambda count: [0] * count, TK)),
    Fault("large-count-is-a-float", count_as(lambda count: float(count) if count > 1000 else count)),
    Fault("zero-count-omitted", reply_body(lambda body: {key: value for key, value in body.items() if value})),
    Fault("model-missing-from-reply", reply_body(lambda body: {"tokens": body["tokens"]}, on=TK)),
    Fault("ct-answers-with-tokens", reply_body(lambda body: {"tokens": body["input_tokens"]}, on=CT)),
    Fault("count-wrapped-in-usage", reply_body(lambda body: {"usage": body}, on=CT)),
    Fault("success-is-201", replies(lambda reply: setattr(reply, "status", 201), 200)),
    Fault("reply-is-text-plain", replies(lambda reply: reply.headers.update({b"content-type": b"text/plain"}), 200)),
)
