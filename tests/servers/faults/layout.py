"""How a conversation becomes a prompt, and whether all of it does."""

import json
import re
from dataclasses import replace
from pathlib import Path

from support.real_models import WHOLE, models_folder
from tokenproof_reference.conversation import Conversation, Segment, texts_of
from tokenproof_reference.registry import DEMOS

from ..changes import (
    conversations,
    counting,
    each_call,
    each_message,
    each_tool,
    messages,
    models,
    options,
    parts,
    prompts,
    rejects,
    templates,
    texts,
    totals,
)
from ..kit import CHATML, CT, TAGGED, TK
from .fault import Fault, exact, under

KIMI = "Kimi-K3-3BIT-REAP"
TOJSON = re.compile(r"tojson(\((?:[^()]|\([^()]*\))*\))?")  # with the arguments that a real template gives it
HTML_ESCAPES = "".join(rf' | replace("{character}", "\\u{ord(character):04x}")' for character in "<>&'")


def tojson(replacement):
    return templates(lambda source: TOJSON.sub(lambda _: replacement, source))


def chatml_template(_):
    return Path(DEMOS[CHATML], "chat_template.jinja").read_text()


def generic_prompt(when):
    def rebuild(loaded, _):
        def layout(chat, options):
            if not when(chat):
                return loaded.layout(chat, options)
            turns = [f"{m['role']}: {''.join(texts_of(m))}{m.get('tool_calls', '')}" for m in chat.messages]
            return [Segment("\n".join([*map(json.dumps, chat.tools), *turns, "assistant:"]))]

        return replace(loaded, layout=layout)

    return models(rebuild)


def null_as_word(message):
    if message.get("tool_calls") and not message["content"]:
        message["content"] = "None"


def turn_by_turn(chat, model):
    first, *others = chat.messages or [None]
    total = model.count(replace(chat, messages=[first] if first else []))
    return total + sum(model.count(Conversation([message])) for message in others)


def clip(message):
    if isinstance(message["content"], str):
        message["content"] = message["content"][:65_536]


def without_repeats(turns):
    return list({json.dumps(turn): turn for turn in turns}.values())


FAULTS = [
    *under(
        "count.own-template",
        Fault(
            "contents-counted-bare",
            counting(
                lambda chat, model: model.count("".join(t for m in chat.messages for t in texts_of(m))), Conversation
            ),
        ),
        exact("begin-token-twice", prompts(lambda prompt, c: c["bos_token"] + prompt, TAGGED), "begin-twice"),
        exact("end-token-after-prompt", prompts(lambda prompt, config: prompt + config["eos_token"]), "end-token"),
        exact("constant-added-to-chats", totals(lambda count: count + 3, Conversation), "constant"),
        exact("constant-added-on-ct", totals(lambda count: count + 7, on=CT), "constant"),
        exact("reply-not-opened", options(add_generation_prompt=False), "no-reply-opening"),
        exact("one-template-for-all", templates(chatml_template, TAGGED), "other-template"),
        exact("generic-prompt", generic_prompt(lambda chat: True)),
        exact(
            "generic-prompt-after-a-call", generic_prompt(lambda chat: any("tool_calls" in m for m in chat.messages))
        ),
        exact("tojson-escapes-non-ascii", tojson("tojson(ensure_ascii=True)"), "ascii-escaped"),
        exact("tojson-escapes-html", tojson("tojson" + HTML_ESCAPES), "html-escaped"),
        exact("tojson-escapes-slashes", tojson(r'tojson | replace("/", "\\/")')),
        exact("tojson-packs-tightly", tojson('tojson(separators=(",", ":"))'), "compact-json"),
        exact("tojson-indents", tojson("tojson(indent=2)")),
        exact("block-tags-keep-their-newlines", templates(lambda source: source.replace(" %}\n", " %}\n\n"), CHATML)),
        exact(
            "arguments-encoded-twice",
            each_call(
                lambda call: call.update(arguments=json.dumps(call["arguments"], ensure_ascii=False)), model=CHATML
            ),
            "arguments-twice",
        ),
        exact("null-content-printed", each_message(null_as_word), "null-as-word"),
        exact("unset-strict-printed", each_tool(lambda tool: tool.setdefault("strict", None)), "unset-field"),
        exact("parts-printed-as-python", parts(repr), "parts-as-repr"),
        exact(
            "template-given-no-tools", conversations(lambda chat: chat.tools.clear(), model=TAGGED), "tools-left-out"
        ),
        exact(
            "template-given-no-system",
            messages(lambda turns: [m for m in turns if m["role"] != "system"] or turns, model=TAGGED),
            "system-left-out",
        ),
        exact(
            "template-given-no-calls", each_message(lambda m: m.pop("tool_calls", 0), model=TAGGED), "calls-left-out"
        ),
        exact("contents-stripped", each_message(lambda m: m.update(content="".join(texts_of(m)).strip())), "trimmed"),
        exact("turns-laid-out-one-by-one", counting(turn_by_turn, Conversation)),
        Fault(
            "kimi-encoded-as-one-string",
            prompts(lambda prompt, _: prompt),
            frozenset({"exact", "kimi"}),
            models=(KIMI,),
            sources=lambda: {KIMI: str(models_folder() / WHOLE[KIMI])},
        ),
    ),
    *under(
        "count.whole",
        exact("stored-truncation-applied", totals(lambda count: min(count, 512), str), "capped"),
        Fault("count-capped-at-8k", totals(lambda count: min(count, 8192))),
        Fault("chat-capped-at-128k", totals(lambda count: min(count, 131_072), Conversation)),
        Fault("count-capped-at-32k-for-one-model", totals(lambda count: min(count, 32_768), model=TAGGED)),
        Fault("count-capped-at-256k-for-one-model", totals(lambda count: min(count, 262_144), model=TAGGED)),
        Fault("count-wraps-at-16-bits", totals(lambda count: count % 65_536)),
        Fault("text-cut-at-a-million-characters", texts(lambda text: text[:1_000_000])),
        Fault("message-cut-at-64k-characters", each_message(clip)),
        Fault(
            "context-window-enforced", rejects(lambda b: len(str(b.get("messages"))) > 800_000, None, 400, "too long")
        ),
        Fault("only-last-100-messages", messages(lambda turns: turns[-100:])),
        Fault("only-first-1000-messages-on-ct", messages(lambda turns: turns[:1000], on=CT)),
        Fault("only-first-128-tools", conversations(lambda chat: setattr(chat, "tools", chat.tools[:128]))),
        Fault("only-first-20-images", conversations(lambda chat: setattr(chat, "images", chat.images[:20]))),
        Fault("only-first-text-part", parts(lambda content: content[0]["text"])),
        Fault("only-last-text-part-on-tk", parts(lambda content: content[-1]["text"], on=TK)),
        Fault("repeated-messages-counted-once", messages(without_repeats)),
    ),
]
