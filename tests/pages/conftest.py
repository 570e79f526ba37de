import shutil

import pytest
from playwright.sync_api import sync_playwright

from rosenblatt import report

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop, which the notebook and Dask need too.
def browser(require):
    chromium = shutil.which("chromium")
    require(chromium, "chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def open_report(browser, tmp_path):
    """Write a report and open it. The page must raise no error, and ask for nothing but itself."""
    path, pages, faults = tmp_path / "report.html", [], []

    def opened(model, X, y, *, words=None, **screen):
        report(model, X, y, path, **words or {})
        page = browser.new_page(offline=True, **screen)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.clock.install(time=0)
        page.clock.pause_at(3600)  # Time passes only when a test says so.
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []
