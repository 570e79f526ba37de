import shutil
from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from rosenblatt import playground, report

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
def open_page(browser):
    """Open a file. The page must raise no error, and ask for nothing but itself."""
    pages, faults = [], []

    def opened(path, address="", **screen):
        page = browser.new_page(offline=True, **screen)
        pages.append(page)
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
        page.clock.install(time=0)
        page.clock.pause_at(3600)  # Time passes only when a test says so.
        page.goto(path.as_uri() + address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def open_report(open_page, tmp_path):
    def opened(model, X, y, *, words=None, **screen):
        report(model, X, y, tmp_path / "report.html", **words or {})
        return open_page(tmp_path / "report.html", **screen)

    return opened


@pytest.fixture
def open_playground(open_page, tmp_path):
    playground(tmp_path / "playground.html")
    return partial(open_page, tmp_path / "playground.html")
