"""The limits on a text and on a body."""

import asyncio
import json
from dataclasses import replace

from tokenproof_reference import ApiError
from tokenproof_reference.conversation import texts_of

from ..changes import around, bodies, conversations, gate, raw, refuse, unchecked_bodies
from ..exchange import Reply
from ..kit import CT, TK
from .fault import Fault, under

TEXT, BODY = 4_000_000, 32 << 20


def text_limit(too_long):
    def resolve(original, request):
        if not isinstance(request.input, str):
            return original(request)
        model_id = original(replace(request, input=""))
        return refuse(413, "text too long") if too_long(request.input) else model_id

    return around("counter.resolve", resolve)


def cut_to_limit(body):
    if body.get("text"):
        body["text"] = body["text"].encode()[:TEXT].decode(errors="ignore")


def limit_on_messages(chat):
    if sum(len(text.encode()) for message in chat.messages for text in texts_of(message)) > TEXT:
        refuse(413, "text too long")


def lower_body_limit(limit, on=None):
    return raw(lambda body: refuse(413, "the body is too large") if len(body) > limit else body, on)


def admits_large(when):
    """Bodies over the limit are counted if `when(call, length)`."""

    def change(server):
        def answer(call, body):
            server.authenticate(call.headers)
            server.check_media_type(call.headers)
            request = server.counter.parse(call.endpoint, body)
            server.counter.catalog.load(server.counter.resolve(request)).result()
            return server.answer(call.endpoint, body)

        async def handle(original, call, send):
            body = await call.read()
            if not (call.endpoint and len(body) > BODY and when(call, len(body))):
                return await original(call, send)
            try:
                reply = Reply(200, await asyncio.to_thread(answer, call, body))
            except ApiError as error:
                reply = Reply.refusing(call, error)
            return await reply.send(send)

        around("handle", handle)(server)

    return change


def text_array(pick):
    return unchecked_bodies(lambda body: isinstance(body["text"], list) and body.update(text=pick(body["text"])), TK)


FAULTS = [
    *under(
        "limits.text",
        Fault("text-limit-one-short", text_limit(lambda text: len(text.encode()) >= TEXT)),
        Fault("text-limit-one-over", text_limit(lambda text: len(text.encode()) > TEXT + 1)),
        Fault("text-limit-is-4-mib", text_limit(lambda text: len(text.encode()) > 4 << 20)),
        Fault("text-limit-in-characters", text_limit(lambda text: len(text) > TEXT)),
        Fault("text-limit-in-utf16-units", text_limit(lambda text: len(text.encode("utf-16-le")) > 2 * TEXT)),
        Fault("text-limit-on-ascii-escapes", text_limit(lambda text: len(json.dumps(text)) - 2 > TEXT)),
        Fault(
            "text-limit-on-json-escapes",
            text_limit(lambda t: len(json.dumps(t, ensure_ascii=False).encode()) - 2 > TEXT),
        ),
        Fault("no-text-limit", text_limit(lambda _: False)),
        Fault("long-text-cut-to-limit", bodies(cut_to_limit, TK)),
        Fault("text-limit-on-messages", conversations(limit_on_messages, on=TK)),
        Fault("text-limit-on-ct", conversations(limit_on_messages, on=CT)),
    ),
    *under(
        "limits.body",
        Fault("framework-body-limit-of-2-mib", lower_body_limit(2 << 20)),
        Fault("body-limit-of-10-mib-on-ct", lower_body_limit(10 << 20, CT)),
        Fault("body-limit-is-32-million", lower_body_limit(32_000_000)),
        Fault("body-limit-one-short", lower_body_limit(BODY - 1)),
        Fault("body-limit-one-over", admits_large(lambda _, length: length == BODY + 1)),
        Fault("no-body-limit-on-ct", admits_large(lambda call, _: call.endpoint == CT)),
        Fault("no-body-limit-on-tk", admits_large(lambda call, _: call.endpoint == TK)),
        Fault("no-body-limit-when-chunked", admits_large(lambda call, _: not call.length)),
        Fault(
            "chunked-body-refused", gate(lambda call: b"transfer-encoding" in call.headers and refuse(411, "no length"))
        ),
    ),
    *under(
        "limits.single",
        Fault("text-array-joined", text_array("".join)),
        Fault("text-array-first-counted", text_array(lambda items: items[0])),
        Fault("text-array-gets-400", text_array(lambda _: refuse(400, "send one text"))),
    ),
]
