"""Refusals: when they come, and their status, type, message and shape."""

import re
from contextlib import suppress

from tokenproof_reference import ApiError, LoadError
from tokenproof_reference.loading import load_model
from tokenproof_reference.registry import DEMOS

from ..changes import around, bodies, gate, raw, refuse, replies, reply_body, unchecked_bodies
from ..kit import CHATML, CT, KEY, TK
from .fault import Fault, under

UNKNOWN, NO_INPUT, SYNTAX = "unknown model", "send `text`", "Failed to parse"


def errors(edit, status, saying="", on=None):
    return replies(lambda reply: saying in reply.body["error"]["message"] and edit(reply), status, on)


def status_is(new, *which, **where):
    return errors(lambda reply: setattr(reply, "status", new), *which, **where)


def type_is(new, *which, **where):
    return errors(lambda reply: reply.body["error"].update(type=new), *which, **where)


def reworded(old, new, status, on=None):
    """`old` is a regular expression."""

    def edit(reply):
        reply.body["error"]["message"] = re.sub(old, new, reply.body["error"]["message"], count=1)

    return errors(edit, status, on=on)


def anthropic_shape(status, on):
    return reply_body(lambda body: {"type": "error", **body}, status, on)


def openai_shape(status):
    return reply_body(lambda body: {"error": body["error"]}, status, CT)


def lets_in(when, on=None):
    """`when` sees the key that was sent, or an empty one."""

    def check(call):
        sent = call.headers.get(b"authorization", b"").removeprefix(b"Bearer ") or call.headers.get(b"x-api-key", b"")
        if when(sent.decode("latin-1")):
            call.headers[b"authorization"] = f"Bearer {KEY}".encode()

    return gate(check, on)


def x_api_key_unchecked(call):
    if call.headers.get(b"x-api-key"):
        call.headers[b"x-api-key"] = KEY.encode()


def taken_for_json(when, on=None):
    return gate(
        lambda c: (
            when(c.headers.get(b"content-type", b"")) and c.headers.update({b"content-type": b"application/json"})
        ),
        on,
    )


def no_parameters(call):
    if b";" in call.headers.get(b"content-type", b""):
        del call.headers[b"content-type"]


def coerced(field, kind, convert, on=None):
    return unchecked_bodies(lambda b: isinstance(b[field], kind) and b.update({field: convert(b[field])}), on)


def ignored_unless(field, kind, on=None):
    return unchecked_bodies(lambda body: isinstance(body[field], kind) or body.pop(field), on)


def fallback_model(build, model_id):
    with suppress(LoadError):
        return build(model_id)
    return load_model(model_id, DEMOS[CHATML])


def crashes(reply):
    reply.status, reply.body = 500, ApiError(500, "internal error").body(None)


def hangs_up(reply):
    # The server closes the connection when a reply ends short of its declared length.
    reply.headers[b"content-length"], reply.body = b"100", b""


def strictly_decoded(body):
    try:
        return body.decode().encode()
    except UnicodeError:
        return refuse(500, "internal error")


def crashes_on(pattern):
    return raw(lambda body: refuse(500, "internal error") if re.search(pattern, body) else body)


