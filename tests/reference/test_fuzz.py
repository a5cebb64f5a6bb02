"""Whatever a body holds, the answer is a count or a refusal."""

import json
from random import Random

import pytest

from support.peer_bodies import CT, TK, USER, call, chat, image_part, model_folder, picture, result, user
from support.peer_inputs import as_chat, as_messages, conversation
from tokenproof_reference import ApiError, Catalog, Counter

ODD = [None, True, 0, -1, 1.5, 10**30, 1e308, "", " ", "\ud800", "\x00", "a" * 300, [], {}, [[]], [None], [{}], [""]]
ODD += ["system", "user", "assistant", "tool", "text", "image", "image_url", "tool_use", "tool_result", "document"]
ODD += ['{"a": "\\ud800"}', '{"a": 1e999}', '{"a": %s}' % ("9" * 5000), "[1]", '{"a":' * 500 + "1" + "}" * 500]
ODD += [{"$ref": "#"}, {"$ref": "#/$defs/a"}, {"type": ["string", "null"]}, {"enum": []}, {"anyOf": [True]}, "data:,%"]
KEYS = ["type", "name", "content", "tool_calls", "function", "source", "id", "items", "$defs", "default", "strict"]


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def mutated(random, body):
    for _ in range(random.randint(1, 3)):
        places = list(slots(body)) or [(body, "messages")]
        (parent, key), (donor, donated) = random.choice(places), random.choice(places)
        new = json.loads(json.dumps(random.choice(ODD) if random.random() < 0.6 or not body else donor[donated]))
        match random.randrange(4):
            case 0 if body:
                del parent[key]
            case 1 if isinstance(parent, dict):
                parent[random.choice(KEYS)] = new
            case _:
                parent[key] = new
    return body


def bodies(random, models, how_many):
    for _ in range(how_many):
        endpoint, form = random.choice([("tokenize", as_chat), ("count_tokens", as_messages)])
        body = mutated(random, form(conversation(random, random.randint(1, 2))))
        yield endpoint, json.dumps({**body, "model": random.choice(models)}).encode()


def status(count, body):
    try:
        return 200 if count(body) > 0 else None
    except ApiError as error:
        error.message.encode()
        return error.status


def test_mutated_bodies_on_the_twelve(twelve):
    seen = {status(getattr(twelve, endpoint), body) for endpoint, body in bodies(Random(7), twelve.catalog.ids, 8000)}
    assert seen == {200, 400, 422}


def test_mutated_bytes_over_http(client):
    random, seen = Random(8), set()
    for endpoint, body in bodies(random, ["demo-chatml", "demo-tagged"], 800):
        at = random.randrange(len(body))
        sent = random.choice([body, body, body[:at], body[:at] + random.randbytes(2) + body[at:]])
        path = TK if endpoint == "tokenize" else CT
        seen.add(client.post(path, content=sent, headers={"content-type": "application/json"}).status_code)
    assert seen == {200, 400, 422}


def test_odd_call_arguments(twelve):
    bodies = [
        chat(USER, call(odd), result(), model=m) for odd in ODD if isinstance(odd, str) for m in twelve.catalog.ids
    ]
    assert {status(twelve.tokenize, json.dumps(body).encode()) for body in bodies} == {200, 400}


def test_broken_images(demo):
    random, seen = Random(9), set()
    files = [picture(kind) for kind in ("PNG", "JPEG", "GIF", "WEBP")] + [picture("WEBP", lossless=True)]
    for _ in range(3000):
        data = bytearray(random.choice(files)[: random.choice([12, 24, 30, 170, 999])])
        for _ in range(random.randint(0, 4)):
            data[random.randrange(len(data))] = random.choice([0, 255, random.randrange(256)])
        url = image_part(bytes(data))["image_url"]["url"]
        url = random.choice([url, url, url[:-3], url + "é", url.replace(";base64", "")])
        seen.add(status(demo.tokenize, chat(user("Hi", image_part(url)))))
    assert seen == {200, 400}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (r"{{ '\ud800' }}", 400),
        (r"{{ raise_exception('\ud800') }}", 400),
        ("{{ 1 / 0 }}", 400),
        ("{{ 10 ** (messages | length * 9000) }}", 400),
        ("{{ missing | tojson }}", 400),
        (r"{{ '\x00' }}{{ none }}{{ messages }}{{ range }}", 200),
        ("{# nothing #}", 200),
    ],
)
def test_odd_templates(serve, tmp_path, template, expected):
    client = serve(Counter(Catalog({"odd": model_folder(tmp_path, {"chat_template.jinja": template})})))
    assert client.post(TK, json=chat(user("a", "b"), model="odd")).status_code == expected
