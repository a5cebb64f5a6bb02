"""The report as a file. The extension chooses the format."""

from pathlib import Path

from ..files import write_atomically
from ..model.report import Report
from .files import format_of
from .html_report import as_html
from .json_report import as_json
from .markdown_report import as_markdown


def write_report(path: str, report: Report) -> None:
    writers = {"json": as_json, "markdown": as_markdown, "html": as_html}
    write_atomically(Path(path), writers[format_of(path)](report))
