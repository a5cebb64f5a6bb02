"""The manual's examples work, and its tables are complete."""

import re
import shutil
from pathlib import Path

import pytest

import tokenproof
from proof.rules_table import PAGE, page
from support.suite import ROOT, run_suite
from tokenproof.cli.options import OPTIONS
from tokenproof.report.known_failures import KnownFailures
from tokenproof.schemas import schemas, violation
from tokenproof.settings import Settings
from tokenproof.spec.api import BASELINE_RULE, api, rules
from tokenproof.spec.profiles import load_profile
from tokenproof.yaml_files import read_yaml
from tokenproof_reference import DEMOS, App, Counter, serving

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def text_of(name):
    return (DOCS / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


def saved_example(name, index=0):
    Path("example.yaml").write_text(blocks(name, "yaml")[index], "utf-8")
    return Path("example.yaml")


def test_the_page_of_rules_is_current():
    assert PAGE.read_text("utf-8") == page(), "from tests/, run: python -m proof.rules_table"


def test_the_page_of_rules_has_every_statement_and_message():
    text = text_of("rules.md")
    assert [name for name, rule in rules().items() if rule.says not in text] == [BASELINE_RULE]
    for error in api().errors.values():
        wording = error.message or error.starts or error.contains
        assert wording.format(endpoint="count_tokens", model="MODEL").strip() in text


@pytest.mark.parametrize(("index", "checks"), [(0, 4), (1, 1)])
def test_the_example_cases_pass(index, checks):
    cases = [saved_example("cases.md", index)]
    report = run_suite(cases=cases, select=lambda check: check.id.startswith("example/"))
    assert [result.status for result in report.results] == ["passed"] * checks


def test_every_key_and_relation_of_a_case_is_documented():
    schema = schemas()["cases"]
    keys = schema["items"]["properties"].keys() - {"procedure", "property"}  # only bundled cases may have those
    tags = schema["items"]["properties"]["tags"]["items"]["enum"]
    names = [*keys, *tags, *schema["$defs"]["relation"]["properties"]]
    assert [name for name in names if f"`{name}" not in text_of("cases.md")] == []


def test_the_example_config_is_valid_and_has_every_key():
    example = read_yaml(saved_example("config.md")).value
    assert violation("config", example) is None
    assert example.keys() == schemas()["config"]["properties"].keys()
    for key in ("timeout", "concurrency", "examples", "seed"):
        assert example[key] == getattr(Settings(), key)


def test_the_example_known_failures_and_profile_load():
    assert len(KnownFailures(saved_example("ci.md")).entries) == 2
    assert [route.name for route in load_profile(str(saved_example("profiles.md"))).routes] == ["measure"]


def test_the_python_examples_run():
    shutil.copytree(DEMOS["demo-chatml"], "files")
    shutil.copytree(DEMOS["demo-tagged"], "new-files")
    Path("samples").mkdir()
    Path("samples/chats.jsonl").write_text('{"messages": [{"role": "user", "content": "Hello"}]}\n')
    with serving(App(Counter(), "a-key")) as url:
        names = {"url": url, "key": "a-key"}
        exec("\n".join(blocks("python.md", "python")), names)
    assert names["entry"].old != names["entry"].new
    assert [name for name in names["report"].__struct_fields__ if f"`{name}`" not in text_of("python.md")] == [
        "version"
    ]


def test_every_option_is_documented():
    assert [flag for flag, _ in OPTIONS.values() if f"`{flag}" not in text_of("checking.md")] == []


def test_the_readme_lists_every_page_and_the_changelog_this_version():
    readme = (ROOT / "README.md").read_text("utf-8").partition("## Documentation")[2]
    assert [path.name for path in DOCS.glob("*.md") if f"(docs/{path.name})" not in readme] == []
    assert f"## {tokenproof.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / name if name else path
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
