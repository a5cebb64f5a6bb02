"""Tool definitions, calls and results."""

from ..changes import bodies, conversations, each_block, each_call, each_message, each_tool, messages
from ..kit import CT, TK
from .fault import Fault, under

STRUCT_FIELDS = {"type", "description", "properties", "required", "items", "enum"}


def schemas(keep):
    """Lose the keywords for which `keep(keyword, depth)` is false."""

    def prune(schema, depth):
        if not isinstance(schema, dict):
            return schema
        kept = {key: value for key, value in schema.items() if keep(key, depth)}
        if isinstance(kept.get("properties"), dict):
            kept["properties"] = {name: prune(inner, depth + 1) for name, inner in kept["properties"].items()}
        return kept

    return each_tool(lambda tool: "parameters" in tool and tool.update(parameters=prune(tool["parameters"], 0)))


def first_call_only(message):
    del message.get("tool_calls", [])[1:]


def first_result_only(turns):
    return [m for at, m in enumerate(turns) if not (at and m["role"] == turns[at - 1]["role"] == "tool")]


def results(rewrite, kind=object):
    return each_block(
        "tool_result", lambda b: isinstance(b.get("content"), kind) and b.update(content=rewrite(b.get("content"))), CT
    )


def text_beside_result_lost(body):
    for message in body["messages"]:
        if isinstance(message["content"], list):
            message["content"] = [b for b in message["content"] if b["type"] == "tool_result"] or message["content"]


FAULTS = [
    *under(
        "tools.definitions",
        Fault("tools-left-out-on-tk", conversations(lambda chat: chat.tools.clear(), on=TK)),
        Fault("tools-left-out-on-ct", conversations(lambda chat: chat.tools.clear(), on=CT)),
        Fault("only-first-tool", conversations(lambda chat: setattr(chat, "tools", chat.tools[:1]))),
        Fault("tool-name-left-out", each_tool(lambda tool: tool.update(name="tool"))),
        Fault("tool-description-left-out", each_tool(lambda tool: tool.pop("description", None))),
        Fault(
            "tool-description-cut-at-1024",
            each_tool(lambda t: "description" in t and t.update(description=t["description"][:1024])),
        ),
        Fault("input-schema-left-out", each_tool(lambda tool: tool.pop("parameters", None), on=CT)),
        Fault("schema-forced-into-a-struct", schemas(lambda keyword, _: keyword in STRUCT_FIELDS)),
        Fault("schema-loses-definitions", schemas(lambda keyword, _: keyword not in ("$defs", "definitions"))),
        Fault("schema-loses-enums", schemas(lambda keyword, _: keyword != "enum")),
        Fault("schema-loses-property-descriptions", schemas(lambda keyword, _: keyword != "description")),
        Fault("schema-loses-nested-properties", schemas(lambda keyword, depth: keyword != "properties" or not depth)),
    ),
    *under(
        "tools.history",
        Fault("calls-left-out-on-tk", each_message(lambda message: message.pop("tool_calls", None), on=TK)),
        Fault("calls-left-out-beside-text", each_message(lambda m: m["content"] and m.pop("tool_calls", None))),
        Fault("text-left-out-beside-calls", each_message(lambda m: "tool_calls" in m and m.update(content=""))),
        Fault("call-arguments-left-out", each_call(lambda call: call.update(arguments={}))),
        Fault("call-input-left-out-on-ct", each_call(lambda call: call.update(arguments={}), on=CT)),
        Fault("call-name-left-out", each_call(lambda call: call.update(name="tool"))),
        Fault("only-first-call", each_message(first_call_only)),
        Fault("only-first-result", messages(first_result_only)),
        Fault("results-left-out-on-tk", messages(lambda turns: [m for m in turns if m["role"] != "tool"], on=TK)),
        Fault("result-blocks-left-out", results(lambda _: "", list)),
        Fault("result-string-left-out", results(lambda _: "", str)),
        Fault("only-first-block-of-result", results(lambda content: content[:1], list)),
        Fault(
            "error-results-left-out", each_block("tool_result", lambda b: b.get("is_error") and b.update(content=""))
        ),
        Fault("text-left-out-beside-result", bodies(text_beside_result_lost, CT)),
    ),
]
