"""`tokenproof compare`."""

import json
from pathlib import Path

import pytest

from servers.kit import CHATML, KEY
from support.fakes import fake, served
from support.reports import EARLIER_REPORT, problem_of, report_of
from support.suite import is_small, run_suite
from tokenproof.cli.main import main
from tokenproof.report.comparison import compare
from tokenproof.report.run_changes import Kind
from tokenproof.report.writers import write_report

A, B, A_ON_N = "a/m", "b/m", "a/n"


def changes(first, second):
    comparison = compare(["first.json", "second.json"], [first, second])
    return [(change.kind, change.problem.finding.rule) for change in comparison.changes], comparison.exit_status


def saved(**reports):
    for name, report in reports.items():
        write_report(f"{name}.json", report)
    return [f"{name}.json" for name in reports]


@pytest.mark.parametrize(
    ("before", "after", "kind", "exit_status"),
    [
        ("failed", "passed", Kind.FIXED, 0),
        ("passed", "failed", Kind.NEWLY_BROKEN, 1),
        ("failed", "failed", Kind.STILL_THERE, 0),
        ("failed", "not checked", Kind.NOT_CHECKED_AGAIN, 0),
        ("failed", "not applicable", Kind.NOT_CHECKED_AGAIN, 0),
        ("failed", None, Kind.NOT_CHECKED_AGAIN, 0),
        ("not checked", "failed", Kind.NOT_CHECKED_BEFORE, 0),
    ],
)
def test_what_became_of_one_check(before, after, kind, exit_status):
    first, second = (report_of({B: "passed"} | ({A: outcome} if outcome else {})) for outcome in (before, after))
    assert changes(first, second) == ([(kind, "a")], exit_status)


def test_a_rule_that_was_broken_can_break_on_another_model():
    first = report_of({A: "failed", A_ON_N: "passed"})
    second = report_of({A: "failed", A_ON_N: "failed"}, [problem_of("a", A, A_ON_N)])
    assert changes(first, second) == ([(Kind.NEWLY_BROKEN, "a")], 1)
    by_an_earlier_version = report_of({A: "failed", A_ON_N: "passed"}, suite_version="0.1.0")
    assert changes(by_an_earlier_version, second) == ([(Kind.STILL_THERE, "a")], 0)
    assert changes(second, first) == ([(Kind.PARTLY_FIXED, "a"), (Kind.STILL_THERE, "a")], 0)
    assert changes(second, report_of({A: "passed"})) == ([(Kind.PARTLY_FIXED, "a")], 0)


def test_a_case_that_now_runs_on_fewer_models_shows_a_fix_only_if_one_of_them_had_failed():
    second = report_of({A_ON_N: "passed", B: "passed"})
    on_both = report_of({A: "failed", A_ON_N: "failed"}, [problem_of("a", A, A_ON_N)])
    assert changes(on_both, second) == ([(Kind.FIXED, "a")], 0)
    assert changes(report_of({A: "failed", A_ON_N: "passed"}), second) == ([(Kind.NOT_CHECKED_AGAIN, "a")], 0)


def test_a_finding_under_another_rule_than_its_checks_counts_too():
    clean = report_of({A: "passed", B: "passed"})
    for outcome in ("passed", "not checked"):  # a wrong shape leaves the check to pass, a crash makes it wait
        spoilt = report_of({A: outcome, B: "passed"}, [problem_of("everywhere", A)])
        assert changes(clean, spoilt) == ([(Kind.NEWLY_BROKEN, "everywhere")], 1)
        assert changes(spoilt, clean) == ([(Kind.FIXED, "everywhere")], 0)


def test_warnings_and_known_failures():
    clean = report_of({A: "passed"})
    warned, known, broken = (
        report_of({A: "failed"}, [problem_of("a", A, status=status)])
        for status in ("warning", "known failure", "broken")
    )
    assert changes(clean, warned) == ([(Kind.NEW_BUT_NOT_FAILING, "a")], 0)
    assert changes(broken, known) == changes(known, broken) == ([(Kind.STILL_THERE, "a")], 0)
    assert changes(warned, broken) == ([(Kind.NEWLY_BROKEN, "a")], 1)
    assert changes(warned, report_of({A: "failed"}, level="should")) == ([(Kind.STILL_THERE, "a")], 0)


