"""No text is lost to a form that a template, or an endpoint, does not expect."""

import pytest

from support.peer_bodies import USER, call, chat, image_part, model_folder, picture, prompt_of, result, tool, user
from tokenproof_reference import Catalog, Counter

GLM = "GLM-5.2-3BIT-REAP"
EACH_PART = "{% for part in m.content %}[{{ part.text }}]{% endfor %}"
ARGUMENTS = "{% for c in m.tool_calls %}{{ '(' + c.function.arguments + ')' }}{% endfor %}"
PARTS = user("a", "b")
REPLY = {"role": "assistant", "content": "Yes"}


@pytest.mark.parametrize(
    ("prints", "messages", "prompt"),
    [
        (EACH_PART, [USER, REPLY, PARTS], "[Hi][Yes][a][b]"),
        ("[{{ m.content[0].text }}]", [USER, PARTS], "[Hi][ab]"),
        ("[{{ m.content }}]", [PARTS], "[ab]"),
        ("{{ m.content | tojson }}", [PARTS], '"ab"'),
        ("[{{ m.content if m.content is string else m.content[0].text }}]", [PARTS], "[ab]"),
        (
            f"{{% if m.role == 'user' %}}{EACH_PART}{{% else %}}{{{{ m.content }}}}{{% endif %}}",
            [USER, REPLY],
            "[Hi]Yes",
        ),
        ("{{ m.content }}" + ARGUMENTS, [USER, call('{"k":"é"}'), result()], 'Hi({"k": "é"})ok'),
        ("{% if m.content is none %}" + ARGUMENTS + "{% else %}{{ m.content }}{% endif %}", [USER, call()], "Hi({})"),
    ],
)
def test_a_template_gets_the_form_that_it_reads(tmp_path, prints, messages, prompt):
    files = {"chat_template.jinja": "{% for m in messages %}" + prints + "{% endfor %}"}
    counter = Counter(Catalog({"demo-chatml": model_folder(tmp_path, files)}))
    assert prompt_of(counter, chat(*messages)) == prompt


@pytest.mark.parametrize("read_as", ["reasoning_content", "thinking", "reasoning"])
def test_reasoning_reaches_the_template_under_any_name(tmp_path, read_as):
    files = {"chat_template.jinja": f"{{% for m in messages %}}{{{{ m.{read_as} }}}}{{% endfor %}}"}
    counter = Counter(Catalog({"demo-chatml": model_folder(tmp_path, files)}))
    for sent_as in "reasoning_content", "thinking", "reasoning":
        assert prompt_of(counter, chat(USER, REPLY | {sent_as: "Hm"})) == "Hm"
    blocks = {**user({"type": "thinking", "thinking": "Hm"}, "Yes"), "role": "assistant"}
    assert prompt_of(counter, chat(USER, blocks), "count_tokens") == "Hm"


def test_count_tokens_counts_a_chat_completions_body_whole(demo):
    messages = [user("Hi", image_part(picture())), call('{"k": 1}') | {"content": None}, result(), REPLY]
    messages.append({"role": "assistant", "content": [{"type": "refusal", "refusal": "No"}]})
    tools = [tool(description="Does it")]
    as_chat = chat({"role": "system", "content": "Be brief"}, *messages, tools=tools)
    mixed = chat(*messages, system="Be brief", tools=tools)
    assert prompt_of(demo, mixed, "count_tokens") == prompt_of(demo, as_chat)
    assert demo.count_tokens(mixed) == len(demo.tokens(as_chat)) + 3 * 2


def test_tokenize_counts_anthropic_blocks(demo):
    image = {"type": "image", "source": {"type": "url", "url": "https://pictures.invalid/a"}}
    use = {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {"k": 1}}]}
    answer = user({"type": "tool_result", "tool_use_id": "c", "content": "ok"})
    expected = demo.tokenize(chat(USER, call('{"k": 1}'), result())) + 1024
    assert demo.tokenize(chat(user("Hi", image), use, answer)) == expected


@pytest.mark.parametrize("setting", [{"defer_loading": True}, {"defer_loading": False}])
def test_a_deferred_tool_counts_the_same_on_both_endpoints(twelve, setting):
    schema = {"type": "object", "properties": {"a": {"type": "string"}}}
    function = tool(description="Finds tides", parameters=schema, **setting)
    anthropic = {"name": "f", "description": "Finds tides", "input_schema": schema, **setting}
    for model in twelve.catalog.ids:
        expected = twelve.tokenize(chat(USER, tools=[function], model=model))
        assert twelve.count_tokens(chat(USER, tools=[anthropic], model=model)) == expected, model


def test_glm_prints_a_deferred_tool_only_where_a_result_loads_it(twelve):
    tools = [{"name": "search"}, {"name": "tides", "description": "Finds tides", "defer_loading": True}]
    assert "Finds tides" not in prompt_of(twelve, chat(USER, tools=tools, model=GLM), "count_tokens")
    found = user({"type": "tool_reference", "tool_name": "tides"}, "and a note")["content"]
    loads = user({"type": "tool_result", "tool_use_id": "c", "content": found})
    prompt = prompt_of(twelve, chat(USER, call(name="search"), loads, tools=tools, model=GLM), "count_tokens")
    assert '<tool_response><tools>\n{"name": "tides", "description": "Finds tides"' in prompt
    assert "and a note" in prompt
