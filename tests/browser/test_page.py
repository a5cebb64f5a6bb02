"""The HTML reports in Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support.fakes import fake
from support.reports import EARLIER_REPORT
from support.suite import is_small, run_suite
from tokenproof.cli.main import main

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
MODELS = ["one", "a-model-with-a-very-long-name" * 4]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """The folder of a run's reports, and the requests that its server, which is still up, has seen."""
    folder = tmp_path_factory.mktemp("reports")
    with fake(lambda handler: handler.reply(200, {"model": MARKUP, "tokens": 7, "input_tokens": 7})) as (url, seen):
        reports = [folder / "report.html", folder / "report.json"]
        run_suite(is_small, target=url, models=MODELS, rules=["models.spelling", "text.*"], reports=reports, examples=1)
        yield folder, seen


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = os.environ.get("TOKENPROOF_CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


def opened(browser, path, **settings):
    page = browser.new_page(viewport={"width": 1280, "height": 800}, **settings)
    page.fetched, page.complaints = [], []
    page.on("request", lambda request: page.fetched.append(request.url))
    page.on("console", lambda message: page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(error.message))
    page.goto(path.resolve().as_uri())
    return page


@pytest.fixture
def page(browser, checked):
    return opened(browser, checked[0] / "report.html", permissions=["clipboard-read", "clipboard-write"])


def test_it_stands_alone_and_the_targets_markup_stays_text(page):
    assert (page.fetched, page.complaints) == ([page.url], [])
    assert page.title().startswith("tokenproof: FAILED")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert MARKUP in page.locator("#findings").text_content()


def test_the_first_screen_has_what_a_reader_needs(page):
    for part in ("h1", ".facts", "#verified", ".problem"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] <= 800, part
    assert page.locator(".facts dt").all_inner_texts()[:2] == ["Target", "Date"]


def test_a_rule_leads_to_its_finding_and_the_copied_command_runs(page, checked):
    grid_row = page.locator("#grid tbody tr", has_text="text.empty")
    assert grid_row.locator(".cell").all_inner_texts() == ["broken", "broken"]
    page.locator("#rules tr", has_text="text.empty").get_by_role("link").first.click()
    page.locator("details:target").get_by_role("button", name="Copy").first.click()
    page.get_by_role("button", name="Copied").wait_for()
    seen, command = checked[1], page.evaluate("navigator.clipboard.readText()")
    earlier = [body for _, _, body in seen]
    done = subprocess.run(["sh", "-c", command], capture_output=True, timeout=30)
    assert b'"tokens": 7' in done.stdout and len(seen) == len(earlier) + 1 and seen[-1][2] in earlier


def test_the_filter(page):
    rules = page.locator("#rules tr:visible th code")
    page.get_by_label("Filter by text").fill("IMAGE.url")
    assert rules.all_inner_texts() == ["image.url"] and page.locator(".problem:visible").count() == 0
    page.get_by_label("Filter by status").select_option("broken")
    assert page.get_by_text("Nothing matches.").is_visible()
    page.get_by_label("Filter by text").fill("")
    assert set(page.locator("#rules tr:visible .badge").all_inner_texts()) == {"broken"}


def test_it_is_whole_without_scripts(browser, checked):
    page = opened(browser, checked[0] / "report.html", java_script_enabled=False)
    page.locator(".problem summary").first.click()
    assert page.locator(".curl").first.is_visible() and not page.locator("#filter").is_visible()


def test_both_pages_fit_a_phone(page, browser, checked):
    main(["compare", str(EARLIER_REPORT), str(checked[0] / "report.json"), "--servers", "--report=servers.html"])
    for each in (page, opened(browser, Path("servers.html"))):
        each.set_viewport_size({"width": 360, "height": 700})
        each.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert each.evaluate("document.documentElement.scrollWidth") <= 360
        assert each.complaints == []
