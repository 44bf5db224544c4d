import random
import re

import pytest
from django.template.loader import render_to_string

from gate.compare.answer import answer
from gate.compare.build import compare
from gate.compare.markdown import render_markdown
from gate.compare.page import page_view, render_page
from tests.support.browser import chromium, needs_chromium
from tests.support.trials import WINDOW, Habit, trial

PRECISE, NOISY, WEAK = Habit(1, 0.7), Habit(6, 0.25), Habit(1, 0.2)


def report(habits, prs=300, elsewhere=None, **options):
    rng = random.Random(2)
    rows = [*trial(rng, {**habits, None: Habit(1, 0.55)}, prs)]
    rows += trial(rng, elsewhere, 40, repository="acme/web") if elsewhere else []
    return compare(rows, WINDOW, **options)


@pytest.mark.parametrize(
    ("habits", "options", "words"),
    [
        ({}, {}, r"No bot has commented on the code in these pull requests\. Try .*"),
        ({"a": PRECISE}, {}, r"There is only one bot, a, .* acted on, against \d+% of people’s\."),
        ({"a": PRECISE, "b": WEAK}, {"prs": 29}, r"No bot is ranked, .* two share is 29\."),
        ({"a": WEAK, "b": PRECISE}, {}, r"b is ahead of a\. On 300 shared .* points higher\."),
        (
            {"a": PRECISE, "b": WEAK},
            {"incomplete": ["a sync is running"]},
            r"No bot is ranked, because collection is incomplete\. A sync is running\.",
        ),
        (
            {"a": PRECISE, "b": NOISY},
            {"elsewhere": {"c": WEAK}},
            r"No bot is ahead\. a and b are a trade-off: b has more findings acted on, and a a "
            r"higher share; c shares too few pull requests with the rest to be ranked\.",
        ),
        ({"a": WEAK, "b": WEAK}, {}, r"No bot is ahead\. .* about [\d,]+ more shared pull .*"),
        (dict.fromkeys("abc", WEAK), {}, r"No bot is ahead\. None of a, b and c is ahead of .*"),
        (
            {"a": PRECISE, "b": PRECISE, "c": WEAK},
            {},
            r"a and b are ahead of c\. a and b are too close to call: .*",
        ),
    ],
)
def test_the_answer(habits, options, words):
    comparison = report(habits, **options)
    headline, detail = answer(comparison)
    assert re.fullmatch(words, f"{headline} {detail}")
    assert headline in render_page(comparison)
    assert render_markdown(comparison).startswith(f"**{headline}**")


def test_the_markdown_is_the_answer_and_then_one_table():
    text = render_markdown(report({"a": PRECISE, "b": NOISY, "c": WEAK}))
    table = text.split("\n\n")[1].splitlines()
    assert [line.split()[1] for line in table[2:]] == ["a", "b", "c", "People"]
    assert text.count("\n| ---") == 1
    assert "is a proxy" in text


def test_names_stay_text():
    comparison = report({"<script>*x*": PRECISE, "b": WEAK}, prs=40)
    assert "<script>" not in render_page(comparison)
    assert "<script>" not in render_markdown(comparison)


def test_counts_become_links_only_when_asked():
    comparison = report({"a": PRECISE}, prs=40)
    view = page_view(comparison, lambda bot, filters: f"/{bot}/{'/'.join(filters.values())}")
    html = render_to_string("compare/body.html", {"view": view})
    assert f'<a href="/a/actedOn">{comparison.bots[0].outcomes["actedOn"]}</a>' in html
    assert f'<a href="/None/">{comparison.people.findings}</a>' in html
    assert '<a href="/a/2026-08-31">' in html
    assert "<a " not in render_page(comparison)


@needs_chromium
def test_the_page_loads_nothing_fits_a_phone_and_prints_on_two_sheets(tmp_path):
    names = ["coderabbit", "copilot", "cursor", "chatgpt-codex-connector", "gemini"]
    habits = dict(zip(names, [NOISY, WEAK, PRECISE, PRECISE, WEAK], strict=True))
    (path := tmp_path / "page.html").write_text(render_page(report(habits)))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
        loaded = []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(path.as_uri())
        assert loaded == [path.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) <= 2


def test_what_is_missing_reads_plainly_in_a_terminal():
    reason = "acme/api#11 is unread (run `graft pilot sync --installation 1`)"
    text = render_markdown(report({"a": WEAK}, 1, incomplete=[reason, "so is `<b>`, at $5 or $x$"]))
    assert reason[1:] in text
    assert r"\`\<b\>\`, at $5 or \$x\$" in text
