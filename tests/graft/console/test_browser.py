"""The console as people use it: a real server, its job cluster, and Chromium."""

import json

from playwright.sync_api import expect

from gate.models import Pilot
from graft.demo.fill import fill_pilot
from tests.support import console
from tests.support.browser import Visitor, chromium, needs_chromium

HEIGHT_OF_TEXT = """element => {
    const text = document.createRange();
    text.selectNode(element.firstChild);
    return Math.round(text.getBoundingClientRect().height);
}"""

pytestmark = needs_chromium


def coordinate(coordinator):
    coordinator.sees("The bot is accurate enough")
    coordinator.follow("Allow-lists", "Add allow-list")
    expect(coordinator.page.get_by_role("searchbox", name="Teams")).to_be_visible()
    coordinator.search("teams", "example-search")
    coordinator.fill({"Name": "architects", "People": "ann:7\nnot a login"})
    coordinator.press("Save")
    coordinator.sees("Line 2: expected a user id")
    coordinator.fill({"People": "ann:7\nbob:8"})
    coordinator.press("Save")
    assert coordinator.download("Download") == "ann:7\nbob:8\n"

    coordinator.follow("Incidents", "Add incident")
    coordinator.search("repository", "example-search/indexer")
    coordinator.fill({"Culprit": "#4321"})
    coordinator.press("Save")
    coordinator.sees("#4321")

    coordinator.follow("Gate")
    coordinator.page.get_by_text("Teams, window and allow-list").press("Enter")
    coordinator.search("allow_list", "architects")
    coordinator.press("Show report")
    coordinator.follow("Save report")
    coordinator.fill({"What was decided": "Go ahead"})
    coordinator.press("Save report")
    coordinator.sees("Saved by coordinator")
    report = json.loads(coordinator.download("JSON"))
    assert (report["verdict"], report["allowList"]["count"]) == ("PASS", 2)


def look_on_a_phone(viewer):
    for link, sign in {"Gate": "Teams side by side", "Incidents": "#4321"}.items():
        viewer.press("Menu")
        viewer.follow(link)
        viewer.sees(sign)
        assert viewer.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), link
    expect(viewer.page.get_by_role("link", name="Add incident")).to_have_count(0)


def make_a_token(superuser):
    page = superuser.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    superuser.follow("API tokens", "Add API token")
    superuser.fill({"Name": "dashboard"})
    page.get_by_role("button", name="Make token").dblclick()
    page.get_by_role("button", name="Copy").click()
    superuser.sees("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#secret")
    page.reload()
    superuser.sees("has made this token already")


def purge(superuser):
    make_a_token(superuser)
    superuser.follow("Teams", "example-search (made up)")
    names = superuser.page.locator(".checks.named b").all()
    assert len({name.evaluate(HEIGHT_OF_TEXT) for name in names}) == 1, "a check's name wraps"
    superuser.follow("Purge")
    superuser.sees("What would be deleted")
    superuser.page.get_by_label("type the account name").fill("example-search")
    superuser.page.get_by_label("although the App is still installed").check()
    superuser.press("Purge for good")
    superuser.sees("These rows were deleted")  # The page follows the job by itself.
    superuser.follow("Home")
    superuser.sees("INSUFFICIENT DATA")
    assert "example-search" not in superuser.page.content()


def test_a_pilot_from_login_to_purge(processes):
    fill_pilot()
    # Too long for a phone, and with nowhere to break.
    pilot = Pilot.objects.get(name="demo")
    pilot.name = "Autumn_" * 12
    pilot.save()
    for role in ("coordinator", "viewer", "superuser"):
        console.user(role)
    server = processes.serve(GRAFT_WEB_WORKERS="1", GRAFT_JOB_WORKERS="1")
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}

    with chromium() as browser:
        for role, journey, screen in [
            ("coordinator", coordinate, {}),
            ("viewer", look_on_a_phone, phone),
            ("superuser", purge, {}),
        ]:
            visitor = Visitor(browser, server.url, role, **screen)
            journey(visitor)
            assert visitor.trouble == []
    assert "Traceback" not in server.output()
