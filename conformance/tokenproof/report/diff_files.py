"""The result of a diff as a file. The extension chooses the format."""

from pathlib import Path

import msgspec

from ..files import write_atomically
from ..regression.result import DiffReport
from .diff_markdown import as_markdown
from .diff_page import as_html
from .files import format_of


def write_diff_report(path: str, report: DiffReport) -> None:
    writers = {"json": as_json, "markdown": as_markdown, "html": as_html}
    write_atomically(Path(path), writers[format_of(path)](report))


def as_json(report: DiffReport) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"
