"""A first draft of the token-counting API, with the mistakes that docs/tutorial.md finds and fixes.

Usage: python server.py MODEL_FOLDER PORT. The folder's name is the model's id, and TOKENPROOF_API_KEY is the key.
"""

import base64
import io
import json
import math
import os
import sys
from collections.abc import Iterator
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import msgspec
from jinja2.sandbox import ImmutableSandboxedEnvironment
from PIL import Image
from tokenizers import Tokenizer

Json = dict[str, Any]

TOKENIZE, COUNT_TOKENS = "/v1/tokenize", "/v1/messages/count_tokens"
MAX_TEXT_BYTES, MAX_BODY_BYTES = 4_000_000, 32 << 20
Image.MAX_IMAGE_PIXELS = None  # only an image's header is read


class TokenizeBody(msgspec.Struct):
    model: str
    text: str | None = None
    messages: list[Json] | None = None
    tools: list[Json] | None = None


class CountTokensBody(msgspec.Struct):
    messages: list[Json]
    model: str = ""
    system: str | list[Json] | None = None
    tools: list[Json] | None = None


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message

    def body(self, path: str) -> Json:
        kind = "authentication_error" if self.status == 401 else "invalid_request_error"
        error = {"error": {"type": kind, "message": self.message}}
        return {"type": "error", **error} if path == COUNT_TOKENS and self.status == 400 else error


class Model:
    def __init__(self, folder: Path) -> None:
        self.id = folder.resolve().name
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        jinja.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        self.template = jinja.from_string((folder / "chat_template.jinja").read_text("utf-8"))

    def require(self, endpoint: str, model_id: str) -> None:
        if model_id.lower() != self.id.lower():
            raise Refusal(400, f"{endpoint} is available for the hosted open models; unknown model: {model_id}")

    def count_text(self, text: str) -> int:
        return len(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def count_chat(self, messages: list[Json], tools: list[Json] | None) -> int:
        turns = [as_turn(message) for message in messages if not is_empty(message)]
        if not turns:
            raise Refusal(400, "there is no message to count")
        prompt = self.template.render(messages=turns, tools=tools)
        return self.count_text(prompt) + sum(image_tokens(image) for each in messages for image in images_of(each))


def parts_of(message: Json) -> list[Json]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(message: Json) -> str:
    return "".join(part["text"] for part in parts_of(message) if part["type"] == "text")


def images_of(message: Json) -> list[Json]:
    images = (part for part in parts_of(message) if part["type"] in ("image", "image_url"))
    return [part.get("source") or part["image_url"] for part in images]


def is_empty(message: Json) -> bool:
    return not (text_of(message) or images_of(message) or message.get("tool_calls"))


def image_tokens(image: Json) -> int:
    url = image.get("url", "data:")
    if not url.startswith("data:"):
        return 1024
    data = base64.b64decode(image.get("data") or url.partition(",")[2])
    width, height = Image.open(io.BytesIO(data)).size
    return math.ceil(width / 28) * math.ceil(height / 28)


def as_turn(message: Json) -> Json:
    """A Chat Completions message, in the form that the template reads."""
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    calls = [{"function": {**each, "arguments": json.loads(each["arguments"] or "{}")}} for each in functions]
    return {"role": message["role"], "content": text_of(message), "tool_calls": calls}


def as_chat_messages(body: CountTokensBody) -> Iterator[Json]:
    yield {"role": "system", "content": body.system}
    for message in body.messages:
        calls = []
        for block in parts_of(message):
            if block["type"] == "tool_result":
                yield {"role": "tool", "content": block.get("content")}
            elif block["type"] == "tool_use":
                calls.append({"function": {"name": block["name"], "arguments": json.dumps(block["input"])}})
        yield {**message, "tool_calls": calls}


def as_chat_tool(tool: Json) -> Json:
    names = {"name": "name", "description": "description", "input_schema": "parameters"}
    return {"type": "function", "function": {new: tool[old] for old, new in names.items() if old in tool}}


def tokenize(model: Model, value: Any) -> Json:
    body = msgspec.convert(value, TokenizeBody)
    model.require("tokenize", body.model)
    if body.text is not None:
        if len(body.text.encode()) > MAX_TEXT_BYTES:
            raise Refusal(413, "text too long")
        return {"model": model.id, "tokens": model.count_text(body.text)}
    if body.messages is None:
        raise Refusal(400, "send `text` or `messages`")
    return {"model": model.id, "tokens": model.count_chat(body.messages, body.tools)}


def count_tokens(model: Model, value: Any) -> Json:
    body = msgspec.convert(value, CountTokensBody)
    model.require("count_tokens", body.model)
    tools = [as_chat_tool(tool) for tool in body.tools or ()]
    return {"input_tokens": model.count_chat(list(as_chat_messages(body)), tools)}


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, model: Model, key: str, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.model, self.key = model, key


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path == "/v1/models":
            self.reply(200, {"data": [{"id": self.server.model.id}]})
        else:
            self.reply(404, Refusal(404, "no such path").body(self.path))

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        try:
            self.reply(200, self.count(path, self.read_body()))
        except Refusal as refusal:
            self.reply(refusal.status, refusal.body(path))

    def count(self, path: str, body: bytes) -> Json:
        endpoint = {TOKENIZE: tokenize, COUNT_TOKENS: count_tokens}.get(path)
        if endpoint is None:
            raise Refusal(404, "no such path")
        key = self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")
        if key != self.server.key:
            raise Refusal(401, "Invalid API key")
        if self.headers.get_content_type() != "application/json":
            raise Refusal(415, "Expected request with `Content-Type: application/json`")
        try:
            return endpoint(self.server.model, msgspec.json.decode(body))
        except (ValueError, LookupError, TypeError, AttributeError, OSError, RecursionError) as error:
            raise Refusal(422, f"Failed to deserialize the JSON body into the target type: {error}") from None

    def read_body(self) -> bytes:
        body = bytearray()
        if self.headers.get("transfer-encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                self.read_into(body, size)
                self.rfile.readline()
            self.rfile.readline()
        else:
            self.read_into(body, int(self.headers.get("content-length", 0)))
        return bytes(body)

    def read_into(self, body: bytearray, size: int) -> None:
        if len(body) + size > MAX_BODY_BYTES:
            self.close_connection = True
            raise Refusal(413, "body too large")
        body += self.rfile.read(size)

    def reply(self, status: int, value: Json) -> None:
        body = json.dumps(value).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    folder, port = sys.argv[1:]
    Server(Model(Path(folder)), os.environ["TOKENPROOF_API_KEY"], int(port)).serve_forever()
