import re
from pathlib import Path

from tokenproof.options import OPTIONS

from proof.rules_table import PAGE, page
from support.suite import ROOT, run_suite
from tokenproof.schemas import schemas, violation
from tokenproof.yaml_files import read_yaml


def first_yaml_block(name):
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.DOTALL)[1]
    Path("example.yaml").write_text(text, "utf-8")
    return Path("example.yaml")


def test_the_table_of_rules_is_current():
    assert PAGE.read_text("utf-8") == page(), "from tests/, run: python -m proof.rules_table"


def test_the_example_case_passes():
    report = run_suite(cases=[str(first_yaml_block("cases.md"))], select=lambda check: check.id.startswith("example/"))
    assert [result.status for result in report.results] == ["passed"] * 4


def test_the_example_config_is_valid_and_has_every_key():
    example = read_yaml(first_yaml_block("config.md")).value
    assert violation("config", example) is None
    assert example.keys() == schemas()["config"]["properties"].keys()


def test_every_option_is_documented():
    text = (ROOT / "docs" / "checking.md").read_text("utf-8")
    assert [flag for flag, _ in OPTIONS.values() if f"`{flag}" not in text] == []


def test_links_lead_somewhere():
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text("utf-8")):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
