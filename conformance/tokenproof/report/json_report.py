"""The report as JSON, and back. schemas/report.json describes it."""

import json
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..files import decoded, read_bytes, shown
from ..model.report import REPORT_VERSION, Report
from ..text import printable

LARGEST_REPORT = 256 << 20


def as_json(report: Report) -> str:
    document = msgspec.to_builtins(report, enc_hook=str)  # the hook is for ModelId
    for long_list in ("problems", "rules", "results"):  # these go last, so that the file opens with what was verified
        document[long_list] = document.pop(long_list)
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def read_report(path: Path) -> Report:
    text, name = decoded(read_bytes(path, LARGEST_REPORT), shown(path)), shown(path)
    advice = "give a report that `tokenproof check --report=FILE.json` wrote"
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{name} is not JSON ({error}): {advice}") from None
    if not (isinstance(document, dict) and {"version", "rules", "results"} <= document.keys()):
        raise SetupError(f"{name} is not the report of a check: {advice}")
    if document["version"] != REPORT_VERSION:
        raise SetupError(f"{name} is not in format version {REPORT_VERSION}: a newer tokenproof may read it")
    try:
        return msgspec.convert(document, Report)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SetupError(f"{name} is damaged: {printable(str(error))}") from None
