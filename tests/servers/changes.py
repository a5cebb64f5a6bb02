"""Ways to alter one stage of a Server from outside. Each function here returns a change: a function of a Server.

`on` confines a change to one endpoint, and `model` to one model. An `edit` alters its argument in place.
"""

import inspect
import json
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce, wraps
from pathlib import Path

from tokenproof_reference import ApiError
from tokenproof_reference.conversation import Conversation, Segment
from tokenproof_reference.layouts.template import ChatTemplate
from tokenproof_reference.loading import read_config, read_definition
from tokenproof_reference.vocabulary import Vocabulary, compile_tokenizer
from tokenproof_reference.wire.body import decode

from .exchange import Reply


def around(stage, wrapper):
    """Call `wrapper(original, *arguments)` in place of a stage, such as "counter.parse"."""

    def change(server):
        *path, name = stage.split(".")
        owner = reduce(getattr, path, server)
        setattr(owner, name, partial(wrapper, getattr(owner, name)))

    return change


def together(*changes):
    return lambda server: [change(server) for change in changes]


def stateful(make):
    """Put off making a change until there is a server, so that no two servers share what it remembers."""
    return wraps(make)(lambda *arguments, **options: lambda server: make(*arguments, **options)(server))


def refuse(status, message):
    raise ApiError(status, message)


# HTTP


def gate(check, on=None):
    """`check(call)` may edit a call before the reference sees it, or raise ApiError."""

    async def handle(original, call, send):
        try:
            if on in (None, call.endpoint):
                check(call)
        except ApiError as error:
            await call.read()
            await Reply.refusing(call, error).send(send)
        else:
            await original(call, send)

    return around("handle", handle)


def replies(edit, status=None, on=None):
    """`edit(reply)`, which may be async, sees the replies of the counting endpoints."""

    async def handle(original, call, send):
        held = []

        async def intercept(message):
            if message["type"] == "http.response.start" and status in (None, message["status"]):
                held.append(message)
            elif held:
                start = held.pop()
                headers = {name: value for name, value in start["headers"] if name != b"content-length"}
                reply = Reply(start["status"], json.loads(message["body"]), headers)
                if inspect.isawaitable(pending := edit(reply)):
                    await pending
                await reply.send(send, message.get("more_body", False))
            else:
                await send(message)

        await original(call, intercept if call.endpoint and on in (None, call.endpoint) else send)

    return around("handle", handle)


def reply_body(rewrite, status=200, on=None):
    return replies(lambda reply: setattr(reply, "body", rewrite(reply.body)), status, on)


def listing(rewrite):
    """`rewrite(entries)` gives the entries of /v1/models."""
    return around("model_list", lambda original: {"object": "list", "data": rewrite(original()["data"])})


# The body


def raw(rewrite, on=None):
    """`rewrite(bytes)` gives the body to parse."""
    return around("counter.parse", lambda parse, at, body: parse(at, rewrite(body) if on in (None, at) else body))


def bodies(edit, on=None):
    """`edit(body)` sees the decoded bodies that the reference can parse."""

    def parse(original, endpoint, body):
        if on in (None, endpoint):
            body = decode(body) if isinstance(body, bytes) else body
            original(endpoint, body)
            edit(body)
        return original(endpoint, body)

    return around("counter.parse", parse)


def unchecked_bodies(edit, on=None):
    """`edit(body)` sees any JSON. What it trips over is left for the reference to refuse."""

    def parse(original, endpoint, body):
        if on in (None, endpoint):
            body = decode(body) if isinstance(body, bytes) else body
            with suppress(AttributeError, LookupError, TypeError):
                edit(body)
        return original(endpoint, body)

    return around("counter.parse", parse)


def rejects(when, on=None, status=422, message="Failed to deserialize the JSON body into the target type: not allowed"):
    return bodies(lambda body: when(body) and refuse(status, message), on)


def holders(body):
    """Every message of a body, and every tool result inside one: all that has a `content`."""
    for message in body.get("messages") or ():
        yield message
        if isinstance(message.get("content"), list):
            yield from (block for block in message["content"] if block["type"] == "tool_result")


def blocks(body, kind=None):
    lists = [holder["content"] for holder in holders(body) if isinstance(holder.get("content"), list)]
    return [block for content in lists for block in content if kind in (None, block["type"])]


def each_block(kind, edit, on=None):
    return bodies(lambda body: [edit(block) for block in blocks(body, kind)], on)


# The count


def counting(count, kind=object, on=None, model=None):
    """`count(input, model)` replaces the count of a `kind` of input: str or Conversation."""

    def stage(original, request, loaded):
        if isinstance(request.input, kind) and on in (None, request.endpoint) and model in (None, loaded.id):
            return count(request.input, loaded)
        return original(request, loaded)

    return around("counter.count", stage)


def totals(adjust, kind=object, **where):
    return counting(lambda counted, model: adjust(model.count(counted)), kind, **where)


def texts(rewrite, **where):
    return counting(lambda text, model: model.count(rewrite(text)), str, **where)


def conversations(edit, on=None, model=None):
    """Unlike `counting`, it keeps the changes made before it."""

    def stage(original, request, loaded):
        if isinstance(request.input, Conversation) and on in (None, request.endpoint) and model in (None, loaded.id):
            edit(request.input)
        return original(request, loaded)

    return around("counter.count", stage)


def messages(rewrite, **where):
    """`rewrite(messages)` gives the messages for the template."""
    return conversations(lambda chat: setattr(chat, "messages", rewrite(chat.messages)), **where)


def each_message(edit, **where):
    return conversations(lambda chat: [edit(message) for message in chat.messages], **where)


def each_call(edit, **where):
    return each_message(lambda message: [edit(call["function"]) for call in message.get("tool_calls", ())], **where)


def each_tool(edit, **where):
    return conversations(lambda chat: [edit(tool["function"]) for tool in chat.tools], **where)


def parts(join, **where):
    """`join(parts)` gives the content of a message that has several text parts."""
    return each_message(lambda m: isinstance(m["content"], list) and m.update(content=join(m["content"])), **where)


# The model


def models(rebuild, model=None):
    """`rebuild(loaded, folder)` gives the Model to serve."""

    def change(server):
        def build(original, model_id):
            loaded = original(model_id)
            folder = Path(server.counter.catalog.sources[model_id])
            return rebuild(loaded, folder) if model in (None, model_id) else loaded

        around("counter.catalog.build", build)(server)

    return change


def options(**values):
    return models(lambda loaded, _: replace(loaded, options=values))


def prompts(rewrite, model=None):
    """`rewrite(prompt, config)` gives the prompt, as one string. The config is tokenizer_config.json."""

    def rebuild(loaded, folder):
        config = read_config(folder)

        def layout(conversation, options):
            return [Segment(rewrite("".join(text for text, _ in loaded.layout(conversation, options)), config))]

        return replace(loaded, layout=layout)

    return models(rebuild, model)


def templates(rewrite, model=None):
    def rebuild(loaded, folder):
        return replace(loaded, layout=ChatTemplate(rewrite(loaded.layout.source), read_config(folder)))

    return models(rebuild, model)


def tokenizers(edit, model=None):
    """`edit(definition)` sees tokenizer.json."""

    def rebuild(loaded, folder):
        edit(definition := json.loads(read_definition(folder)))
        return replace(loaded, vocabulary=Vocabulary(compile_tokenizer(json.dumps(definition), read_config(folder))))

    return models(rebuild, model)
