"""The HTML report in Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support.fakes import fake
from support.suite import run_suite
from tokenproof.report.writers import write_report

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture
def page():
    with fake(lambda handler: handler.reply(200, {"model": MARKUP, "tokens": 7, "input_tokens": 7})) as (url, _):
        write_report(
            "report.html",
            run_suite(
                target=url,
                models=["one", "two"],
                rules=["models.spelling", "text.*"],
                select=lambda check: not check.phase,
            ),
        )
    with sync_playwright() as playwright:
        program = os.environ.get("TOKENPROOF_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        page = browser.new_page()
        page.fetched = []
        page.on("request", lambda request: page.fetched.append(request.url))
        page.goto(Path("report.html").resolve().as_uri())
        yield page


def test_it_stands_alone_and_the_targets_markup_stays_text(page):
    assert page.fetched == [page.url]
    assert page.title().startswith("tokenproof: FAILED")
    assert page.locator("img, script").count() == 0
    assert MARKUP in page.locator("details").first.inner_text()


def test_the_grid_leads_to_each_failure_with_its_command(page):
    row = page.locator("tbody tr", has_text="text.empty")
    assert [cell.get_attribute("title") for cell in row.locator("td.mark").all()] == ["broken", "broken", None]
    assert page.locator("tbody tr", has_text="image.url").locator(".status").inner_text() == "not checked"
    row.get_by_role("link").click()
    failure = page.locator("details:target")
    failure.locator("summary").click()
    assert "empty = 7" in failure.inner_text()
    assert failure.locator(".curl").inner_text().startswith("curl -sS http://127.0.0.1")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
