"""Writes docs/rules.md. From tests/: python -m proof.rules_table"""

from collections import Counter

from servers.faults import FAULTS
from support.suite import ROOT
from tokenproof.spec.api import BASELINE_RULE, rules
from tokenproof.spec.cases import bundled_cases

PAGE = ROOT / "docs" / "rules.md"
INTRODUCTION = """\
# The rules

Generated from `cases/` and the catalogue of broken servers; from `tests/`, run `python -m proof.rules_table`.

A **must** is stated by the API. A **should** is implied by it, or real clients depend on it. Each variant counts as
one case. "Faults" is the number of [broken servers](proof.md) that the tests require to be caught under the rule.

| Rule | Level | Statement | Cases | Properties | Faults |
|---|---|---|---|---|---|
"""


def page():
    faults, rows = Counter(fault.rule for fault in FAULTS), []
    for name, rule in rules().items():
        own = [case for case in bundled_cases() if case.rule == name]
        written = Counter(case.path.name for case in own if not case.property)
        cases = ", ".join(f"[{count} in {file}](../cases/{file})" for file, count in written.items())
        properties = ", ".join(case.id.partition("/")[2] for case in own if case.property)
        level = rule.level + f"; should on {rule.should_on}" * bool(rule.should_on)
        if name != BASELINE_RULE:
            rows.append(f"| `{name}` | {level} | {rule.says} | {cases} | {properties} | {faults[name]} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
