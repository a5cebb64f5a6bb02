import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

import tokenproof
from regression.demos import CHATML, edited, json_lines, written
from regression.edits import template
from tokenproof.schemas import violation
from tokenproof_reference import DEMOS

REPORTS = ["r.json", "r.md", "r.html"]
ODD_NAME = "mine/<img src=x>|[a](b).jsonl"


def changed_report():
    written(ODD_NAME, json_lines([{"messages": [{"role": "user", "content": "Hi"}]}, "a text"]))
    new = edited(template("{{ message.content }}", "<script>```</script>{{ message.content }}"))
    return tokenproof.diff(DEMOS[CHATML], new, corpus=["mine"], price="0.5", reports=REPORTS)


def test_each_format_tells_the_change_and_keeps_text_as_text(capsys):
    report = changed_report()
    assert capsys.readouterr() == ("", "")
    document = json.loads(Path("r.json").read_bytes())
    assert violation("diff-report", document) is None and document["exit_status"] == report.exit_status == 1
    assert document["models"][0]["corpus"]["most_moved"][0]["place"] == f"{ODD_NAME}:1"

    markdown = Path("r.md").read_text()
    assert markdown.index("Your corpus") < markdown.index("````diff") < markdown.index("<details>")
    assert r"mine/\<img src=x\>\|\[a\](b).jsonl" in markdown

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes).get("class")))
    parser.feed(Path("r.html").read_text())
    assert ("span", "bar more") in tags and ("span", "bar same") in tags
    assert ("img", None) not in tags and tags.count(("script", None)) <= 1


def test_a_run_that_cannot_compare_leaves_no_earlier_report(run):
    changed_report()
    assert run("diff", DEMOS[CHATML], "gone.json", *(f"--report={name}" for name in REPORTS))[0] == 2
    assert not any(Path(name).exists() for name in REPORTS)


@pytest.mark.parametrize("name", ["base.json", "other-base.json", "NOTES.md", "mine/a.json", "edited/tokenizer.json"])
def test_a_report_replaces_no_file_of_the_users(run, name):
    written("mine/a.json", '["a"]')
    written("NOTES.md", "# Notes")
    tokenproof.snapshot(out="base.json", models=[CHATML])
    written("other-base.json", Path("base.json").read_bytes())
    folder = edited()
    before = Path(name).read_bytes()
    assert run("diff", "base.json", folder, "--corpus=mine", f"--report={name}")[0] == 2
    assert Path(name).read_bytes() == before
