"""Servers that tidy the input before they count it."""

import json
import re
from contextlib import suppress
from itertools import groupby

from ..changes import bodies, each_block, each_call, each_message, each_tool, messages, parts
from ..kit import CT
from .fault import Fault, under


def rewritten(rewrite, role=None):
    def edit(message):
        if role in (None, message["role"]) and isinstance(message["content"], str):
            message["content"] = rewrite(message["content"])

    return each_message(edit)


def repacked(text):
    with suppress(ValueError):
        return json.dumps(json.loads(text))
    return text


def without_repeats(items):
    return [item for item, _ in groupby(items)]


def without_key(value, name):
    return {k: without_key(v, name) for k, v in value.items() if k != name} if isinstance(value, dict) else value


def arguments(rewrite):
    return each_call(
        lambda call: isinstance(call["arguments"], dict) and call.update(arguments=rewrite(call["arguments"]))
    )


def one_result_for_each_id(turns):
    first = {turn.get("tool_call_id"): turn for turn in reversed(turns)}
    return [first[turn.get("tool_call_id")] if turn["role"] == "tool" else turn for turn in turns]


FAULTS = [
    *under(
        "count.whole",
        Fault("image-placeholder-removed", rewritten(lambda text: text.replace("<image>", ""))),
        Fault("repeated-turn-merged", messages(without_repeats)),
        Fault("repeated-part-merged", parts(without_repeats)),
    ),
    *under(
        "tools.history",
        Fault("colours-stripped-from-results", rewritten(lambda text: re.sub(r"\x1b\[\d+m", "", text), "tool")),
        Fault("json-result-repacked", rewritten(repacked, "tool")),
        Fault("results-keyed-by-id", messages(one_result_for_each_id)),
        Fault("falsy-arguments-dropped", arguments(lambda given: {k: v for k, v in given.items() if v})),
        Fault("cache-control-stripped-from-arguments", arguments(lambda given: without_key(given, "cache_control"))),
    ),
    *under(
        "tools.definitions",
        Fault("every-title-stripped", each_tool(lambda tool: tool.update(without_key(tool, "title")))),
        Fault("tool-name-cut-at-64", each_tool(lambda tool: tool.update(name=tool["name"][:64]))),
        Fault(
            "typed-tools-skipped",
            bodies(lambda b: b.update(tools=[t for t in b.get("tools") or () if "type" not in t]), CT),
        ),
    ),
    *under(
        "blocks.counted",
        Fault("cited-text-lost", each_block("text", lambda b: b.get("citations") and b.update(text="."), CT)),
    ),
]
