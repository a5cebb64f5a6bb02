import json
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from .. import options
from ..files import write_atomically
from ..settings import load_settings
from ..spec.export import exported_cases
from ..spec.openapi import openapi


def run(arguments: Namespace) -> int:
    settings = replace(load_settings(options.given(arguments)), models=[arguments.model])
    text = json.dumps(openapi() if arguments.what == "openapi" else exported_cases(settings), indent=1) + "\n"
    if arguments.out:
        write_atomically(Path(arguments.out), text)
    else:
        sys.stdout.write(text)
    return 0
