"""Two graders finish an audit by keyboard, in Chromium, against the GitHub stand-in."""

import json
import re

import pytest
from playwright.sync_api import expect
from scipy.stats import t
from statsmodels.stats.proportion import proportion_confint

from tests.support import audits, console, pilot
from tests.support.browser import Visitor, chromium, needs_chromium

pytestmark = needs_chromium

ACTED_ON = {"zebra": 20, "okapi": 8}
FINDINGS, SIZE = 32, 8
MARKUP = (
    '<script>document.title = "ran"</script> <img src="{0}/a.png" onerror="document.title = 1"> '
    '![b]({0}/b.png) <iframe src="{0}/c"></iframe> <link rel="stylesheet" href="{0}/d.css">'
)
PHONE = {"viewport": {"width": 390, "height": 800}}


def key_for(bot, number):
    """What a grader makes of a comment: 1 is worth fixing, 2 trivial and 3 wrong."""
    return "1" if number < ACTED_ON[bot] and number % 4 else "23"[number % 2]


def press(visitor, key):
    with visitor.page.expect_navigation():
        visitor.page.keyboard.press(key)


def read(visitor, markup):
    """The bot and the number of the comment on the page, which only the test can decode."""
    page = visitor.page
    text = page.inner_text(".grade-comment")
    assert markup in text
    assert page.locator(".grade-finding :is(script, img, iframe, link, a)").count() == 0
    assert page.title().startswith("Is this comment")
    assert not re.search("zebra|okapi|Severity|Addressed", page.content(), re.IGNORECASE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    which, number = divmod(int(re.search(r"Case (\d+)", text)[1]), FINDINGS)
    return list(ACTED_ON)[which], number


def by_hand(bot, graded):
    """The stratified estimate and its limits, from the textbook and from other libraries."""
    rate = centre = variance = 0
    for numbers in (range(ACTED_ON[bot]), range(ACTED_ON[bot], FINDINGS)):
        hits = [key_for(bot, n) == "1" for n in numbers if (bot, n) in graded]
        weight, n, smoothed = (
            len(numbers) / FINDINGS,
            len(hits),
            (sum(hits) + 0.5) / (len(hits) + 1),
        )
        rate += weight * sum(hits) / n
        centre += weight * smoothed
        variance += weight**2 * (1 - n / len(numbers)) * smoothed * (1 - smoothed) / n
    size = centre * (1 - centre) / variance * (1.959964 / t.ppf(0.975, SIZE - 1)) ** 2
    return rate, *proportion_confint(rate * size, size, method="wilson")


def test_two_graders_finish_an_audit_by_keyboard(processes, github):
    markup = MARKUP.format(github.url)
    body = "**High Severity**\n\nCase {}, by {}: {}\n\n✅ Addressed in commit 1a2b"
    audits.load_from_github(
        github,
        [
            (bot, n < acted_on, body.format(which * FINDINGS + n, bot, markup))
            for which, (bot, acted_on) in enumerate(ACTED_ON.items())
            for n in range(FINDINGS)
        ],
    )
    console.user("coordinator")
    for name in ("ann", "bob"):
        user = console.user("grader")
        user.username = name
        user.save()
    server = processes.serve(GRAFT_WEB_WORKERS="1", GRAFT_JOB_WORKERS="1", **github.env)

    with chromium() as browser:
        lead = Visitor(browser, server.url, "coordinator")
        lead.page.goto(f"/admin/compare/?installation=1&since={pilot.SINCE}&until={pilot.UNTIL}")
        lead.follow("Start an audit")
        lead.sees("How sure each size will make you")
        lead.fill({"Name": "autumn", "Findings for each bot": str(SIZE)})
        lead.press("Draw the sample")

        ann, bob = Visitor(browser, server.url, "ann"), Visitor(browser, server.url, "bob", **PHONE)
        for grader in (ann, bob):
            expect(grader.page.get_by_role("button", name="Grade")).to_be_focused()
            press(grader, "Enter")
        graded = [read(ann, markup)]
        press(ann, "4")  # a slip, which she goes back to put right
        press(ann, "ArrowLeft")
        press(ann, key_for(*read(ann, markup)))
        for grader in ([bob, ann] * SIZE)[:-1]:
            graded.append(read(grader, markup))
            press(grader, key_for(*graded[-1]))
        bob.sees("This audit is finished")
        assert len(set(graded)) == 2 * SIZE

        with bob.page.expect_navigation():
            bob.page.get_by_role("button", name="Give second opinions").press("Enter")
        press(bob, key_for(*read(bob, markup)))

        lead.page.reload()
        lead.follow("Decision memo")
        memo, saved = lead.page.inner_text(".compare"), lead.download("HTML")
        report = json.loads(lead.download("JSON"))
        assert ann.trouble + bob.trouble + lead.trouble == []

    for found, bot in zip(report["audit"]["bots"], report["bots"], strict=True):
        rate, lower, upper = by_hand(bot["name"], graded)
        share = found["worthFixing"]
        assert share["rate"] == pytest.approx(rate)
        # The product's limits also allow for whole findings, and for those already graded.
        hits = sum(key_for(*each) == "1" for each in graded if each[0] == bot["name"])
        lower = max(min(lower, round(lower * FINDINGS) / FINDINGS), hits / FINDINGS)
        upper = min(max(upper, round(upper * FINDINGS) / FINDINGS), 1 - (SIZE - hits) / FINDINGS)
        assert (share["lower"], share["upper"]) == pytest.approx((lower, upper), abs=0.002)
        usd = 30 * 10 * 12 * 19 / 365.25  # ten seats, over the 19 days that its span covers
        figures = [
            f"{bot['name']} {share['rate']:.0%} ({share['lower']:.0%} to {share['upper']:.0%})",
            f"{bot['name']}: $3,600.00 a year, ${usd / ACTED_ON[bot['name']]:.2f} for each finding",
            "Graders agreed on 1 of 1 finding",
            *([f"${usd / (rate * FINDINGS):.2f} for each worth fixing"] if rate else []),
        ]
        assert [text for text in figures if text not in memo or text not in saved] == []
    assert not [r.path for r in github.requests if re.fullmatch(r"/[a-d](\.\w+)?", r.path)]
    assert not re.search("Traceback|Case \\d", server.output())
