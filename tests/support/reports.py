"""Reports made up for the tests of their writers and of `compare`."""

from pathlib import Path

from tokenproof.model.report import Evidence, Finding, Problem, Report, Result, RuleReport

EARLIER_REPORT = Path(__file__).parents[1] / "harness/earlier/report.json"
"""Written by tokenproof 0.1.0, about a server that counts everything as 7."""


def report_of(outcomes, problems=None, **fields):
    """`outcomes` are by check, named "rule/model". By default each failed check is a problem of its own."""
    results = []
    for check, outcome in outcomes.items():
        rule, model = check.split("/")
        results.append(Result(check, f"the case of {rule}", rule, "tokenize", model, outcome))
    if problems is None:
        problems = [problem_of(result.rule, result.check) for result in results if result.status == "failed"]
    statuses = {result.rule: "not checked" for result in results}
    statuses |= {result.rule: "passed" for result in results if result.status == "passed"}
    statuses |= {problem.finding.rule: problem.status for problem in problems if problem.finding.rule}
    made = {
        "version": 1,
        "suite_version": "0.2.0",
        "seed": 0,
        "target": "http://one.invalid",
        "profile": "full",
        "level": "must",
        "models": list(dict.fromkeys(result.model for result in results)),
        "verdict": "FAILED. Some rules are broken." if problems else "NOTHING BROKEN. All passed.",
        "exit_status": 1 if problems else 0,
        "colour": "red" if problems else "green",
        "rules": [RuleReport(rule, "must", f"What {rule} says.", how, "", {}) for rule, how in statuses.items()],
        "problems": problems,
        "results": results,
    }
    return Report(**made | fields)


def problem_of(rule, *checks, status="broken", summary="", curl="curl -sS http://one.invalid", **more):
    finding = Finding(rule, summary or f"{rule} is off", "1", "2", [Evidence("probe", "POST /", "200", curl)], **more)
    return Problem(finding, status, checks=list(checks))
