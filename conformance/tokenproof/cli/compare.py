import os
import sys
from argparse import Namespace
from pathlib import Path

from ..errors import SetupError
from ..report.comparison import compare
from ..report.comparison_writers import comparison_lines, write_comparison
from ..report.files import clear_reports
from ..report.json_report import read_report
from . import options

_TERMINAL_CODES = {"red": 31, "green": 32, "yellow": 33}


def run(arguments: Namespace) -> int:
    outputs = options.given(arguments).get("reports", [])
    if len(arguments.files) < 2:
        raise SetupError("compare takes two or more JSON reports")
    clear_reports(outputs, arguments.files)
    reports = [read_report(Path(name)) for name in arguments.files]
    comparison = compare(arguments.files, reports, as_servers=arguments.servers)
    for path in outputs:
        write_comparison(path, comparison)
    shows_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for text, colour in comparison_lines(comparison, arguments.verbose):
        print(f"\033[{_TERMINAL_CODES[colour]}m{text}\033[0m" if colour and shows_colour else text)
    return comparison.exit_status
