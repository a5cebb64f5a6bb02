"""The tokenizer, and the `text` field."""

import json
import re
import unicodedata
from dataclasses import replace

from tokenproof_reference.loading import load_model
from tokenproof_reference.registry import DEMOS

from ..changes import bodies, counting, models, rejects, stateful, texts, tokenizers, totals
from ..kit import CHATML, TAGGED, TK
from .fault import Fault, exact, under

SPECIAL = re.compile(r"<\|\w+\|>|</?s>")
LONG_RUN = re.compile(r"(?<! ) {100000}|(?<![a-zA-Z])[a-zA-Z]{100000}")


def estimated(estimate, **where):
    def count(counted, model):
        if isinstance(counted, str):
            return estimate(counted)
        prompt = model.prompt(counted)
        return model.count(counted) - model.vocabulary.count_prompt(prompt) + estimate(prompt[0].text)

    return counting(count, **where)


def by_characters(text):
    return -(-len(text) // 4)


def chatml_vocabulary(loaded, _):
    return replace(loaded, vocabulary=load_model(CHATML, DEMOS[CHATML]).vocabulary)


def split_pattern(old, new):
    def edit(definition):
        pattern = definition["pre_tokenizer"]["pretokenizers"][0]["pattern"]
        pattern["Regex"] = pattern["Regex"].replace(old, new)

    return tokenizers(edit)


def in_chunks(size):
    return counting(lambda text, model: sum(model.count(text[at : at + size]) for at in range(0, len(text), size)), str)


def fails_on(pattern, status, message):
    return rejects(lambda body: re.search(pattern, body.get("text") or ""), TK, status, message)


@stateful
def poisoned_by_long_run():
    poisoned = []

    def when(body):
        if LONG_RUN.search(body.get("text") or ""):
            poisoned.append(True)
        return poisoned

    return rejects(when, TK, 500, "the tokenizer's lock is poisoned")


def as_user_turn(body):
    if body.get("text"):
        body["messages"] = [{"role": "user", "content": body.pop("text")}]


def drops_text(when):
    return bodies(lambda body: when(body) and body.pop("text", None), TK)


def appended_to_text(field):
    def edit(body):
        if body.get("text") is not None and body.get(field):
            body["text"] += json.dumps(body[field])

    return bodies(edit, TK)


FAULTS = [
    *under(
        "count.own-tokenizer",
        Fault("estimate-from-characters", estimated(by_characters)),
        Fault("estimate-from-bytes", estimated(lambda text: by_characters(text.encode()))),
        Fault("estimate-from-words", estimated(lambda text: round(len(text.split()) * 1.3))),
        Fault("estimate-for-one-model", estimated(by_characters, model=TAGGED)),
        exact("estimate-for-text-only", estimated(by_characters, kind=str), "estimate"),
        exact(
            "estimate-past-100k-characters",
            counting(lambda text, model: model.count(text) if len(text) <= 100_000 else by_characters(text), str),
        ),
        exact("fallback-to-another-tokenizer", models(chatml_vocabulary, TAGGED), "other-tokenizer"),
        exact("normaliser-skipped", tokenizers(lambda d: d.update(normalizer=None)), "normaliser-skipped"),
        exact("split-pattern-loses-space-lookahead", split_pattern(r"|\s+(?!\S)", "")),
        exact("split-pattern-cuts-at-capitals", split_pattern(r"?\p{L}+", r"?(?:\p{Lu}?[^\P{L}\p{Lu}]+|\p{Lu})")),
        exact("last-merges-missing", tokenizers(lambda d: d["model"].update(merges=d["model"]["merges"][:-200]))),
        exact("text-counted-in-chunks", in_chunks(1000)),
        exact("safety-margin-added", totals(lambda count: count + count // 20)),
    ),
    *under(
        "text.as-sent",
        Fault("text-wrapped-as-user-turn", bodies(as_user_turn, TK)),
        Fault("text-stripped", texts(str.strip)),
        Fault("text-stripped-at-start", texts(str.lstrip)),
        Fault("text-loses-final-newline", texts(lambda text: text.removesuffix("\n"))),
        Fault("text-spaces-collapsed", texts(lambda text: re.sub(" +", " ", text))),
        exact("text-stripped-for-one-model", texts(str.strip, model=TAGGED), "trimmed"),
        exact("text-gets-begin-token", texts(lambda text: text and f"<s>{text}", model=TAGGED), "begin-in-text"),
        exact("text-gets-end-token", texts(lambda text: text and f"{text}<|im_end|>", model=CHATML), "end-token"),
        exact("text-composed", texts(lambda text: unicodedata.normalize("NFC", text)), "normalised"),
        exact("text-compatibility-folded", texts(lambda text: unicodedata.normalize("NFKC", text)), "normalised"),
        exact("text-line-ends-converted", texts(lambda text: text.replace("\r\n", "\n"))),
        exact("text-loses-byte-order-mark", texts(lambda text: text.removeprefix("\ufeff"))),
        exact("text-gets-prefix-space", texts(lambda text: text and f" {text}")),
    ),
    *under(
        "text.any",
        Fault("special-spelling-raises", fails_on(SPECIAL, 500, "disallowed special token")),
        Fault("end-of-text-marker-refused", fails_on(r"<\|endoftext\|>", 400, "disallowed special token")),
        Fault("special-spelling-removed", texts(lambda text: SPECIAL.sub("", text))),
        Fault("nul-refused", fails_on("\0", 400, "text holds a control character")),
        Fault("text-ends-at-nul", texts(lambda text: text.partition("\0")[0])),
        Fault("astral-character-raises", fails_on("[\U00010000-\U0010ffff]", 500, "cannot encode the text")),
        Fault("non-ascii-dropped", texts(lambda text: text.encode("ascii", "ignore").decode())),
        Fault("blank-text-refused", fails_on(r"\A\s+\Z", 400, "send `text` or `messages`")),
        Fault("long-run-overflows-regex", fails_on(LONG_RUN, 500, "regex stack overflow")),
        Fault("long-run-poisons-server", poisoned_by_long_run()),
    ),
    *under(
        "text.empty",
        Fault("empty-text-is-no-input", drops_text(lambda body: body.get("text") == "" and not body.get("messages"))),
        Fault("stored-padding-applied", totals(lambda count: max(count, 128), str)),
        Fault("count-is-at-least-one", totals(lambda count: max(count, 1))),
        Fault("begin-token-even-in-empty-text", texts(lambda text: f"<s>{text}", model=TAGGED)),
    ),
    *under(
        "text.precedence",
        Fault("messages-win-over-text", drops_text(lambda body: body.get("messages"))),
        Fault("messages-win-over-empty-text", drops_text(lambda body: body.get("messages") and not body.get("text"))),
        Fault("text-and-messages-added", appended_to_text("messages")),
        Fault(
            "text-with-messages-refused", rejects(lambda b: b.get("text") and b.get("messages"), TK, 400, "send one")
        ),
    ),
    *under(
        "text.no-tools",
        Fault("tools-added-to-text", appended_to_text("tools")),
        Fault("text-with-tools-refused", rejects(lambda b: b.get("text") and b.get("tools"), TK, 400, "send messages")),
        Fault("tools-turn-text-into-chat", bodies(lambda body: body.get("tools") and as_user_turn(body), TK)),
    ),
]
