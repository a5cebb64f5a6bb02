"""A run replaces only its own earlier output."""

from pathlib import Path

import pytest

from support.reports import EARLIER_REPORT, report_of
from tokenproof.cli.main import main
from tokenproof.errors import SetupError
from tokenproof.report.files import clear_reports
from tokenproof.report.writers import write_report

BASELINE = (Path(__file__).parents[1] / "regression/baseline-v1.json").read_text("utf-8")


def test_earlier_reports_are_removed():
    for extension in ("json", "MD", "html"):
        write_report(f"check.{extension}", report_of({"a/m": "passed"}, verdict="All is well. Really."))
        assert main(["compare", str(EARLIER_REPORT), str(EARLIER_REPORT), f"--report=compare.{extension}"]) == 0
    Path("first.json").write_bytes(EARLIER_REPORT.read_bytes())
    Path("first.md").write_bytes(b"\xef\xbb\xbf## tokenproof: FAILED. Of 50 rules\\: 1 broken.\r\n")
    Path("first.html").write_text("<!doctype html>\n<head>\n<title>tokenproof: NOTHING BROKEN. Of 50 rules</title>")
    Path("empty.md").touch()
    clear_reports([*map(str, Path().iterdir()), "new/folder/report.md"], [""])
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("NOTES.md", "# My notes"),
        ("NOTES.md", "## tokenproof: things to try"),
        ("NOTES.md", "# Monday\n## tokenproof: FAILED. Of 50 rules"),
        ("index.html", "<!doctype html><title>tokenproof at our firm</title>"),
        ("baseline.json", BASELINE),
        ("cases.json", '{"version": 1, "suite_version": "0.1.0", "cases": []}'),
        ("list.json", '["suite_version"]'),
        ("report.txt", ""),
    ],
    ids=range(8),
)
def test_any_other_file_is_kept_and_so_are_the_reports_beside_it(name, content):
    Path(name).write_text(content, "utf-8")
    write_report("ours.md", report_of({"a/m": "passed"}))
    with pytest.raises(SetupError, match=name):
        clear_reports(["ours.md", name], [])
    assert Path(name).read_text("utf-8") == content and Path("ours.md").exists()


@pytest.mark.parametrize(
    "path", ["input.json", "corpus/new.md", "link/new.md", "corpus/../input.json", "corpus/out.md"]
)
def test_an_input_is_never_the_place_for_a_report(path):
    Path("corpus").mkdir()
    Path("link").symlink_to("corpus")
    Path("corpus/out.md").symlink_to("../elsewhere.md")
    with pytest.raises(SetupError, match="this run reads"):
        clear_reports([path], ["input.json", "corpus"])


@pytest.mark.parametrize("path", ["file/report.md", "folder.md", "loop.md"])
def test_a_place_that_cannot_be_written_is_refused(path):
    Path("file").touch()
    Path("folder.md").mkdir()
    Path("loop.md").symlink_to("loop.md")
    with pytest.raises(SetupError, match=path):
        clear_reports([path], [])


def test_an_export_replaces_only_an_export(capsys):
    Path("baseline.json").write_text(BASELINE, "utf-8")
    Path("theirs.json").write_text('{"openapi": "3.1.0", "info": {"title": "Our API", "version": "1"}}')
    Path("report.json").write_bytes(EARLIER_REPORT.read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for path, content in before.items():
        assert main(["export", "openapi", f"--out={path}"]) == 2
        assert "is not a tokenproof export" in capsys.readouterr().err and path.read_bytes() == content
    assert [main(["export", "openapi", "--out=ours.json"]) for _ in range(2)] == [0, 0]
