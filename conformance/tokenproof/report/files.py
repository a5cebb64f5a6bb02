"""Decides which files a run may replace: only its own earlier output, and never one of its inputs."""

import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from ..errors import SetupError
from ..files import read_bytes, shown
from .markdown import MARKER

Format = Literal["json", "markdown", "html"]

_FORMATS: dict[str, Format] = {
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
}
_LARGEST_OUTPUT = 512 << 20
# A report has a marker, or a title that goes on with a command or a verdict in capitals. Someone's notes have neither.
_TITLE = r"tokenproof(?: diff\b| compare\b|: [A-Z]{2})"
_MARKDOWN_START = re.compile(rf"## (?:{_TITLE}|tokenproof.*\n{MARKER})")
_HTML_START = re.compile(rf'(?is:<!doctype html>.*)(?:<title>{_TITLE}|<meta name="generator" content="tokenproof">)')


def format_of(path: str) -> Format:
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise SetupError(f"the report {shown(Path(path))} must end in .json, .md or .html")
    return _FORMATS[suffix]


def clear_reports(paths: list[str], inputs: list[str]) -> None:
    """Removes earlier reports, so that a run which cannot start leaves no verdict standing.

    If any path is refused, nothing is removed. `inputs` are the files and folders that the run reads.
    """
    for name in paths:
        format_of(name)
        _require_replaceable(Path(name), inputs, "report", _is_report)
    for name in paths:
        try:
            Path(name).resolve().unlink(missing_ok=True)
        except OSError as error:
            raise SetupError(f"cannot write {shown(Path(name))}: {error.strerror}") from None


def require_room_for_export(path: str, inputs: list[str]) -> None:
    _require_replaceable(Path(path), inputs, "export", _is_export)


def _require_replaceable(path: Path, inputs: list[str], kind: str, is_ours: Callable[[bytes], bool]) -> None:
    try:
        real = path.resolve()
        if real.is_symlink():
            raise SetupError(f"cannot write {shown(path)}: its links form a loop")
        # A link in an input folder is read as part of that folder, wherever it leads.
        places = (real, path.parent.resolve() / path.name)
        for source in (Path(name) for name in inputs if name):
            if source.resolve() in places:
                raise SetupError(f"the {kind} {shown(path)} would replace a file that this run reads")
            if any(place.is_relative_to(source.resolve()) for place in places):
                raise SetupError(f"the {kind} {shown(path)} is inside {shown(source)}, which this run reads")
        if real.exists() and not (real.is_file() and _is_empty_or(is_ours, real)):
            raise SetupError(
                f"{shown(path)} exists and is not a tokenproof {kind}: choose another name, or remove it yourself"
            )
        nearest_folder = next(folder for folder in real.parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest_folder).close()
    except OSError as error:
        raise SetupError(f"cannot write {shown(path)}: {error.strerror}") from None


def _is_empty_or(is_ours: Callable[[bytes], bool], path: Path) -> bool:
    size = path.stat().st_size
    return size == 0 or (size <= _LARGEST_OUTPUT and is_ours(read_bytes(path, _LARGEST_OUTPUT)))


def _is_report(content: bytes) -> bool:
    start = content[:4000].decode("utf-8-sig", errors="replace").lstrip()
    if _MARKDOWN_START.match(start) or _HTML_START.match(start):
        return True
    document = _json_object(content)
    return "suite_version" in document and "cases" not in document and document.get("format") != "tokenproof-baseline"


def _is_export(content: bytes) -> bool:
    document = _json_object(content)
    if "openapi" in document:
        info = document.get("info")
        return isinstance(info, dict) and info.keys() == {"title", "version"} and info["title"] == "Token counting"
    return {"suite_version", "cases", "not_exported"} <= document.keys()


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except ValueError, RecursionError:
        return {}
    return document if isinstance(document, dict) else {}
