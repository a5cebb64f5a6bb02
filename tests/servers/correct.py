"""Correct servers. Each obeys every rule, and differs from the reference where the API leaves a choice."""

import gzip
import json
import re
import shutil
import tempfile
import uuid
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from tokenproof_reference import ApiError
from tokenproof_reference.conversation import Conversation, Request, texts_of
from tokenproof_reference.errors import unavailable, wrong_fields
from tokenproof_reference.images import image_tokens
from tokenproof_reference.registry import DEMOS
from tokenproof_reference.upload import MAX_BODY_BYTES

from .changes import (
    around,
    bodies,
    conversations,
    counting,
    each_block,
    each_call,
    each_message,
    gate,
    listing,
    messages,
    options,
    parts,
    raw,
    refuse,
    rejects,
    replies,
    stateful,
    together,
    unchecked_bodies,
)
from .exchange import Reply
from .kit import CT, TEMPLATES, TK, Subject
from .limiters import limited, sliding_window, token_bucket


@dataclass(frozen=True)
class Correct(Subject):
    """`sources()` gives the files that the server really uses. Its paths all start with `prefix`."""

    prefix: str = ""

    def app(self):
        server = super().app()
        server.account.counter = server.counter  # real requests are counted with the same choices
        if self.prefix:
            gate(partial(strip_prefix, self.prefix))(server)
        return server


def strip_prefix(prefix, call):
    if not call.path.startswith(f"{prefix}/"):
        refuse(404, "no such path")
    call.path = call.path.removeprefix(prefix)


# Refusals


def media_type_first(server):
    gate(lambda call: call.endpoint and server.check_media_type(call.headers))(server)


def model_before_fields(server):
    def check(endpoint, body):
        if isinstance(body["model"], str):
            server.counter.resolve(Request(endpoint, body["model"], ""))

    together(*(unchecked_bodies(partial(check, endpoint), endpoint) for endpoint in (TK, CT)))(server)


def input_before_model(resolve, request):
    resolve(replace(request, model=next(iter(DEMOS))))
    return resolve(request)


def refusals_become(saying, make):
    def answer(original, endpoint, body):
        try:
            return original(endpoint, body)
        except ApiError as error:
            if re.search(saying, error.message):
                raise make(error.message) from None
            raise

    return around("answer", answer)


def has_null_field(body):
    return any(body.get(field, "") is None for field in ("text", "messages", "tools", "system"))


def surrogates_replaced(body):
    if not isinstance(body, bytes) or not re.search(rb"(?i)\\ud[89a-f]", body):
        return body
    try:
        text = json.dumps(json.loads(body), ensure_ascii=False)
    except ValueError, RecursionError:
        return body
    return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def unknown_role_as_user(body):
    for message in body["messages"]:
        if isinstance(message["role"], str) and message["role"] not in ("system", "developer", "assistant", "tool"):
            message["role"] = "user"


# Counting


def spellings_as_text(chat, model):
    """Special spellings in messages are hidden while the template's own special tokens are cut out."""
    vocabulary, mark = model.vocabulary, uuid.uuid4().hex
    special = re.compile("|".join(map(re.escape, vocabulary.special_spellings())))
    for message in chat.messages:
        message["content"] = special.sub(lambda found: found[0][0] + mark + found[0][1:], "".join(texts_of(message)))
    stretches = special.split(model.prompt(chat)[0].text)
    plain = sum(vocabulary.count(stretch.replace(mark, ""), plain=True) for stretch in stretches)
    return plain + len(stretches) - 1 + sum(map(image_tokens, chat.images))


def joined_by(joiner):
    return parts(lambda content: joiner.join(part["text"] for part in content))


def in_key_order(value):
    return json.loads(json.dumps(value, sort_keys=True))


def arguments_as_string(call):
    if isinstance(call["arguments"], dict):
        call["arguments"] = json.dumps(call["arguments"], ensure_ascii=False, separators=(",", ":"))


