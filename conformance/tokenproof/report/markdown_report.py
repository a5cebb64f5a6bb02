"""The report as a CI summary, which is always under 200 lines."""

from ..model.report import Problem, Report
from ..text import excerpt, some
from . import outline
from .markdown import LIGHTS, MARKER, MAX_LINES, at_most, code, fenced, inline, table
from .terminal import seen_in

MAX_VERIFIED_ROWS = 13
MAX_RULE_ROWS = 45
MAX_NOTES = 8
MAX_DETAIL_LINES = 6
MAX_COMMANDS = 2
LONGEST_COMMAND = 1000


def as_markdown(report: Report) -> str:
    top, bottom = [*_verdict(report), *_verified(report)], [*_rules(report), *_notes(report)]
    problems = _problems(report.problems, room=MAX_LINES - len(top) - len(bottom))
    return "\n".join([*top, *problems, *bottom]) + "\n"


def _verdict(report: Report) -> list[str]:
    heading, rest = outline.verdict_parts(report.verdict)
    facts = " · ".join(inline(f"{name}: {text}") for name, text in outline.run_facts(report).items())
    return [f"## tokenproof: {inline(heading)}", MARKER, "", f"{LIGHTS[report.colour]} {inline(rest, 2000)}", "", facts]


def _verified(report: Report) -> list[str]:
    def verified_by(means: str) -> str:
        return f"verified by {inline(means)}" if means else "**not verified**"

    rows = []
    for row in outline.verified_rows(report):
        name = f"; {inline(row.counts_like)}" if row.counts_like else ""
        rows.append([inline(some(row.models, 12), 1000), verified_by(row.tokenizer) + name, verified_by(row.template)])
    tokenizers, templates = outline.verified_shares(report)
    heads = ["Model", f"Tokenizer ({tokenizers} verified)", f"Template ({templates} verified)"]
    return ["", *table(heads, rows, MAX_VERIFIED_ROWS)]


def _problems(problems: list[Problem], room: int) -> list[str]:
    """As many of the first in full as leave a line for each of the others, or half of the room."""
    if not problems:
        return []
    lines = ["", "### What to fix"]
    if any(proof.curl for problem in problems for proof in problem.finding.evidence):
        lines += ["", "The curl commands take the key from `TOKENPROOF_API_KEY`."]
    for number, problem in enumerate(problems, 1):
        in_full = ["", f"**{number}.** {_headline(problem)}", *_details(problem)]
        kept_for_the_rest = 1 + min(len(problems) - number, room // 2)
        if problem.status == "known failure" or len(lines) + len(in_full) + kept_for_the_rest > room:
            rest = [f"{place}. {_headline(later)}" for place, later in enumerate(problems[number - 1 :], number)]
            return [*lines, "", *at_most(rest, room - len(lines) - 1)]
        lines += in_full
    return lines


def _headline(problem: Problem) -> str:
    rules = some([code(rule) for rule in outline.rules_of(problem)], 3)
    asides = "; ".join(filter(None, (rules, outline.waiting_on(problem), inline(problem.excuse))))
    headline = f"**{problem.status.capitalize()}:** {inline(problem.finding.summary)}"
    return f"{headline} ({asides})" if asides else headline


def _details(problem: Problem) -> list[str]:
    finding = problem.finding
    fields = {"expected": finding.expected, "actual": finding.actual, "seen in": seen_in(problem)}
    lines = [f"{name:<9} {excerpt(text, 500)}" for name, text in fields.items() if text]
    lines += at_most([excerpt(line, 500) for line in finding.detail.splitlines() if line], MAX_DETAIL_LINES, "{}")
    for proof in [proof for proof in finding.evidence if proof.curl][-MAX_COMMANDS:]:
        fits = len(proof.curl) <= LONGEST_COMMAND and proof.curl.isprintable()
        command = proof.curl if fits else "# A long command: see the HTML report."
        lines.append(f"{command}  # {excerpt(proof.name)}" if len(finding.evidence) > 1 else command)
    return fenced(lines) if lines else []


def _rules(report: Report) -> list[str]:
    taken_up, left_out = outline.split_rules(report)
    rows = [
        [code(rule.id), rule.level, "**broken**" if rule.status == "broken" else rule.status, inline(rule.reason, 200)]
        for rule in sorted(taken_up, key=lambda rule: rule.status != "broken")
        if rule.status != "passed"
    ]
    lines = ["", "### Rules", ""]
    if rows:
        lines += [*table(["Rule", "Level", "Status", "Reason"], rows, MAX_RULE_ROWS), ""]
    groups = {"Passed": [rule for rule in taken_up if rule.status == "passed"]}
    groups |= {f"Not checked ({inline(reason)})": rules for reason, rules in left_out.items()}
    listed = [f"- {title}: {some([code(rule.id) for rule in rules], 80)}" for title, rules in groups.items() if rules]
    return lines + at_most(listed, MAX_NOTES)


def _notes(report: Report) -> list[str]:
    notes = at_most([f"- {inline(note, 1000)}" for note in report.notes], MAX_NOTES)
    return ["", "### Notes", "", *notes] if notes else []
