"""Seeded texts and conversations, for comparing the reference with other implementations."""

import json

# Recent combining marks are left out: versions of Unicode disagree on how to normalise them.
_WORDS = """
the of River riverBank HTTPServer IT'S don't we'LL 'ſ x snake_case a/b ./ ... -- != {"k": <b> & \\ # $ ~
0 7 42 100 2027 1234567 3.14 ٣٤٥٦ ½ Ⅷ ² café cafe\u0301 \u0301 ÅÉ ǅ ʰ İ ß ﬁ Ａｂ ™ € ▁ привет Ελλάς
春眠不觉晓 々 〇 㐀 𠀀 ひらがな カタカナー ，。 한국어 \u1112\u1161\u11ab
नमस्ते ภาษาไทย مرحبا שלום 🙂 👩\u200d👩\u200d👧 🇫🇷 ❤️
"""
PIECES = [
    *_WORDS.split(),
    *[" "] * 12,
    *["  ", "     ", "\n", "\n\n", "\r\n", "\r", "\t", " \n ", "\x0b", "\x0c", "\x1c", "\x85", "\xa0", "\u2028"],
    *["\u3000", "\u200b", "\ufeff", "\xad", "\x00", "\x7f", "\ufffd", "\ue000", "\U0010ffff"],
]


def text(random, most=12, extra=()):
    return "".join(random.choices([*PIECES, *extra], k=random.randint(1, most)))


def value(random, depth=2):
    kinds = [lambda: text(random, 4), lambda: random.choice([0, -7, 2.5, 10**12, True, False, None])]
    if depth:
        kinds.append(lambda: [value(random, depth - 1) for _ in range(random.randint(0, 2))])
        kinds.append(lambda: {key: value(random, depth - 1) for key in random.sample(["z", "a", "é", ".k"], 2)})
    return random.choice(kinds)()


def schema(random, depth=2):
    kinds = [lambda: {"type": random.choice(["string", "integer", "boolean"]), "description": text(random)}]
    kinds.append(lambda: {"type": "string", "enum": [text(random, 2), "other"]})
    if depth:
        kinds.append(lambda: {"type": "array", "items": schema(random, depth - 1)})
        kinds.append(lambda: {"anyOf": [schema(random, depth - 1), {"type": "null"}]})
        kinds.append(lambda: _object(random, depth - 1))
    return random.choice(kinds)()


def _object(random, depth):
    names = random.sample(["path", "limit", "città", "all"], random.randint(1, 3))
    return {"type": "object", "properties": {name: schema(random, depth) for name in names}, "required": names[:1]}


def tool(random, name):
    return {
        "type": "function",
        "function": {"name": name, "description": text(random), "parameters": _object(random, 2)},
    }


def conversation(random, turns=3, systems=0.1, extra=()):
    """`messages` and `tools` as templates take them: content is a string, and call arguments are an object."""

    def say(role, **fields):
        messages.append({"role": role, "content": text(random, extra=extra), **fields})

    def thought():
        return {"reasoning_content": text(random)} if random.random() < 0.4 else {}

    messages, tools = [], [tool(random, f"tool_{n}") for n in range(random.choice([0, 1, 3]))]
    for turn in range(turns):
        if random.random() < (systems if turn else 0.5):
            say("system")
        say("user")
        while tools and random.random() < 0.5:
            calls = [_call(random, f"call_{len(messages)}_{n}", tools) for n in range(random.randint(1, 3))]
            say("assistant", tool_calls=calls, **thought(), **random.choice([{}, {"content": ""}]))
            for call in random.sample(calls, len(calls)):
                say("tool", tool_call_id=call["id"])
        if turn < turns - 1 or random.random() < 0.2:
            say("assistant", **thought())
    return {"messages": messages, "tools": tools}


def _call(random, call_id, tools):
    arguments = {key: value(random) for key in random.sample(["path", "limit", ".dot"], random.randint(0, 3))}
    function = {"name": random.choice(tools)["function"]["name"], "arguments": arguments}
    return {"id": call_id, "type": "function", "function": function}


def as_chat(conversation):
    """The body of /v1/tokenize, without `model`."""
    body = json.loads(json.dumps(conversation))
    for message in body["messages"]:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = json.dumps(call["function"]["arguments"], ensure_ascii=False)
    return body


def as_messages(conversation):
    """The body of /v1/messages/count_tokens, without `model`."""
    functions = [tool["function"] for tool in conversation["tools"]]
    tools = [{"name": f["name"], "description": f["description"], "input_schema": f["parameters"]} for f in functions]
    return {"messages": [_turn(message) for message in conversation["messages"]], "tools": tools}


def _turn(message):
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
        return {"role": "user", "content": [result]}
    blocks = [{"type": "thinking", "thinking": message["reasoning_content"]}] if "reasoning_content" in message else []
    blocks.append({"type": "text", "text": message["content"]})
    for call in message.get("tool_calls", ()):
        name, arguments = call["function"].values()
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    return {"role": message["role"], "content": blocks}
