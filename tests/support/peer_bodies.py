"""Small request bodies and model folders for the reference's own tests."""

import base64
import io
import json
import shutil
from pathlib import Path

from PIL import Image

from tokenproof_reference.registry import DEMOS

TK, CT = "/v1/tokenize", "/v1/messages/count_tokens"
USER = {"role": "user", "content": "Hi"}


def chat(*messages, model="demo-chatml", **fields):
    return {"model": model, "messages": list(messages), **fields}


def user(*parts):
    return {"role": "user", "content": [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts]}


def tool(name="f", **fields):
    return {"type": "function", "function": {"name": name, **fields}}


def call(arguments="{}", name="f", call_id="c"):
    made = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [made]}


def result(content="ok", call_id="c"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def picture(kind="PNG", size=(57, 29), **settings):
    Image.new("RGB", size).save(file := io.BytesIO(), kind, **settings)
    return file.getvalue()


def image_part(data, media_type="image/png"):
    url = data if isinstance(data, str) else f"data:{media_type};base64,{base64.b64encode(data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def prompt_of(counter, body, endpoint="tokenize"):
    request = counter.parse(endpoint, json.dumps(body).encode())
    model = counter.catalog.load(counter.resolve(request)).result()
    return "".join(segment.text for segment in model.prompt(request.input))


def model_folder(folder, files=()):
    """demo-chatml's vocabulary, and `files`: each name to its text, or to what it holds as JSON."""
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(DEMOS["demo-chatml"], "tokenizer.json"), folder)
    for name, content in dict(files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return str(folder)
