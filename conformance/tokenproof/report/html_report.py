"""Reports as pages that stand alone: they load nothing, and only their own script may run."""

import base64
import hashlib
from pathlib import Path
from typing import Any

lazy from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..model.model_id import ModelId, distinct
from ..model.report import Report, RuleReport, RuleStatus
from ..text import printable, some
from . import outline

_PAGES = Path(__file__).with_name("pages")


def as_html(report: Report) -> str:
    taken_up, left_out = outline.split_rules(report)
    models = distinct([*report.models, *(model for rule in taken_up for model in rule.by_model)])
    models.sort(key=lambda model: not model)  # the checks that pick their own model come last
    numbers: dict[str, list[int]] = {}
    for number, problem in enumerate(report.problems, 1):
        for rule in outline.rules_of(problem):
            numbers.setdefault(rule, []).append(number)
    return render_page(
        "report.html",
        report=report,
        taken_up=taken_up,
        left_out=left_out,
        statements={rule.id: rule.statement for rule in report.rules},
        problem_numbers=numbers,
        models=models,
        grid=[(rule, _cells(rule, models)) for rule in taken_up if rule.by_model],
    )


def _cells(rule: RuleReport, models: list[ModelId]) -> list[RuleStatus | None]:
    by_model = {model.lower(): status for model, status in rule.by_model.items()}
    return [by_model.get(model.lower()) for model in models]


def render_page(name: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(_PAGES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
        finalize=_visible,
    )
    script = (_PAGES / "script.js").read_text("utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals |= {"outline": outline, "some": some, "script": script, "script_hash": script_hash}
    return environment.get_template(name).render(values) + "\n"


def _visible(value: Any) -> Any:
    """Control characters and changes of direction are spelt out. What the templates made is left as it is."""
    if isinstance(value, str) and not hasattr(value, "__html__"):
        return "\n".join(map(printable, value.split("\n")))
    return value
