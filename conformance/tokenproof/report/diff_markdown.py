"""The result of a diff as a comment on a pull request."""

from ..regression import wording
from ..regression.result import DiffReport, ModelDiff
from .markdown import LIGHTS, MARKER, fenced, inline

MAX_FILES, MAX_ENTRIES, MAX_GROUPS = 15, 10, 40
MAX_CHARACTERS = 55_000  # GitHub takes 65,536 in a comment
MAX_HEADLINES = 20


def as_markdown(report: DiffReport) -> str:
    light = LIGHTS["red" if report.exit_status else "green"]
    sides = f"{light} From {inline(report.old)} to {inline(report.new)}"
    if report.price is not None:
        sides += f", at {report.price:g} for a million tokens"
    text = "\n".join([f"## tokenproof diff: {inline(report.verdict)}", MARKER, "", f"{sides}.", ""])
    text += "".join(f"\n- {inline(note)}\n" for note in report.notes)
    results = sorted(report.models, key=lambda result: not result.differs)
    for position, result in enumerate(results):
        section = "\n".join(_section(result)) + "\n"
        if len(text) + len(section) > MAX_CHARACTERS:
            rest = [f"- {inline(each.model, 100)}: {inline(each.headline, 200)}\n" for each in results[position:]]
            return f"{text}\n{''.join(rest[:MAX_HEADLINES])}\nThe HTML and JSON reports have every model in full.\n"
        text += section
    return text


def _section(result: ModelDiff) -> list[str]:
    lines = ["", f"### {inline(result.model)}", "", inline(result.headline)]
    if corpus := result.corpus:
        lines += ["", f"**Your corpus:** {inline(wording.corpus_sentence(corpus))}."]
        lines += _table(wording.files_table(corpus, MAX_FILES))
        lines += _table(wording.entries_table(corpus, MAX_ENTRIES))
    if result.file_changes:
        lines += ["", *(f"- {inline(part)}: {inline(change)}" for part, change in result.file_changes.items())]
    for example in result.examples:
        lines += ["", *fenced(wording.example_lines(example))]
        if example.prompt_diff:
            opening, *rest = fenced(example.prompt_diff)
            lines += ["", "Its prompt:", "", opening.replace("text", "diff"), *rest]
    if result.groups:
        lines += ["", f"<details><summary>{wording.groups_sentence(result)}</summary>"]
        lines += [*_table(wording.groups_table(result, MAX_GROUPS)), "", "</details>"]
    if result.notes:
        lines += ["", *(f"- {inline(note)}" for note in result.notes)]
    return lines


def _table(table: wording.Table) -> list[str]:
    if not table.rows:
        return []
    header, *rows = (f"| {' | '.join(inline(cell, 200) for cell in row)} |" for row in (table.header, *table.rows))
    lines = ["", header, "|---|" + "--:|" * (len(table.header) - 1), *rows]
    return [*lines, "", f"{table.rest.capitalize()}."] if table.rest else lines
