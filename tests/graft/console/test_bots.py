"""A team's bots in the console: noticing, adding, checking, choosing and deleting them."""

from datetime import timedelta

import pytest

from gate.models import Pilot
from pilots.card_presets import PRESETS
from pilots.doctor.diagnosis import diagnose
from pilots.lib.window import today
from pilots.models import Bot, Card, Installation
from pilots.sync import operations
from tests.support import rows
from tests.support.live import ago

TEAM = "/admin/pilots/installation/1/"
SUMMARY = "<!-- summarize by coderabbit.ai -->"


@pytest.fixture
def noticed(db, github):
    """CodeRabbit comments twice on acme/api, and the managed Claude review on both repositories."""
    rows.load(rows.installation())
    team, at = github.team(), ago(days=1)
    api, web = team.repository().pull(at=at), team.repository(11, "web").pull(at=at)
    api.comment(github.bot("coderabbitai"), SUMMARY, at)
    api.review(github.bot("coderabbitai"), "COMMENTED", at, "Actionable comments posted: 1")
    for pull in (api, web):
        pull.review(github.bot("claude"), "COMMENTED", at, "Sound.\n\n<!-- bhrv:0123abcd -->")
    operations.perform(operations.sync, 1)


def show_cards(bot, repository, numbers, *, of):
    """Open `of` pull requests, of which the first `numbers` show the bot's card."""
    at = ago(days=2)
    for n in range(1, of + 1):
        rows.load(rows.change(n, repository=repository, opened_at=at))
        if n <= numbers:
            its = {"repository": repository, "bot": bot}
            rows.load(rows.card(n, created_at=at, **its), rows.display(n, shown_at=at, **its))


def cards_check():
    return next(c for c in diagnose(Installation.objects.get(pk=1)).checks if c.id == "cards")


@pytest.fixture
def two_bots(teams):
    rows.load(rows.repository(11, full_name="acme/web"), rows.bot("lint"), rows.bot("scan"))
    show_cards("lint", 10, 6, of=6)
    show_cards("scan", 10, 6, of=6)
    rows.load({"type": "pilot", "installation": 1, "name": "trial", "since": ago(days=9).date()})


def test_noticed_accounts_are_listed_and_added_in_a_click(coordinator, viewer, noticed):
    listed = coordinator.get(f"{TEAM}change/").context["accounts"]
    assert [(row.account.login, row.repositories, row.matches) for row in listed] == [
        ("claude[bot]", "acme/api, acme/web", 2),
        ("coderabbitai[bot]", "acme/api", 1),
    ]
    assert viewer.post(f"{TEAM}bot/add/", {"login": "claude[bot]"}).status_code == 403
    for login in ("claude[bot]", "coderabbitai[bot]", "claude[bot]", "stranger[bot]"):
        text = coordinator.post(f"{TEAM}bot/add/", {"login": login}, follow=True).text
    assert "has commented here" in text

    assert [(b.name, b.marker, b.repositories.count()) for b in Bot.objects.all()] == [
        ("claude", PRESETS["claude-review"].marker, 0),
        ("coderabbit", PRESETS["coderabbit"].marker, 1),
    ]
    operations.perform(operations.sync, 1)
    assert [row.cards for row in coordinator.get(f"{TEAM}change/").context["bots"]] == [2, 1]


def test_the_form_says_what_a_preset_watches_and_matches(coordinator, noticed):
    text = coordinator.get(f"{TEAM}bot/?preset=coderabbit").text
    assert "Its summary comment, with the walkthrough" in text
    assert "It matches 1 of 2 recent comments by coderabbitai[bot]" in text
    assert "It matches 0 of 2" in coordinator.get(f"{TEAM}bot/?preset=claude").text
    assert "It matches none" in coordinator.get(f"{TEAM}bot/?preset=qodo").text


def test_the_form_keeps_repositories_and_prices(coordinator, two_bots):
    keys = {"name": "lint", "repositories": [11], "seat_usd": "24.50", "seats": 8}
    coordinator.post(f"{TEAM}bot/?name=lint", keys)
    shown = coordinator.get(f"{TEAM}bot/?name=lint").context["form"].initial
    assert (shown["repositories"], shown["seat_usd"], shown["seats"]) == ([11], "24.5", 8)
    assert coordinator.post(f"{TEAM}bot/?name=lint", keys | {"seats": -1}).context["form"].errors