def last_turn_continued(chat, model):
    last = chat.messages[-1] if chat.messages else {}
    if last.get("role") != "assistant" or "tool_calls" in last:
        return model.count(chat)
    prompt = replace(model, options={"add_generation_prompt": False}).prompt(chat)[0].text
    return model.count(re.sub(r"(<\|im_end\|>\n?|</s>)\Z", "", prompt)) + sum(map(image_tokens, chat.images))


def unreadable_as_linked(chat):
    for at, image in enumerate(chat.images):
        try:
            image_tokens(image)
        except ApiError:
            chat.images[at] = image._replace(url="https://unreadable.invalid")


def media_type_enforced(block):
    source = block["source"]
    starts = {"image/png": "iVBOR", "image/jpeg": "/9j/", "image/gif": "R0lGO", "image/webp": "UklGR"}
    found = [kind for kind, start in starts.items() if source.get("data", "").startswith(start)]
    if found and source.get("media_type") != found[0]:
        refuse(400, "the image does not match its media type")


def empty_results_dropped(body):
    for message in body.get("messages") or ():
        content = message.get("content")
        if message["role"] == "tool" and not content:
            message["role"] = "user"  # the reference drops an empty message of any other role
        elif isinstance(content, list):
            message["content"] = [block for block in content if block["type"] != "tool_result" or block.get("content")]


# The wire


async def gzip_if_accepted(original, call, send):
    held = []

    async def compress(message):
        if message["type"] == "http.response.start":
            held.append(message)
        elif held:
            start = held.pop()
            headers = {name: value for name, value in start["headers"] if name != b"content-length"}
            reply = Reply(start["status"], gzip.compress(message["body"]), headers | {b"content-encoding": b"gzip"})
            await reply.send(send, message.get("more_body", False))
        else:
            await send(message)

    await original(call, compress if b"gzip" in call.headers.get(b"accept-encoding", b"") else send)


async def early_413(original, call, send):
    if call.length <= MAX_BODY_BYTES:
        return await original(call, send)
    reply = Reply.refusing(call, ApiError(413, "length limit exceeded"))
    reply.headers[b"connection"] = b"close"
    return await reply.send(send)


def surrogate_echoed(reply):
    if reply.body["error"]["message"].startswith("Failed to parse"):
        reply.body["error"]["message"] += " near \ud800"
        reply.body = json.dumps(reply.body).encode()


def with_extra_fields(reply):
    reply.body = {"request_id": uuid.uuid4().hex, **reply.body, "object": "result"}
    if "error" in reply.body:
        reply.body["error"] |= {"param": None, "code": None}


def chunked_and_indented(reply):
    reply.body, reply.chunked = json.dumps(reply.body, indent=2).encode() + b"\n", True
    reply.headers[b"content-type"] = b"application/json; charset=utf-8"


@stateful
def unavailable_at(when):
    """`when(n)` says whether a model's nth count fails."""
    calls = Counter()

    def count(original, request, model):
        calls[model.id] += 1
        if when(calls[model.id]):
            raise unavailable()
        return original(request, model)

    return around("counter.count", count)


def models_by_name(original):
    return {"models": {entry["id"]: {"endpoints": entry["endpoints"]} for entry in original()["data"]}}


def with_generation_listed(data):
    entries = [*data, {"id": "shannon-3", "object": "model", "endpoints": []}]
    return [{**entry, "endpoints": ["/v1/chat/completions", *entry["endpoints"][::-1]]} for entry in entries[::-1]]


# Templates


@cache
def scratch():
    return tempfile.TemporaryDirectory(prefix="tokenproof-servers-")


@cache
def folder_with(template, model):
    folder = shutil.copytree(DEMOS[model], Path(scratch().name, template, model))
    shutil.copyfile(TEMPLATES / f"{template}.jinja", folder / "chat_template.jinja")
    return str(folder)


