"""One replay of `example` for all tables and figures, and one Chromium for all pages."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.verify.render.studies import study_of

expect.set_options(timeout=20_000)  # A busy machine is slow to lay out a long page.


@pytest.fixture(scope="package")
def example():
    return study_of("example")


@pytest.fixture(scope="package")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page. An error, dialog or request in it fails the test."""
    pages, trouble = [], []

    def opened(path, at="", **settings):
        page = browser.new_page(**settings)
        pages.append(page)
        local = (path.as_uri(), "data:")
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda sent: sent.url.startswith(local) or trouble.append(sent.url))
        page.goto(path.as_uri() + at)
        return page

    yield opened
    for page in pages:
        page.close()
    assert trouble == []
