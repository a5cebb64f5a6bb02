"""Servers that trip over a keyword, a reference or a name in a tool."""

import re

from ..changes import conversations, each_call, each_message, each_tool, together
from ..correct import with_template
from .fault import Fault, under
from .tidying import without_key


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from objects_in(inner)


def each_schema(edit):
    return each_tool(lambda tool: [edit(schema) for schema in objects_in(tool.get("parameters"))])


def keyword_lost(keyword):
    return each_schema(lambda schema: schema.pop(keyword, None))


def items_assumed(schema):
    return schema.get("type") == "array" and schema["items"]


def enum_assumed_to_be_text(schema):
    return isinstance(schema.get("enum"), list) and ", ".join(schema["enum"])


def zeros_left_out(schema):
    for keyword in [keyword for keyword, value in schema.items() if value == 0]:
        del schema[keyword]


def references_inlined(tool):
    """Never ends on a definition that points to itself."""
    definitions = tool.get("parameters", {}).pop("$defs", {})

    def inlined(value):
        if isinstance(value, list):
            return [inlined(item) for item in value]
        if not isinstance(value, dict):
            return value
        if (name := str(value.get("$ref")).removeprefix("#/$defs/")) in definitions:
            return inlined(definitions[name])
        return {key: inlined(item) for key, item in value.items()}

    tool.update(inlined(tool))


def tools_named_like_built_in_ones_skipped(chat):
    chat.tools = [tool for tool in chat.tools if tool["function"]["name"] != "web_search"]


def ids_made_safe(message):
    for holder, key in [(message, "tool_call_id"), *((call, "id") for call in message.get("tool_calls", ()))]:
        if key in holder:
            holder[key] = re.sub("[.:]", "_", holder[key])


def hyphens_replaced(function):
    function["name"] = function["name"].replace("-", "_")


FAULTS = [
    *under(
        "tools.definitions",
        Fault("array-without-items-crashes", each_schema(items_assumed)),
        Fault("enum-of-numbers-crashes", each_schema(enum_assumed_to_be_text)),
        Fault("zero-and-false-left-out-of-schemas", each_schema(zeros_left_out)),
        *(
            Fault(f"schema-loses-{keyword.lstrip('$')}", keyword_lost(keyword))
            for keyword in ("$schema", "exclusiveMinimum", "prefixItems", "propertyNames", "uniqueItems")
        ),
        Fault("references-inlined", each_tool(references_inlined)),
        Fault("property-named-proto-lost", each_tool(lambda tool: tool.update(without_key(tool, "__proto__")))),
        Fault("tool-named-web-search-skipped", conversations(tools_named_like_built_in_ones_skipped)),
    ),
    *under(
        "tools.history",
        Fault("argument-named-self-lost", each_call(lambda call: call.update(without_key(call, "self")))),
        Fault("inner-argument-named-password-lost", each_call(lambda c: c.update(without_key(c, "password")))),
    ),
    *under(
        "count.own-template",
        Fault("call-ids-made-safe", each_message(ids_made_safe), sources=with_template("call-ids")),
        Fault("hyphens-in-tool-names-replaced", together(each_tool(hyphens_replaced), each_call(hyphens_replaced))),
    ),
]
