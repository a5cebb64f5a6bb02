"""Chat Completions bodies, one for each form that a translation into another format must carry."""

from .peer_bodies import USER, call, chat, result, tool, user

SCHEMA = {"type": "object", "properties": {"harbour": {"type": "string"}}}
TOOL = tool(description="Gives the tides", parameters=SCHEMA)
PART = {"type": "text", "text": "High water is at six."}


def tool_round(answer="At six.", **turn):
    return chat(USER, {**call('{"harbour": "Brest"}'), **turn}, result(answer), tools=[TOOL])


TEXT_CHATS = {
    "user": chat(USER),
    "system": chat({"role": "system", "content": "Be brief."}, USER),
    "parts": chat(user(PART, PART)),
    "reply": chat(USER, {"role": "assistant", "content": "Hello."}, USER),
    "reply as parts": chat(USER, {"role": "assistant", "content": [PART]}, USER),
    "empty reply": chat(USER, {"role": "assistant", "content": ""}, USER),
    "tool with only a name": chat(USER, tools=[tool()]),
    "call": tool_round(content=None),
    "call with text": tool_round(content="I will look."),
    "call with reasoning": tool_round(content="I will look.", reasoning_content="The table will say."),
    "result as parts": tool_round([PART]),
}
