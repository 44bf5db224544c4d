"""A person at the console, in Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import console

# The headless shell is the same engine with no window around it, and takes a third less time.
_PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
CHROMIUM = next(filter(None, map(shutil.which, _PROGRAMS)), None)
FLAGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 60_000

needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH"
)


@contextmanager
def chromium():
    """A browser that can reach only loopback. Django refuses to query a database meanwhile."""
    assert CHROMIUM, "CI must install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


class Visitor:
    """One person's browser. It notes each script error, failed request and outside request."""

    def __init__(self, browser, url, role, **screen):
        self.page = page = browser.new_context(base_url=url, **screen).new_page()
        self.trouble = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", self.trouble.append)
        page.on("console", lambda line: line.type == "error" and self.trouble.append(line.text))
        page.on("request", lambda r: r.url.startswith(f"{url}/") or self.trouble.append(r.url))
        page.goto("/")
        self.fill({"Username": role, "Password": console.PASSWORD})
        self.press("Log in")

    def follow(self, *links):
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).first.click()
            self.page.wait_for_load_state()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.page.wait_for_load_state()

    def fill(self, values):
        for label, value in values.items():
            self.page.get_by_label(label, exact=True).fill(value)

    def search(self, field, text):
        self.page.locator(f".field-{field} .select2-selection").click()
        self.page.locator(".select2-container--open .select2-search__field").press_sequentially(
            text
        )
        self.page.locator(".select2-results__option--highlighted", has_text=text).wait_for()
        self.page.keyboard.press("Enter")

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)

    def download(self, link):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=link, exact=True).click()
        return started.value.path().read_text()
