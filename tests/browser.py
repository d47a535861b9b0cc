"""A real Chromium. Import the fixture into a test module: `from browser import browser  # noqa: F401`."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright


# Not session-scoped: Playwright's event loop would block every later test that starts one.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # With no Chromium on PATH, Playwright uses its own, or says how to install it.
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page that must raise no error, and request nothing from outside. Import `browser` too."""
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))

        def block_request(route):
            errors.append(route.request.url)
            route.abort()

        context.route(re.compile(r"^(?!(blob:)?http://127\.0\.0\.1:)"), block_request)
        yield page
    assert errors == []
