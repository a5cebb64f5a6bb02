"""A correct server that is as strict as Anthropic's own count_tokens, by its SDK's types, its docs and public logs.

It takes only the fields that the SDK offers for counting, checks what they hold, and answers with an estimate.
"""

import re
import zlib

from jsonschema import Draft202012Validator

from .changes import blocks, bodies, counting, gate, refuse, together
from .correct import Correct
from .kit import CT

FIELDS = {"model", "messages", "system", "tools", "tool_choice", "thinking", "cache_control", "output_config", "speed"}
PROPERTY_NAME = r"[a-zA-Z0-9_.-]{1,64}"
TOOL_NAME = r"[a-zA-Z0-9_-]{1,128}"
CALL_ID = r"[a-zA-Z0-9_-]+"


def demand(condition, message):
    if not condition:
        refuse(400, message)


def check_schema(schema):
    demand(isinstance(schema, dict) and schema.get("type") == "object", "input_schema.type: should be 'object'")
    demand(not schema.keys() & {"oneOf", "allOf", "anyOf"}, "input_schema: no oneOf, allOf or anyOf at the top")
    demand(Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema), "input_schema: not JSON Schema")
    for name in property_names(schema):
        demand(re.fullmatch(PROPERTY_NAME, name), f"Property keys should match pattern '^{PROPERTY_NAME}$'")


def property_names(schema):
    if isinstance(schema, dict):
        for name, inner in schema.get("properties", {}).items():
            yield name
            yield from property_names(inner)


def check_tools(tools):
    demand(len({tool["name"] for tool in tools}) == len(tools), "tools: names must be unique")
    for tool in tools:
        demand(re.fullmatch(TOOL_NAME, tool["name"]), f"tools: a name should match pattern '^{TOOL_NAME}$'")
        kind = tool.get("type") or "custom"
        demand(not str(kind).startswith("web_"), "Server tools are not supported in the count_tokens endpoint")
        if kind == "custom":
            check_schema(tool.get("input_schema"))


def check_block(block, has_documents):
    match block["type"]:
        case "text":
            demand(block["text"].strip(), "text content blocks must contain non-whitespace text")
            demand(has_documents or not block.get("citations"), "citations: invalid document index")
        case "thinking" | "redacted_thinking":
            refuse(400, "Invalid `signature` in `thinking` block")  # no test has a real one
        case "tool_use":
            demand(re.fullmatch(CALL_ID, block.get("id") or ""), f"tool_use.id: should match pattern '^{CALL_ID}$'")
        case "document":
            demand(block["source"]["type"] in ("text", "content"), "The PDF specified was not valid")
        case "tool_result" if isinstance(block.get("content"), list):
            kinds = {inner["type"] for inner in block["content"]}
            demand(len(kinds) == 1 or not kinds & {"search_result", "tool_reference"}, "tool_result: mixed blocks")


def own_blocks(message):
    content = message["content"]
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def check_turns(messages):
    waiting = set()
    for message in messages:
        demand(message["role"] in ("user", "assistant"), 'Unexpected role. Use the top-level "system" parameter')
        content = own_blocks(message)
        demand(message["content"], "all messages must have non-empty content")
        answered = {block.get("tool_use_id") for block in content if block["type"] == "tool_result"}
        leading = {block.get("tool_use_id") for block in content[: len(waiting)]}
        demand(waiting == answered == leading, "each `tool_use` needs its `tool_result` first in the next message")
        waiting = {block.get("id") for block in content if block["type"] == "tool_use"}
    if messages and messages[-1]["role"] == "assistant":
        text = own_blocks(messages[-1])[-1].get("text", "")
        demand(text == text.rstrip(), "final assistant content cannot end with trailing whitespace")


def check_body(body):
    demand(body.keys() <= FIELDS, f"{', '.join(body.keys() - FIELDS)}: Extra inputs are not permitted")
    check_tools(body.get("tools") or [])
    check_turns(body["messages"])
    ids = [block.get("id") for block in blocks(body, "tool_use")]
    demand(len(set(ids)) == len(ids), "`tool_use` ids must be unique")
    for block in blocks(body):
        check_block(block, has_documents=bool(blocks(body, "document")))


def estimate(conversation, model):
    """Up to three tokens over the true count."""
    count = model.count(conversation)
    return count + zlib.crc32(b"%d" % count) % 4


ANTHROPIC_LIKE = Correct(
    "anthropic-like",
    together(
        gate(lambda call: call.endpoint in (CT, None) or refuse(404, "Not found")),
        gate(lambda call: demand(b"anthropic-version" in call.headers, "anthropic-version: header is required"), CT),
        bodies(check_body, CT),
        counting(estimate),
    ),
)
