"""Counts that depend on other requests."""

import asyncio
from collections import Counter
from dataclasses import replace

from tokenproof_reference.conversation import Conversation
from tokenproof_reference.images import image_tokens

from ..changes import around, conversations, counting, replies, stateful, together
from ..kit import CT
from .fault import Fault, under


@stateful
def on_repeat(adjust, after=1, **where):
    seen = Counter()

    def count(counted, model):
        seen[key := hash((model.id, repr(counted)))] += 1
        total = model.count(counted)
        return adjust(total) if seen[key] > after else total

    return counting(count, **where)


@stateful
def cached_by(key, kind=object):
    cache = {}
    return counting(lambda counted, model: cache.setdefault(hash(key(counted, model)), model.count(counted)), kind)


@stateful
def images_linger_after_a_refusal():
    left_over = []

    def count(chat, model):
        left_over.extend(map(image_tokens, chat.images))
        total = model.count(replace(chat, images=[])) + sum(left_over)
        left_over.clear()
        return total

    return counting(count, Conversation)


@stateful
def shared_prefix_discounted():
    seen = set()

    def count(chat, model):
        total, first = model.count(chat), repr(chat.messages[0])
        discount = model.count(str(chat.messages[0]["content"])) if (model.id, first) in seen else 0
        seen.add((model.id, first))
        return total - discount

    return counting(count, Conversation)


@stateful
def tools_kept():
    last = []

    def edit(chat):
        chat.tools, last[:] = chat.tools or list(last), chat.tools

    return conversations(edit)


@stateful
def shared_result():
    latest = []

    async def edit(reply):
        latest[:] = [reply.count]
        await asyncio.sleep(0.005)
        reply.count = latest[0]

    return replies(edit, 200)


@stateful
def rough_while_busy(is_busy, pause):
    """`is_busy(lengths)` judges the bodies in flight. `pause(length)` stands for the time that a real model takes."""
    lengths = []

    async def handle(original, call, send):
        lengths.append(call.length)
        try:
            await asyncio.sleep(pause(call.length))
            await original(call, send)
        finally:
            lengths.remove(call.length)

    def count(original, request, model):
        total = original(request, model)
        return total * 3 // 4 if is_busy(list(lengths)) else total

    return together(around("handle", handle), around("counter.count", count))


FAULTS = under(
    "count.repeatable",
    Fault("images-linger-after-a-refusal", images_linger_after_a_refusal()),
    Fault("repeat-gets-cache-discount", on_repeat(lambda total: total // 10)),
    Fault("long-repeat-gets-cache-discount", on_repeat(lambda total: total % 1024, on=CT)),
    Fault("third-repeat-loses-a-token", on_repeat(lambda total: max(total - 1, 0), after=2)),
    Fault("shared-first-message-discounted", shared_prefix_discounted()),
    Fault("cache-key-lacks-model", cached_by(lambda counted, _: repr(counted))),
    Fault("cache-key-lacks-tools", cached_by(lambda c, model: repr((model.id, c.messages, c.images)), Conversation)),
    Fault("cache-key-is-start-of-text", cached_by(lambda text, model: (model.id, text[:256]), str)),
    Fault("tools-leak-into-next-request", tools_kept()),
    Fault("simultaneous-requests-share-a-result", shared_result()),
    Fault("rough-count-under-load", rough_while_busy(lambda lengths: len(lengths) > 3, lambda _: 0.01)),
    Fault(
        "rough-count-beside-a-large-one",
        rough_while_busy(lambda lengths: len(lengths) > 1 and max(lengths) > 1e5, lambda length: 0.2 * (length > 1e5)),
    ),
)