def with_template(template):
    """The sources of both demo tokenizers, under a template of the templates folder."""
    return lambda: {model: folder_with(template, model) for model in DEMOS}


REFUSING_OTHERWISE = [
    Correct("media-type-before-key", media_type_first),
    Correct("model-before-fields", model_before_fields),
    Correct("input-before-model", around("counter.resolve", input_before_model)),
    Correct("broken-json-gets-422", refusals_become("^Failed to parse", wrong_fields)),
    Correct("no-messages-gets-422", refusals_become("^`messages` holds no", wrong_fields)),
    Correct("inner-wrong-types-get-400", refusals_become(r"^Failed to des.* at \$\.\w+\[", partial(ApiError, 400))),
    Correct("null-fields-refused", rejects(has_null_field)),
    Correct("lenient-reader", together(unchecked_bodies(unknown_role_as_user), raw(surrogates_replaced))),
    Correct("lone-surrogate-echoed", replies(surrogate_echoed, 400, TK)),
    Correct("x-api-key-refused-on-tk", gate(lambda call: call.headers.pop(b"x-api-key", None), TK)),
]
COUNTING_OTHERWISE = [
    Correct("no-messages-as-blank-turn", messages(lambda turns: turns or [{"role": "user", "content": ""}])),
    Correct("plain-spellings-in-text", counting(lambda text, model: model.vocabulary.count(text, plain=True), str)),
    Correct("plain-spellings-in-messages", counting(spellings_as_text, Conversation)),
    Correct("parts-joined-by-newline", joined_by("\n")),
    Correct("parts-joined-by-blank-line", joined_by("\n\n")),
    Correct("parts-joined-by-space", joined_by(" ")),
    Correct("tool-keys-sorted", conversations(lambda chat: setattr(chat, "tools", in_key_order(chat.tools)))),
    Correct("argument-keys-sorted", each_call(lambda call: call.update(arguments=in_key_order(call["arguments"])))),
    Correct(
        "arguments-as-compact-string",
        each_call(arguments_as_string),
        sources=with_template("call-ids"),
    ),
    Correct("thinking-off", options(enable_thinking=False)),
    Correct("earlier-thinking-dropped", each_message(lambda message: message.pop("reasoning_content", None))),
    Correct("last-assistant-turn-continued", counting(last_turn_continued, Conversation)),
    Correct("empty-results-dropped", bodies(empty_results_dropped)),
    Correct("unreadable-image-as-linked", conversations(unreadable_as_linked)),
    Correct("contradicted-media-type-refused", each_block("image", media_type_enforced, CT)),
    *(Correct(f"template-{path.stem}", sources=with_template(path.stem)) for path in sorted(TEMPLATES.glob("*.jinja"))),
]
ON_THE_WIRE = [
    Correct("reference"),
    Correct("extra-fields", replies(with_extra_fields)),
    Correct("gzip", around("handle", gzip_if_accepted)),
    Correct("chunked-replies", replies(chunked_and_indented)),
    Correct("no-keep-alive", replies(lambda reply: reply.headers.update({b"connection": b"close"}))),
    Correct("path-prefix", prefix="/gateway/llm"),
    Correct("early-413", around("handle", early_413)),
    Correct("503-while-warming-up", unavailable_at(lambda nth: nth == 1)),
    Correct("503-now-and-then", unavailable_at(lambda nth: nth % 150 == 0)),
    Correct("flood-guard-window", limited(sliding_window, 600), frozenset({"minute"})),
    Correct("flood-guard-bucket", limited(token_bucket, 1200, 100), frozenset({"minute"})),
    Correct("model-list-of-another-shape", around("model_list", models_by_name)),
    Correct("model-list-with-more-in-it", listing(with_generation_listed)),
]
CORRECT = [*ON_THE_WIRE, *REFUSING_OTHERWISE, *COUNTING_OTHERWISE]
