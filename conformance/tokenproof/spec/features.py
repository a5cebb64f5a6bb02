"""What a request holds, in plain words. Findings name their trigger with these, and are joined by them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..model.exchange import Request

Features = frozenset[str]
Leaf = tuple[Features, Any]

TEXT = "a bare text"
CHAT = "messages"
SYSTEM = "a system prompt"
USER = "a user's turn"
ASSISTANT = "an assistant's turn"
PARTS = "content as a list of parts"
TOOLS = "tools"
CALL = "a tool call"
RESULT = "a tool result"
IMAGE = "an image"
LONG = "more than 30 KB"
BROAD = (CHAT, TEXT, USER, ASSISTANT, SYSTEM, PARTS, TOOLS, CALL, RESULT, IMAGE, LONG)
"""From the plainest up. All other features are kinds of these."""
OTHER_CASE = "a model id in another letter case"
RULES_OF_FEATURES = {
    SYSTEM: ["system.forms", "roles.counted"],
    ASSISTANT: ["roles.counted"],
    PARTS: ["roles.counted"],
    TOOLS: ["tools.definitions"],
    CALL: ["tools.history"],
    RESULT: ["tools.history"],
    IMAGE: ["image.patches"],
    LONG: ["count.whole"],
    f"a list of parts in {SYSTEM}": ["system.forms"],
    OTHER_CASE: ["models.case"],
    "a developer message": ["roles.developer"],
    "an empty message": ["roles.empty"],
    "an empty text": ["text.empty"],
    "`messages` beside `text`": ["text.precedence"],
    "`tools` beside `text`": ["text.no-tools"],
    "an image given by URL": ["image.url"],
    "a special token's spelling": ["text.any"],
    "a character beyond U+FFFF": ["text.any"],
    "text beyond ASCII": ["text.any"],
    "a blank text": ["text.any"],
    "`cache_control` on a block": ["compat.real-body"],
    "more than 2 MiB": ["limits.body"],
}
"""The rules that are about a feature, the narrowest first."""

_SIZES = {LONG: 30_000, "more than 300 KB": 300_000, "more than 1 MB": 10**6, "more than 2 MiB": 2 << 20}
_SIZES |= {"more than 4 MB": 4_000_100, "more than 16 MiB": 16 << 20}
_ROLES = {"system": SYSTEM, "developer": "a developer message", "user": USER, "assistant": ASSISTANT, "tool": RESULT}
_IN_TEXT = {
    "text beyond ASCII": re.compile(r"[^\x00-\x7f]"),
    "a character beyond U+FFFF": re.compile("[\U00010000-\U0010ffff]"),
    "a NUL character": re.compile("\0"),
    "a special token's spelling": re.compile(r"<\||</?s>"),
    "white space around a text": re.compile(r"\A\s|\s\Z"),
    "a blank text": re.compile(r"\A\s+\Z"),
    "a long run of one character": re.compile(r"\A(.)\1{1999}", re.DOTALL),
}
_TEXT_BESIDE = {"tool_use": "text beside a tool call", "tool_result": "text beside a tool result"}
_IMAGE_TYPE = re.compile(r"(?:data:)?image/(\w+)")
_SCHEMAS_BY_NAME = ("properties", "$defs", "definitions", "patternProperties", "dependentSchemas")
_DATA_KEYWORDS = ("enum", "const", "default", "examples", "required")


def features(request: Request) -> Features:
    return _analysed(request)[0]


def differing(before: Request, after: Request) -> Features:
    """The features of whatever one of the two has and the other lacks."""
    old, new = _analysed(before)[1], _analysed(after)[1]
    changed = {leaf[0] for leaf in old.keys() | new.keys() if old[leaf] != new[leaf]}
    return frozenset().union(*changed)


def narrowest(found: Features) -> list[str]:
    """The most telling first."""
    return sorted(found, key=lambda feature: (-BROAD.index(feature) if feature in BROAD else -len(BROAD), feature))


@lru_cache(50_000)
def _analysed(request: Request) -> tuple[Features, Counter[Leaf]]:
    leaves = Counter([*_on_the_wire(request), *_in_body(request.value or {})])
    return frozenset().union(*(found for found, _ in leaves)), leaves


def _leaf(value: Any, *found: str) -> Leaf:
    return frozenset(found), value if isinstance(value, str) else repr(value)


def _on_the_wire(request: Request) -> Iterator[Leaf]:
    for name, value in request.headers:
        yield _leaf(value, f"no `{name}` header" if value is None else f"its own `{name}` header")
    if request.model_in_other_case:
        yield _leaf(request.model, OTHER_CASE)
    if request.query:
        yield _leaf(request.query, "a query in the URL")
    if request.chunked:
        yield _leaf(True, "a chunked body")
    if request.value is None:
        yield _leaf(request.body, "a body that is not plain JSON")
    yield from (_leaf(True, name) for name, size in _SIZES.items() if request.size > size)


def _in_body(body: dict[str, Any]) -> Iterator[Leaf]:
    for name, value in body.items():
        is_beside_text = name in ("messages", "tools") and isinstance(body.get("text"), str)
        for found, content in _in_field(name, value):
            yield found | {f"`{name}` beside `text`"} if is_beside_text else found, content


def _in_field(name: str, value: Any) -> Iterator[Leaf]:
    if name == "text":
        yield from _in_text(value, TEXT)
    elif name == "system":
        yield from _in_content(value, CHAT, SYSTEM)
    elif name == "messages" and _are_objects(value):
        yield from _in_messages(value)
    elif name == "tools" and value and _are_objects(value):
        for position, tool in enumerate(value):
            yield from _in_tool(tool, TOOLS, *(["several tools"] if position else []))
    elif name != "model":
        yield _leaf(value, f"an empty `{name}`" if value in (None, "", []) else f"`{name}`")


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _in_text(text: Any, *place: str) -> Iterator[Leaf]:
    if not isinstance(text, str) or not text:
        yield _leaf(text, *place, "an empty text")
        return
    ends = text if len(text) < 4000 else text[:2000] + text[-2000:]
    yield _leaf(text, *place, *(name for name, pattern in _IN_TEXT.items() if pattern.search(ends)))


def _in_messages(messages: list[dict[str, Any]]) -> Iterator[Leaf]:
    previous = ""
    for position, message in enumerate(messages):
        role = str(message.get("role"))
        place = [CHAT, _ROLES.get(role, "an unknown role")]
        if role == previous:
            place.append("several tool results" if role == "tool" else "two turns of one role in a row")
        if role in ("system", "developer") and position:
            place.append("a system message that is not the first")
        if role == "assistant" and position == len(messages) - 1:
            place.append("an assistant's turn at the end")
        if position >= 50:
            place.append("more than 50 messages")
        yield from _in_message(message, *place)
        previous = role


def _in_message(message: dict[str, Any], *place: str) -> Iterator[Leaf]:
    content, calls = message.get("content"), message.get("tool_calls")
    if not content:
        yield _leaf(content, *place, "a tool call without text" if calls else "an empty message")
    else:
        yield from _in_content(content, *place, *(["text beside a tool call"] if calls else []))
    for name, value in message.items():
        if name == "tool_calls" and value and _are_objects(value):
            for position, call in enumerate(value):
                function = call["function"] if isinstance(call.get("function"), dict) else {}
                yield from _in_call(position, call.get("id"), function.get("name"), function.get("arguments"))
        elif name == "reasoning_content":
            yield _leaf(value, *place, "earlier reasoning")
        elif name not in ("role", "content", "tool_call_id"):
            yield _leaf(value, *place, f"`{name}` on a message")


def _in_call(position: int, call_id: Any, name: Any, arguments: Any) -> Iterator[Leaf]:
    place = [CHAT, CALL, *(["several calls in one turn"] if position else [])]
    yield _leaf(call_id, *place, "a call's id")
    yield _leaf(name, *place, "a call's name")
    yield _leaf(arguments, *place, "a call's arguments")


def _in_content(content: Any, *place: str) -> Iterator[Leaf]:
    if not _are_objects(content):
        yield from _in_text(content, *place)
        return
    if RESULT in place:  # whatever the parts are
        yield _leaf(True, *place, f"a list of parts in {RESULT}")
    kinds: Counter[str] = Counter()
    present = {str(block.get("type")) for block in content}
    beside = [feature for kind, feature in _TEXT_BESIDE.items() if kind in present]
    for block in content:
        kind = str(block.get("type"))
        yield from _in_block(block, kind, kinds[kind], beside, *place)
        kinds[kind] += 1


def _in_block(block: dict[str, Any], kind: str, position: int, beside: list[str], *place: str) -> Iterator[Leaf]:
    """`position` counts the earlier blocks of its kind. `beside` names the neighbours that a text would have."""
    if kind == "text":
        later = ["several text parts"] if position else []
        later += [f"a list of parts in {role}" for role in (SYSTEM, USER, ASSISTANT, RESULT) if role in place]
        yield from _in_text(block.get("text"), *place, PARTS, *later, *beside)
    elif kind in ("image", "image_url"):
        yield from _in_image(block.get("source", block.get("image_url")), position, RESULT in place)
    elif kind == "tool_use":
        yield from _in_call(position, block.get("id"), block.get("name"), block.get("input"))
    elif kind == "tool_result":
        yield from _in_content(block.get("content"), CHAT, RESULT, *(["several tool results"] if position else []))
    else:
        yield _leaf(block, *place, "earlier reasoning" if kind == "thinking" else f"a `{kind}` block")
    for name in block.keys() & {"cache_control", "citations", "is_error"}:
        yield _leaf(block[name], CHAT, f"`{name}` on a block")


def _in_image(source: Any, position: int, in_result: bool) -> Iterator[Leaf]:
    fields = source if isinstance(source, dict) else {"url": source}
    inline = _IMAGE_TYPE.match(str(fields.get("media_type", fields.get("url")))[:40])
    found = [CHAT, IMAGE, f"a {inline[1].upper()} image" if inline else "an image given by URL"]
    if position:
        found.append("several images")
    if in_result:
        found += [RESULT, "an image in a tool result"]
    if "detail" in fields:
        found.append("an image's `detail`")
    yield _leaf(fields.get("data", fields.get("url")), *found)


def _in_tool(tool: dict[str, Any], *place: str) -> Iterator[Leaf]:
    function = tool["function"] if isinstance(tool.get("function"), dict) else tool
    if "description" not in function:
        yield _leaf(None, *place, "a tool without a description")
    if not function.keys() & {"parameters", "input_schema"}:
        yield _leaf(None, *place, "a tool without a schema")
    for name, value in function.items():
        if name in ("parameters", "input_schema"):
            yield from _in_schema(value, 0, *place, "a tool's schema")
        elif name in ("name", "description"):
            yield _leaf(value, *place, f"a tool's {name}")
        else:
            yield _leaf(value, *place, f"`{name}` on a tool")


def _in_schema(schema: Any, depth: int, *place: str) -> Iterator[Leaf]:
    if isinstance(schema, list):
        for item in schema:
            yield from _in_schema(item, depth, *place)
    elif not isinstance(schema, dict) or not schema:
        yield _leaf(schema, *place)
    else:
        if schema.get("type") == "array" and "items" not in schema:
            yield _leaf(None, *place, "an array without `items` in a tool's schema")
        for keyword, value in schema.items():
            yield from _under_keyword(keyword, value, depth, *place)


def _under_keyword(keyword: str, value: Any, depth: int, *place: str) -> Iterator[Leaf]:
    if keyword == "properties":
        place += ("nested properties in a tool's schema",) if depth else ()
    elif keyword == "type":
        place += ("a list of types in a tool's schema",) if isinstance(value, list) else ()
    else:
        place += (f"`{keyword}` in a tool's schema",)
    if keyword in _SCHEMAS_BY_NAME and isinstance(value, dict):
        for name, inner in value.items():
            yield _leaf(name, *place, "a property's name")
            yield from _in_schema(inner, depth + 1, *place)
    elif keyword in _DATA_KEYWORDS:
        yield _leaf(value, *place)
    else:
        yield from _in_schema(value, depth, *place)
