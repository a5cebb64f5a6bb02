import json
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..files import write_atomically
from ..model.model_id import ModelId
from ..report.files import require_room_for_export
from ..settings import load_settings
from ..spec.api import api
from ..spec.export import exported_cases
from ..spec.openapi import openapi
from ..spec.profiles import load_profile
from . import options


def run(arguments: Namespace) -> int:
    settings = load_settings(options.given(arguments))
    if arguments.out:
        require_room_for_export(arguments.out, [settings.config, settings.profile, *settings.cases])
    if arguments.what == "openapi":
        document = openapi(settings.models or api().models, load_profile(settings.profile))
    else:
        document = exported_cases(replace(settings, models=settings.models[:1] or [ModelId("MODEL")]))
    text = json.dumps(document, indent=1) + "\n"
    if arguments.out:
        write_atomically(Path(arguments.out), text)
    else:
        sys.stdout.write(text)
    return 0
