from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..errors import SetupError
from ..exact.from_files import load_files
from ..exact.recording import as_json, record
from ..exact.records import FOLDER
from ..files import shown, write_atomically
from ..settings import load_settings
from ..spec.api import provider_models
from ..text import counted, printable
from . import options


def run(arguments: Namespace) -> int:
    settings = replace(load_settings(options.given(arguments)), exact=True)
    models = settings.models or list(settings.tokenizers) or provider_models()
    for model in (*models, *settings.tokenizers):
        if model not in provider_models():
            raise SetupError(f"{printable(model)} is not a hosted model: keep its counts with `tokenproof snapshot`")
    for model in models:
        made = record(load_files(settings, [model])[model], arguments.rebuilt_from)
        path = Path(arguments.out or FOLDER, f"{made.model}.json")
        write_atomically(path, as_json(made))
        print(f"Wrote {shown(path)}: {counted(len(made.texts), 'text')} and {counted(len(made.chats), 'chat')}.")
        if not made.chats:
            print("  Chats are recorded only from the upstream template, which these files do not hold.")
    return 0
