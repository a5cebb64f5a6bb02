"""The report as a file. The extension chooses the format."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from ..errors import SetupError
from ..files import write_atomically
from ..settings import Settings
from ..text import printable
from ..model.report import Report
from .terminal import finding_lines, seen_in

MAX_MARKDOWN_CHARACTERS = 300_000  # a CI summary takes a mebibyte


def as_json(report: Report) -> str:
    document = msgspec.to_builtins(report)
    for result in document["results"]:
        del result["findings"], result["notes"]  # each stands once, in `problems` and `notes`
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def as_markdown(report: Report) -> str:
    def inline(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&!#@$:])", r"\\\1", printable(text))

    lines = [f"## tokenproof: {inline(report.verdict)}", ""]
    lines += [
        f"{inline(report.target)}, profile {inline(report.profile)}, v{report.suite_version}, seed {report.seed}",
        "",
    ]
    lines += ["| Rule | Level | Status | Reason |", "|---|---|---|---|"]
    for rule in report.rules:
        status = f"**{rule.status}**" if rule.status == "broken" else rule.status
        lines.append(f"| `{rule.id}` | {rule.level} | {status} | {inline(rule.reason)} |")
    lines += ["", *(f"- {inline(note)}" for note in report.notes)]
    size = 0
    for position, problem in enumerate(report.problems):
        title, *rest = finding_lines(problem.finding, problem.source, problem.says)
        text = "\n".join([*rest, f"  seen in   {printable(seen_in(problem))}", f"  {problem.excuse}"]).rstrip()
        if (size := size + len(text)) > MAX_MARKDOWN_CHARACTERS:
            lines += ["", f"{len(report.problems) - position} more are in the JSON and HTML reports."]
            break
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        lines += ["", f"### {problem.status}: {inline(title)}", "", f"{fence}text", text, fence]
    return "\n".join(lines) + "\n"


def as_html(report: Report) -> str:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    columns = list(
        dict.fromkeys([*report.models, *(model for rule in report.rules for model in rule.by_model if model)])
    )
    return page.render(
        report=report, columns=columns, statements={rule.id: rule.statement for rule in report.rules}, seen_in=seen_in
    )


def _writer(path: str) -> Callable[[Report], str]:
    formats = {".json": as_json, ".md": as_markdown, ".markdown": as_markdown, ".html": as_html, ".htm": as_html}
    if Path(path).suffix.lower() not in formats:
        raise SetupError(f"the report {printable(path)} must end in .json, .md or .html")
    return formats[Path(path).suffix.lower()]


def clear_reports(settings: Settings) -> None:
    """A run that cannot start must not leave an earlier verdict standing."""
    inputs = (settings.baseline, settings.config, settings.known_failures, settings.write_known_failures)
    for name in settings.reports:
        _writer(name)
        if Path(name).resolve() in (Path(other).resolve() for other in (*inputs, *settings.corpus)):
            raise SetupError(f"the report {printable(name)} would replace a file that this run reads")
    for name in settings.reports:
        with suppress(OSError):  # writing it will say why
            Path(name).resolve().unlink()


def write_report(path: str, report: Report) -> None:
    write_atomically(Path(path), _writer(path)(report))
