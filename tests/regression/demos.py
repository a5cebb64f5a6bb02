"""The demo models, edited and served."""

import json
import shutil
from pathlib import Path

from tokenizers import Tokenizer

from regression.edits import in_json
from tokenproof_reference import DEMOS, ApiError, App, Catalog, Counter, serving

KEY = "secret-key"
CHATML, TAGGED = "demo-chatml", "demo-tagged"
LOWERCASE = in_json("tokenizer.json", lambda file: file.update(normalizer={"type": "Lowercase"}))


def edited(*edits, name="edited"):
    folder = shutil.copytree(DEMOS[CHATML], Path.cwd() / name)
    for edit in edits:
        edit(folder)
    return folder


def server(folder=None, only=(CHATML,), without=None):
    """`without` is a path that the server lacks."""
    app = App(Counter(Catalog({CHATML: str(folder)} if folder else {}, only=only)), KEY)

    async def routed(scope, receive, send):
        await app({**scope, "path": "/nowhere"} if scope["path"] == without else scope, receive, send)

    return serving(routed)


def answering(answer):
    """A server of `answer(path, body)`, which gives a status and a JSON value."""

    async def app(scope, receive, send):
        content, more = b"", True
        while more:
            message = await receive()
            content, more = content + message.get("body", b""), message.get("more_body")
        status, reply = answer(scope["path"], json.loads(content or b"{}"))
        reply = json.dumps(reply).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": reply})

    return serving(app)


def altered(change, folder=None):
    """The provider's routes for both demo models, with `change(body, status, reply)` applied to each answer."""
    counter = Counter(Catalog({CHATML: str(folder)} if folder else {}))

    def answer(path, body):
        try:
            if path == "/v1/tokenize":
                return change(body, 200, {"tokens": counter.tokenize(body)})
            if path == "/v1/messages/count_tokens":
                return change(body, 200, {"input_tokens": counter.count_tokens(body)})
        except ApiError as error:
            return change(body, 400, {"error": {"message": error.message}})
        return (200, {"data": [{"id": CHATML}]}) if path == "/v1/models" else (404, {})

    return answering(answer)


def written(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def json_lines(entries):
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


def library_count(folder, text):
    """By the tokenizers library alone."""
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json").compile()
    return len(tokenizer.encode(text, add_special_tokens=False))
