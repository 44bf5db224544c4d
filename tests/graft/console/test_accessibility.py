"""Each kind of page passes axe-core, light and dark, and fits a phone with its words whole."""

import os
from urllib.parse import urlsplit

import pytest
from django.contrib.staticfiles import finders
from django.test import Client

from tests.support import demo_pages
from tests.support.browser import chromium, needs_chromium
from tests.support.processes import ROOT

AXE = ROOT / ".cache/npm/node_modules/axe-core/axe.min.js"
SITE = "http://127.0.0.1"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}

VIOLATIONS = """async runOnly => {
    const options = { runOnly: runOnly ?? undefined, resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run(document, options);
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`);
}"""
LAYOUT_FAULTS = r"""() => {
    const faults = document.documentElement.scrollWidth > innerWidth ? ["too wide"] : [];
    for (const table of document.querySelectorAll("table.labelled")) {
        if (table.offsetWidth > table.parentElement.clientWidth) faults.push("cramped table");
    }
    for (const list of document.querySelectorAll(".results")) {
        if (innerWidth > 1000 && list.scrollWidth > list.clientWidth) faults.push("hidden column");
    }
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    for (let text; (text = texts.nextNode()); ) {
        if (!text.parentElement.checkVisibility() || text.parentElement.closest("pre")) continue;
        for (const word of text.data.matchAll(/\b[A-Za-z]{2,20}\b/g)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => box.top));
            if (lines.size > 1) faults.push(`breaks: ${word[0]}`);
        }
    }
    return faults;
}"""

pytestmark = [
    needs_chromium,
    pytest.mark.skipif(not AXE.exists() and not os.environ.get("CI"), reason="no axe-core"),
]


def faults_of(page, url):
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="light")
    page.goto(SITE + url)
    faults = page.evaluate(VIOLATIONS) + page.evaluate(LAYOUT_FAULTS)
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    rules = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "button-name"]
    more = page.evaluate(VIOLATIONS, rules) + page.evaluate(LAYOUT_FAULTS)
    return faults + [f"on a dark phone, {fault}" for fault in more]


def test_each_kind_of_page_is_accessible(superuser):
    # Render first: Django refuses to query a database once Playwright's event loop runs.
    pages = {url: superuser.get(url) for url in demo_pages.fill(superuser)} | {
        "/login": Client().get("/admin/login/"),
        "/new-token": superuser.post("/admin/graft/token/add/", {"name": "a", "scope": "read"}),
        "/form-with-errors": superuser.post("/admin/incidents/incident/add/", {"culprit": "x"}),
    }
    assert [url for url, each in pages.items() if each.status_code != 200] == []
    responses = pages | {"/admin/jsi18n/": superuser.get("/admin/jsi18n/")}

    def answer(route):
        url = route.request.url.removeprefix(SITE)
        if url.startswith("/static/"):
            route.fulfill(path=finders.find(urlsplit(url).path.removeprefix("/static/")))
        else:
            route.fulfill(body=responses[url].content, content_type=responses[url]["Content-Type"])

    with chromium() as browser:
        page = browser.new_page()
        page.add_init_script(path=AXE)
        page.route("**/*", answer)
        found = [(url, each) for url in pages for each in faults_of(page, url)]
    assert found == []