def test_a_bots_data_is_deleted_only_once_it_is_removed_and_named(coordinator, viewer, two_bots):
    url = f"{TEAM}bot/delete/?name=lint"
    assert "Remove the bot" in coordinator.post(url, {"confirm": "lint"}, follow=True).text
    coordinator.post(f"{TEAM}bot/?name=lint", {"remove": ""})
    assert url in coordinator.get(f"{TEAM}bot/?name=lint").text
    assert coordinator.get(url).context["facts"]["Cards"] == "6"
    assert viewer.post(url, {"confirm": "lint"}).status_code == 403
    assert "not its name" in coordinator.post(url, {"confirm": "scan"}).text
    assert Card.objects.count() == 12

    coordinator.post(url, {"confirm": "lint"})
    assert list(Card.objects.values_list("bot__name", flat=True)) == ["scan"] * 6


def test_the_doctor_checks_each_bot(two_bots):
    assert cards_check().status == "OK"
    Card.objects.filter(bot__name="scan").update(created_at=ago(days=8))
    assert cards_check().status == "FAIL"
    assert "lint: 6 cards in 7 days" in cards_check().detail
    assert "scan: 6 pull requests but no card" in cards_check().detail


def test_a_bot_that_posts_only_findings_needs_no_card(two_bots):
    rows.load(rows.bot("inline", login="inline[bot]"))
    assert cards_check().status == "WARN"
    rows.load(rows.finding(bot="inline", posted_at=ago(days=1)))
    assert cards_check().status == "OK"


def test_the_doctor_warns_on_coverage(teams):
    rows.load(rows.bot("lint"))
    show_cards("lint", 10, 28, of=82)
    check = cards_check()
    assert (check.status, [remark.offer for remark in check.remarks]) == ("WARN", [None, None])
    assert "Only 28 of 82 pull requests showed a card" in check.detail


def test_a_button_leaves_out_where_a_bot_never_posts(coordinator, two_bots):
    show_cards("scan", 11, 4, of=4)
    assert "never posted in acme/web" in cards_check().detail
    assert 'value="11">Leave it out for lint' in coordinator.get(f"{TEAM}change/").text

    url = f"{TEAM}bot/leave-out/?name=lint"
    assert "no repository" in coordinator.post(url, {"repositories": "10 11"}, follow=True).text
    coordinator.post(url, {"repositories": "11"})
    assert cards_check().status == "OK"
    assert [each.pk for each in Bot.objects.get(name="lint").repositories.all()] == [10]


def test_home_and_the_gate_offer_each_bot(viewer, two_bots):
    summaries = viewer.get("/admin/").context["summaries"]
    assert [(s.view.report.bot, s.query["bot"]) for s in summaries] == [
        ("lint",) * 2,
        ("scan",) * 2,
    ]
    undecided = viewer.get("/admin/gate/?pilot=trial").text
    assert "choose one" in undecided
    assert 'href="?pilot=trial&amp;bot=scan"' in undecided
    assert viewer.get("/admin/gate/?pilot=trial&bot=scan").context["view"].report.bot == "scan"


def test_a_new_window_keeps_the_pilots_name_and_other_teams_do_not(viewer, two_bots):
    sent = {"based_on": "trial", "bot": "lint", "installation": [1], "team_by": "installation"}
    sent["since"] = ago(days=4).date()
    shown = viewer.get("/admin/gate/", sent).context
    assert (shown["view"].report.pilot, shown["view"].report.since) == ("trial", sent["since"])
    assert viewer.get(f"/admin/gate/report.json?{shown['scope_query'].urlencode()}").json()["pilot"]
    for change in ({"installation": [1, 2]}, {"team_by": "repository"}):
        assert viewer.get("/admin/gate/", sent | change).context["view"].report.pilot is None


def test_the_gate_reaches_every_pilot_and_dates_a_first_report(viewer, teams):
    for n in range(30):
        Pilot.objects.create(name=f"p{n}", since=today() + timedelta(n)).teams.add(1)
    for n in (0, 29):
        text = viewer.get(f"/admin/gate/?pilot=p{n}").text
        assert f"first report comes on {today() + timedelta(n + 1)}" in text
        assert all(f'"?pilot=p{each}"' in text for each in range(30))


def test_a_pilot_follows_its_bot_to_a_new_name(coordinator, teams):
    rows.load(rows.bot("lnit", 1), rows.bot("lnit", 2))
    Pilot.objects.create(name="autumn", since="2026-11-01", bot="lnit").teams.set([1, 2])

    def rename(team):
        url = f"/admin/pilots/installation/{team}/bot/?name=lnit"
        return coordinator.post(url, {"name": "lint"}, follow=True).text

    assert "it leaves this team out" in rename(1)
    assert Pilot.objects.get().bot == "lnit"
    assert "The pilot autumn now judges lint." in rename(2)
    assert Pilot.objects.get().bot == "lint"
