"""Real browsers that call nothing of their own accord. Import `browser` into a conftest."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-gpu"])
        yield started
        started.close()


@contextmanager
def firefox():
    """Yield a Selenium driver. Playwright can only drive a Firefox of its own making."""
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(program("firefox", "firefox-esr")).resolve())
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.implicitly_wait(20)
        yield driver


# Playwright keeps an event loop running, which must not outlive the tests that use it.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started
