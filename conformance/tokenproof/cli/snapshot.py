from argparse import Namespace

from ..runs.snapshot import snapshot
from ..text import printable
from . import options
from .progress import Display


def run(arguments: Namespace) -> int:
    with Display() as display:
        result = snapshot(arguments.out, progress=display, **options.given(arguments))
    for model in result.models:
        print(f"{printable(model.model)}: {model.summary}")
    print(f"wrote {printable(result.path)}")
    return 0
