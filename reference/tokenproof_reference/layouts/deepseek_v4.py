"""DeepSeek-V4's prompt, from the maker's `deepseek-recipe`.

Options: `thinking` (true), `reasoning_effort` ("low", which adds no preamble), `add_generation_prompt` (true).
"""

import deepseek_recipe as recipe
import msgspec

from ..conversation import Conversation, Json, Prompt, Segment
from ..errors import ApiError, refused_by_template
from .forms import with_string_arguments

MAX_TOOLS_BYTES = 8 << 20  # the package compiles each schema, at over 100 bytes of memory a byte if it is deep
_ENCODING = recipe.DeepseekV4Encoding()
_CONVERSION = recipe.ConversionOptions()
_REPLY_OPENING = 2  # the assistant's token, then the start or the end of thinking


def render(conversation: Conversation, options: Json) -> Prompt:
    tools = msgspec.json.encode(conversation.tools or None)
    if len(tools) > MAX_TOOLS_BYTES:
        raise ApiError(400, f"`tools` may hold at most {MAX_TOOLS_BYTES:,} bytes for this model")
    body: Json = {
        "model": "DeepSeek-V4-Pro",  # the only V4 name that the package knows; Flash has the same layout
        "messages": [_as_sent(message) for message in conversation.messages],
        "tools": msgspec.Raw(tools),
    }
    if options.get("thinking", True):
        body["reasoning_effort"] = options.get("reasoning_effort", "low")
    else:
        body["reasoning_effort"] = "none"
    try:
        converted = recipe.ChatCompletionRequest(msgspec.json.encode(body)).convert(_CONVERSION)
        rendered = _ENCODING.render_conversation(converted.conversation)
    except (recipe.ConversionError, ValueError) as error:
        raise refused_by_template(error) from None
    text, prompt, at = rendered.prompt, [], 0
    for start, end in rendered.special_ranges:
        if start > at:
            prompt.append(Segment(text[at:start], True))
        prompt.append(Segment(text[start:end]))
        at = end
    if at < len(text):
        prompt.append(Segment(text[at:], True))
    return prompt if options.get("add_generation_prompt", True) else prompt[:-_REPLY_OPENING]


def _as_sent(message: Json) -> Json:
    if message["role"] == "tool":
        return {"tool_call_id": "", **message}
    if "tool_calls" not in message:
        return message
    return {**message, "tool_calls": with_string_arguments(message["tool_calls"])}
