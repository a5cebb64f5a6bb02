"""Which ids are served, listed and echoed."""

import json

from tokenproof_reference.app import PATHS
from tokenproof_reference.registry import DEMOS

from ..changes import around, bodies, listing, reply_body
from ..kit import CHATML, CT, TAGGED, TK
from .fault import Fault, under

MIXED_CASE = "Demo-Mixed-W8A16"


def unknown_if(when, on=None):
    # A trailing space keeps the id from being found.
    return bodies(lambda body: when(body.get("model") or "") and body.update(model=body["model"] + " "), on)


def finds(guess):
    """Look for `guess(name)` when a name is not found."""
    return around("counter.catalog.find", lambda find, name: find(name) or find(guess(name.lower())))


def default_model(on):
    def edit(body):
        if body.get("model") and not body["model"].lower().startswith("demo-"):
            body["model"] = CHATML

    return bodies(edit, on)


def listed_with(paths, model=None):
    return listing(
        lambda data: [{**m, "endpoints": paths} if m["endpoints"] and model in (None, m["id"]) else m for m in data]
    )


def also_listed(model):
    return listing(lambda data: [*data, {"id": model, "object": "model", "endpoints": list(PATHS)}])


def echo_as_sent(answer, endpoint, body):
    reply = answer(endpoint, body)
    return {**reply, "model": json.loads(body)["model"]} if endpoint == TK else reply


FAULTS = [
    *under(
        "models.served",
        Fault("one-model-not-served", unknown_if(lambda name: name.lower() == TAGGED)),
        Fault("one-model-not-served-on-ct", unknown_if(lambda name: name.lower() == TAGGED, CT)),
        Fault("one-model-not-served-on-tk", unknown_if(lambda name: name.lower() == CHATML, TK)),
    ),
    *under(
        "models.listed",
        Fault("list-names-only-tokenize", listed_with(["/v1/tokenize"])),
        Fault("list-lacks-tokenize-for-one-model", listed_with(["/v1/messages/count_tokens"], TAGGED)),
        Fault("list-paths-lack-version", listed_with(["/tokenize", "/messages/count_tokens"])),
        Fault("list-omits-one-model", listing(lambda data: [m for m in data if m["id"] != TAGGED])),
        Fault("list-has-no-endpoints", listing(lambda data: [{"id": m["id"], "object": "model"} for m in data])),
    ),
    *under(
        "models.listed-truly",
        Fault("retired-model-still-listed", also_listed("demo-retired")),
        Fault("own-model-listed-as-counting", also_listed("shannon-3")),
    ),
    *under(
        "models.case",
        Fault("case-sensitive", unknown_if(lambda name: name != name.lower())),
        Fault("case-sensitive-on-tk", unknown_if(lambda name: name != name.lower(), TK)),
        Fault("case-sensitive-on-ct", unknown_if(lambda name: name != name.lower(), CT)),
        Fault("case-sensitive-for-one-model", unknown_if(lambda name: name != TAGGED == name.lower())),
    ),
    *under(
        "models.spelling",
        Fault("id-echoed-as-sent", around("answer", echo_as_sent)),
        Fault("id-echoed-with-owner", reply_body(lambda body: {**body, "model": f"hosted/{body['model']}"}, on=TK)),
        Fault(
            "id-echoed-in-lower-case",
            reply_body(lambda body: {**body, "model": body["model"].lower()}, on=TK),
            models=(MIXED_CASE,),
            sources={MIXED_CASE: DEMOS[CHATML]}.copy,
        ),
    ),
    *under(
        "models.unknown",
        Fault("unknown-model-gets-default-on-tk", default_model(TK)),
        Fault("unknown-model-gets-default-on-ct", default_model(CT)),
        Fault("own-model-counted", finds(lambda name: CHATML if name.startswith("shannon") else name)),
        Fault("id-matched-with-any-suffix", finds(lambda name: next(filter(name.startswith, DEMOS), name))),
        Fault(
            "id-matched-by-its-start", finds(lambda name: next((m for m in DEMOS if name and m.startswith(name)), name))
        ),
        Fault("id-trimmed", finds(str.strip)),
        Fault("id-owner-ignored", finds(lambda name: name.rpartition("/")[2])),
    ),
]
