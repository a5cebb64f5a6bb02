"""The demo models, edited and served."""

import shutil
from pathlib import Path

from regression.edits import in_json
from tokenproof_reference import Catalog, Counter
from tokenproof_reference.app import App
from tokenproof_reference.registry import DEMOS
from tokenproof_reference.server import serving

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
