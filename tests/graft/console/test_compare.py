"""The Compare page, the findings behind its counts, and saved comparisons."""

import json
import random
import re
from html import unescape

import pytest
from django.contrib.admin.models import LogEntry

from gate.compare import answer
from gate.models import SavedComparison
from gate.saved.comparisons import open_comparison
from gate.saved.details import SaveDetails
from gate.saved.upgrades import COMPARISON_UPGRADES, AddedKey
from graft.console.pages import url_of
from pilots.models import Finding
from tests.support import pilot, rows
from tests.support.trials import WINDOW, Habit, records_of, trial

DAYS = f"since={WINDOW.since}&until={WINDOW.until}"
SCOPE = f"?installation=1&installation=2&{DAYS}"
HABITS = {"sharp": Habit(1, 0.8), "noisy": Habit(2, 0.1), None: Habit(1, 0.5)}


@pytest.fixture
def history(teams):
    rng = random.Random(1)
    pulls = [
        pull._replace(state=rng.choice(["merged"] * 8 + ["open", "abandoned"]))
        for pull in trial(rng, HABITS, 70)
    ]
    for pull in pulls[::5]:
        pull.findings[:1] = [each._replace(place=None) for each in pull.findings[:1]]
    own = trial(rng, {"inhouse": Habit(1, 0.5)}, 5)
    rows.load(rows.bot("sharp"), rows.bot("noisy"), rows.bot("inhouse", 2))
    rows.load(*records_of(pulls), *records_of(own, repository=20))


@pytest.fixture
def saved(coordinator, history):
    coordinator.post(f"/admin/compare/save/{SCOPE}", {"note": "Keep sharp"})
    return SavedComparison.objects.get()


def test_each_count_leads_to_that_many_findings(viewer, history):
    text = viewer.get(f"/admin/compare/{SCOPE}").text
    assert "sharp is ahead of noisy." in text
    links = dict(re.findall(r'<a href="(/admin/compare/findings/[^"]+)">([\d,]+)</a>', text))
    assert {"alone=1", "people=1", "severity=unlabelled", "outcome=open"} <= {
        part for url in links for part in unescape(url).split("&")
    }
    for url, count in links.items():
        assert viewer.get(unescape(url)).context["listing"].paginator.count == int(count), url

    [week, *_] = viewer.get(f"/admin/compare/report.json{SCOPE}").json()["people"]["weeks"]
    url = f"/admin/compare/findings/{SCOPE}&people=1&week={week['week']}"
    assert url in unescape(text)
    assert viewer.get(url).context["listing"].paginator.count == week["findings"]


def test_a_finding_shows_its_outcome_its_reason_and_its_thread(viewer, teams):
    rows.load(rows.bot(), rows.change(7, merged_at=rows.NOON))
    rows.load(rows.finding(7, key="55", bot="lint", response="disputed"))
    text = viewer.get("/admin/compare/findings/?installation=1&since=2026-11-01&by=lint").text
    for expected in ("Rejected", "Someone disputed it", '/acme/api/pull/7#discussion_r55"'):
        assert expected in text


def test_downloads_are_what_the_command_writes(viewer, history, graft, tmp_path):
    days = ["--since", WINDOW.since, "--until", WINDOW.until]
    graft("graft_compare", "--installation", 1, *days, "--bot", "sharp", "--out", tmp_path)
    for kind in ("html", "md", "json"):
        response = viewer.get(f"/admin/compare/report.{kind}?installation=1&{DAYS}&bot=Sharp")
        assert response.text == (tmp_path / f"compare-{WINDOW.until}.{kind}").read_text()
        assert "attachment" in response["Content-Disposition"]


def test_it_opens_on_a_team_and_says_why_it_has_no_findings(viewer, teams):
    text = viewer.get("/admin/compare/", follow=True).text
    assert "No bot has commented" in text
    assert "only for a team whose bot has an account" in text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (f"installation=1&{DAYS}&bot=other", "Unknown bot"),
        (f"installation=1&{DAYS}&repository=20", "Unknown repository globex/web"),
        ("installation=1&since=2026-11-01&until=2026-10-01", "reversed"),
        (f"installation={'9' * 30}&since=x&bot=%00", "Choose from the list"),
    ],
)
def test_bad_choices_are_named_on_the_page(coordinator, teams, query, cause):
    for path in ("", "report.md", "save/", "findings/"):
        assert cause in coordinator.get(f"/admin/compare/{path}?{query}", follow=True).text


def test_only_a_coordinator_saves(viewer, saved):
    assert viewer.post(f"/admin/compare/save/{SCOPE}").status_code == 403
    assert "Save comparison" not in viewer.get(f"/admin/compare/{SCOPE}").text
    assert (saved.saved_by, LogEntry.objects.count()) == ("coordinator", 1)


def test_a_saved_comparison_keeps_its_figures_and_wording(viewer, saved, monkeypatch):
    urls = {
        kind: f"/admin/gate/savedcomparison/{saved.pk}/compare.{kind}" for kind in ("md", "json")
    }
    live = {kind: viewer.get(f"/admin/compare/report.{kind}{SCOPE}").text for kind in urls}
    Finding.objects.all().delete()
    monkeypatch.setattr(answer, "_ranking", None)

    details = SaveDetails.of(saved)
    with_details = {"md": details.on_markdown(live["md"]), "json": details.on_json(live["json"])}
    assert {kind: viewer.get(url).text for kind, url in urls.items()} == with_details
    text = viewer.get(url_of(saved)).text
    assert "Keep sharp" in text
    assert "sharp is ahead of noisy." in text
    assert "/compare/findings/" not in text


def test_a_saved_comparison_gains_later_keys(saved, monkeypatch):
    del saved.document["skipped"]
    later = [*COMPARISON_UPGRADES, AddedKey("skipped", 7)]
    monkeypatch.setattr("gate.saved.comparisons.COMPARISON_UPGRADES", later)
    assert open_comparison(saved).skipped == 7


def test_a_purge_takes_a_teams_part_and_the_last_takes_it_all(viewer, saved, graft):
    def purge(team, account):
        flags = ["--installation", team, "--confirm", account, "--even-if-active"]
        assert graft("graft_pilot_purge", *flags).code == 0

    before = open_comparison(saved)
    purge(2, "globex")

    assert not re.search(
        "globex|inhouse", json.dumps(SavedComparison.objects.values()[0], default=str)
    )
    after = open_comparison(SavedComparison.objects.get())
    assert (after.bots, after.people) == (before.bots[1:], before.people)
    text = viewer.get(url_of(saved)).text
    assert "sharp is ahead of noisy." in text
    assert "Purged since this was saved: 1 team." in text
    purge(1, "acme")
    assert not SavedComparison.objects.exists()
    assert not Finding.objects.exists()


@pytest.mark.parametrize(("votes", "points"), [(6, True), (200, False)])
def test_a_gate_report_that_lacks_votes_points_here(viewer, graft, votes, points):
    pilot.load_pilot(votes, 1)
    scope = f"?installation=1&installation=2&since={pilot.SINCE}&until={pilot.UNTIL}"
    assert (
        f"/admin/compare/{scope}" in unescape(viewer.get(f"/admin/gate/{scope}").text)
    ) == points
    command = " ".join(map(str, ["`graft compare", *pilot.FLAGS]))
    assert (command in graft("graft_gate_report", *pilot.FLAGS).out) == points
