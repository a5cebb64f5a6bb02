from argparse import Namespace

from ..regression.wording import detail_lines
from ..runs.diff import diff
from . import options
from .progress import Display


def run(arguments: Namespace) -> int:
    with Display() as display:
        report = diff(arguments.old, arguments.new, price=arguments.price, progress=display, **options.given(arguments))
    for result in report.models:
        print(f"{result.model}: {result.headline}")
        for line in detail_lines(result, arguments.verbose):
            print(f"  {line}")
    for note in report.notes:
        print(note)
    return report.exit_status