FAULTS = [
    *under(
        "errors.model",
        Fault("unknown-model-gets-404", status_is(404, 400, UNKNOWN)),
        Fault("unknown-model-has-wrong-type", type_is("not_found_error", 400, UNKNOWN, on=CT)),
        Fault("unknown-model-not-named", reworded("(?s); unknown model: .*", "; unknown model", 400)),
        Fault(
            "unknown-model-named-in-lower-case", reworded("(?s)unknown model: .*", lambda found: found[0].lower(), 400)
        ),
        Fault("unknown-model-quoted", reworded("(?s)unknown model: (.*)", r"unknown model: '\1'", 400, TK)),
        Fault("ct-error-names-tokenize", reworded("^count_tokens", "tokenize", 400, CT)),
        Fault(
            "missing-model-gets-422-on-ct", bodies(lambda b: "model" in b or refuse(422, "missing field `model`"), CT)
        ),
        Fault("missing-model-gets-default-on-ct", bodies(lambda body: body.setdefault("model", CHATML), CT)),
    ),
    *under(
        "errors.no-input",
        Fault("no-input-counts-zero", bodies(lambda b: b.get("messages") is None and b.setdefault("text", ""), TK)),
        Fault("no-input-gets-422", status_is(422, 400, NO_INPUT)),
        Fault("no-input-message-lacks-backticks", reworded("send `text` or `messages`", "send text or messages", 400)),
        Fault(
            "tools-alone-pass-as-input",
            bodies(lambda b: b.get("tools") and not b.get("messages") and b.setdefault("text", ""), TK),
        ),
    ),
    *under(
        "errors.auth",
        Fault("no-key-check-on-tk", lets_in(lambda _: True, TK)),
        Fault("no-key-check-on-ct", lets_in(lambda _: True, CT)),
        Fault("any-key-passes", lets_in(bool)),
        Fault("key-checked-only-if-sent", lets_in(lambda sent: not sent)),
        Fault("any-x-api-key-passes", gate(x_api_key_unchecked, CT)),
        Fault("start-of-key-passes", lets_in(lambda sent: sent and KEY.startswith(sent))),
        Fault("key-with-suffix-passes", lets_in(lambda sent: sent.startswith(KEY))),
        Fault("key-case-ignored", lets_in(lambda sent: sent.lower() == KEY)),
        Fault("wrong-key-gets-403", status_is(403, 401, "Invalid")),
        Fault("missing-key-called-invalid", reworded("Missing authentication", "Invalid API key", 401)),
        Fault("wrong-key-called-missing-on-ct", reworded("Invalid API key", "Missing authentication", 401, CT)),
        Fault("auth-error-has-wrong-type", type_is("invalid_request_error", 401)),
    ),
    *under(
        "errors.too-large",
        Fault("long-text-gets-400", status_is(400, 413, "text too long")),
        Fault("large-body-gets-400", status_is(400, 413, "request body")),
        Fault("long-text-message-differs", reworded("text too long", "payload too large", 413)),
        Fault("too-large-has-wrong-type-on-ct", type_is("request_too_large", 413, on=CT)),
    ),
    *under(
        "errors.media-type",
        Fault("media-type-unchecked", taken_for_json(lambda _: True)),
        Fault("media-type-unchecked-on-ct", taken_for_json(lambda _: True, CT)),
        Fault("absent-media-type-passes", taken_for_json(lambda sent: not sent)),
        Fault("form-media-type-passes", taken_for_json(lambda sent: b"urlencoded" in sent)),
        Fault("media-type-matched-by-prefix", taken_for_json(lambda sent: sent.startswith(b"application/json"))),
        Fault("charset-parameter-refused", gate(no_parameters)),
        Fault("wrong-media-type-gets-400", status_is(400, 415)),
        Fault("media-type-message-differs", reworded(".+", "Unsupported Media Type", 415)),
    ),
    *under(
        "errors.fields",
        Fault("wrong-fields-get-400", status_is(400, 422)),
        Fault("wrong-fields-get-400-on-ct", status_is(400, 422, on=CT)),
        Fault("fields-message-lacks-its-start", reworded("^.*?: ", "", 422)),
        Fault("fields-error-has-wrong-type", type_is("validation_error", 422)),
        Fault("missing-model-gets-400-on-tk", unchecked_bodies(lambda body: body.setdefault("model", ""), TK)),
        Fault("missing-messages-taken-for-none", unchecked_bodies(lambda body: body.setdefault("messages", []), CT)),
        Fault("number-taken-for-text", coerced("text", int | float, str, TK)),
        Fault("string-taken-for-messages", coerced("messages", str, lambda text: [{"role": "user", "content": text}])),
        Fault("wrong-type-of-tools-ignored", ignored_unless("tools", list)),
        Fault("wrong-type-of-system-ignored", ignored_unless("system", str | list, CT)),
    ),
    *under(
        "errors.unavailable",
        Fault("unavailable-model-gets-500", status_is(500, 503)),
        Fault("unavailable-model-gets-400-on-ct", status_is(400, 503, on=CT)),
        Fault("unavailable-has-wrong-type", type_is("overloaded_error", 503)),
        Fault("unavailable-message-differs", reworded(".+", "Service Unavailable", 503)),
        Fault("unavailable-model-counted-by-another", around("counter.catalog.build", fallback_model)),
    ),
    *under(
        "errors.shape",
        *(Fault(f"ct-{status}-in-anthropic-shape", anthropic_shape(status, CT)) for status in (401, 413, 415, 422)),
        *(Fault(f"ct-{status}-in-openai-shape", openai_shape(status)) for status in (400, 503)),
        *(Fault(f"tk-{status}-in-anthropic-shape", anthropic_shape(status, TK)) for status in (400, 401)),
        Fault("fields-error-in-framework-shape", reply_body(lambda body: {"detail": body["error"]["message"]}, 422)),
        Fault("media-type-error-in-plain-text", reply_body(lambda body: body["error"]["message"].encode(), 415)),
        Fault("too-large-error-is-a-proxy-page", reply_body(lambda _: b"<h1>413 Request Entity Too Large</h1>", 413)),
        Fault("error-is-a-bare-string", reply_body(lambda body: {"error": body["error"]["message"]}, 401)),
    ),
    *under(
        "errors.no-crash",
        Fault(
            "key-beyond-ascii-gets-500",
            gate(lambda c: c.headers.get(b"authorization", b"").isascii() or refuse(500, "TypeError")),
        ),
        Fault("broken-json-gets-500", errors(crashes, 400, SYNTAX)),
        Fault("broken-json-drops-connection", errors(hangs_up, 400, SYNTAX)),
        Fault("empty-body-gets-500", crashes_on(rb"\A\Z")),
        Fault("array-body-gets-500", crashes_on(rb"\A\s*\[")),
        Fault("lone-surrogate-gets-500", crashes_on(rb"(?i)(?<!\\)\\ud[89ab]..(?!\\ud[c-f])")),
        Fault("invalid-utf8-gets-500", raw(strictly_decoded)),
        Fault("deep-nesting-gets-500", errors(crashes, 400, "nested deeper")),
        Fault("unreadable-image-gets-500", errors(crashes, 400, "cannot read the image")),
        Fault("no-messages-gets-500", errors(crashes, 400, "no message with content")),
        Fault("template-refusal-gets-500", errors(crashes, 400, "template refuses")),
        Fault("wrong-type-in-a-message-gets-500", errors(crashes, 422, "$.messages[")),
    ),
]