def test_it_is_green_only_if_all_was_checked_again():
    whole = report_of({A: "passed", B: "passed"})
    seconds = (whole, report_of({A: "passed"}), report_of({"c/m": "passed"}))
    comparisons = [compare(["1", "2"], [whole, second]) for second in seconds]
    assert [(each.colour, each.exit_status) for each in comparisons] == [("green", 0), ("yellow", 0), ("yellow", 5)]


def test_it_reads_a_report_of_the_first_release(capsys):
    def answer(handler):  # an empty text now counts 0, and the model's name is misspelt
        count = 0 if b'"text":""' in handler.body else 7
        handler.reply(200, {"model": "DEMO", "tokens": count, "input_tokens": count})

    with fake(answer) as (url, _):
        run_suite(target=url, models=["demo-chatml"], rules=["text.empty", "models.spelling"], reports=["now.json"])
    assert main(["compare", str(EARLIER_REPORT), "now.json", "--report=changes.json"]) == 1
    found = json.loads(Path("changes.json").read_bytes())["changes"]
    kinds = {(change["kind"], change["problem"]["finding"]["rule"]) for change in found}
    assert kinds == {("newly broken", "models.spelling"), ("fixed", "text.empty")}
    assert capsys.readouterr().out.splitlines()[-1].startswith("NEWLY BROKEN")


def test_servers_side_by_side(capsys):
    files = saved(x=report_of({A: "passed"}), y=report_of({A: "failed", B: "passed"}), z=report_of({B: "failed"}))
    assert main(["compare", files[0], "--report=table.md", *files[1:], "--report=table.html"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"rule x y z", "a passed broken not checked", "b not checked passed broken"} <= set(lines)
    assert "| `a` | passed | **broken** | not checked |" in Path("table.md").read_text("utf-8")
    assert "What b says." in Path("table.html").read_text("utf-8")
    assert (main(["compare", *files[:2]]), main(["compare", *files[:2], "--servers"])) == (1, 0)


def test_two_reports_are_two_servers_if_more_than_the_address_differs():
    first = report_of({A: "passed"})
    assert changes(first, report_of({A: "failed"}, target="http://two.invalid"))[1] == 1
    assert changes(first, report_of({A: "failed"}, target="http://two.invalid", profile="vllm")) == ([], 0)


def test_a_reports_text_stays_text_and_the_summary_stays_short(capsys):
    checks = [f"rule{number}/m" for number in range(300)]
    hostile = [problem_of(check[:-2], check, summary="\x1b[2J<script>x</script>\n# | y") for check in checks]
    files = saved(a=report_of(dict.fromkeys(checks, "passed")), b=report_of(dict.fromkeys(checks, "failed"), hostile))
    assert main(["compare", *files, "--report=c.md", "--report=c.html"]) == 1
    markdown, page = Path("c.md").read_text("utf-8"), Path("c.html").read_text("utf-8")
    for text in (capsys.readouterr().out, markdown, page):
        assert "\x1b" not in text
    assert "<script>x" not in markdown + page and len(markdown.splitlines()) < 200


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read other.json"),
        (b"<!doctype html>", "other.json is not JSON"),
        (b'{"format": "tokenproof-baseline", "version": 1}', "other.json is not the report of a check"),
        (b'{"version": 2, "rules": [], "results": []}', "a newer tokenproof"),
        (b'{"version": 1, "rules": 7, "results": []}', "other.json is damaged"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_is_no_report(content, cause, capsys):
    if content:
        Path("other.json").write_bytes(content)
    assert main(["compare", str(EARLIER_REPORT), "other.json"]) == 2
    assert cause in capsys.readouterr().err


def test_a_report_saved_on_windows_is_read_and_never_replaced(capsys):
    content = b"\xef\xbb\xbf" + EARLIER_REPORT.read_bytes().replace(b"\n", b"\r\n")
    Path("saved.json").write_bytes(content)
    assert main(["compare", str(EARLIER_REPORT), "saved.json"]) == 0
    assert main(["compare", str(EARLIER_REPORT), "saved.json", "--report=saved.json"]) == 2
    assert main(["compare", "saved.json"]) == 2
    assert Path("saved.json").read_bytes() == content


def test_a_mistake_that_only_the_second_runs_files_show_is_not_new():
    with served("constant-added-to-chats") as url:
        options = {"target": url, "api_key": KEY, "models": [CHATML], "rules": ["count.own-*", "roles.developer"]}
        first, second = (run_suite(is_small, **options, exact=exact) for exact in (False, True))
    assert changes(first, second) == ([(Kind.NOT_CHECKED_BEFORE, "count.own-template")], 0)
