"""Home, the gate's page, the rows behind it, and saved reports."""

import html
import re
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.utils.html import strip_tags

from gate.allow_lists import save_allow_list
from gate.models import Pilot, SavedReport
from graft.console.pages import url_of
from pilots.lib.window import today
from pilots.lib.wording import percent
from pilots.models import Installation, Vote
from pilots.purge.operations import begin_purge, finish_purge
from tests.support import pilot, rows

SCOPE = f"?installation=1&installation=2&since={pilot.SINCE}&until={pilot.UNTIL}"


def add_pilot(client, **choices):
    usual = {"name": "autumn", "teams": [1, 2], "since": pilot.SINCE, "team_by": "installation"}
    return client.post("/admin/gate/pilot/add/", usual | choices)


def teams_side_by_side(page):
    table = page.partition("Teams side by side")[2].partition("</table>")[0]
    cells = re.findall(r"</th>(.*?)</tr>", table.partition("<tbody>")[2], re.DOTALL)
    return [html.unescape(strip_tags(row)).split() for row in cells]


def figures(sample):
    counts = [str(sample[key]) for key in ("up", "down", "prs", "voters", "days")]
    if sample["n"] < 5:
        return ["n<5", *counts]
    accuracy, lower, upper = (percent(sample[key]) for key in ("accuracy", "lower", "upper"))
    return [accuracy, lower, "to", upper, *counts]


@pytest.mark.parametrize(
    ("votes", "verdict", "step", "says"),
    [
        ({"votes": 200, "wrong": 4}, "PASS", "No single voice", "is accurate enough"),
        ({"votes": 60, "wrong": 30}, "FAIL", "Not clearly bad", "clearly not accurate"),
        ({"votes": 400, "wrong": 44}, "FAIL", "Accuracy", "is not accurate enough"),
        ({"votes": 160, "wrong": 18}, "INSUFFICIENT DATA", "Accuracy", "Too close to call"),
        ({"votes": 100, "wrong": 2}, "INSUFFICIENT DATA", "Enough evidence", "How much longer"),
        ({"votes": 3, "wrong": 0}, "INSUFFICIENT DATA", "Enough evidence", "n&lt;5"),
        ({"votes": 0, "wrong": 0}, "INSUFFICIENT DATA", "Enough evidence", "too few for a figure"),
    ],
)
def test_the_page_gives_the_verdict_and_the_step_that_decided(viewer, votes, verdict, step, says):
    pilot.load_pilot(**votes)
    text = viewer.get(f"/admin/gate/{SCOPE}").text
    assert re.search('class="word">.*?<strong>(.*?)<', text)[1] == verdict
    assert re.findall(r"Decided here</p>\s*<b>\d\. (.*?)<", text) == [step]
    assert says in text
    assert ("Too few votes</p>" in text) == (votes["votes"] < 50)

    report = viewer.get(f"/admin/gate/report.json{SCOPE}").json()
    assert report["verdict"] == verdict.replace(" ", "_")
    samples = [*report["installations"], report["accuracy"]]
    assert teams_side_by_side(text) == [figures(sample) for sample in samples]


def test_like_the_page_the_markdown_gives_no_accuracy_from_under_five_votes(viewer):
    pilot.load_pilot(3, 1)
    text = viewer.get(f"/admin/gate/report.md{SCOPE}").text
    assert "So far" not in text
    assert "Confidence" not in text


def test_the_downloads_are_what_the_command_prints(viewer, graft):
    pilot.load_pilot(20)
    markdown, data = (viewer.get(f"/admin/gate/report.{kind}{SCOPE}") for kind in ("md", "json"))

    assert markdown.text == graft("graft_gate_report", *pilot.FLAGS).out
    assert data.json() == graft("graft_gate_report", *pilot.FLAGS, "--json").json()
    assert data["Content-Disposition"] == 'attachment; filename="gate-2026-11-29.json"'


def test_each_vote_count_leads_to_that_many_votes(viewer):
    pilot.load_pilot(24, 5)
    rows.load(
        rows.card(2, model="large", risk="logic"),
        rows.vote(2, user_id=rows.AUTHOR),
        rows.vote(2, user_id=900),
        rows.vote(2, user_id=901, is_bot=True),
        rows.vote(2, user_id=rows.REVIEWER + 1, source="button", voted_at="2026-11-20T00:00:00Z"),
        rows.card(4, status="unavailable"),
    )
    text = viewer.get(f"/admin/gate/{SCOPE}").text
    links = set(re.findall(r'<a href="(/admin/gate/votes/[^"]+)">(\d+)<', text))

    assert len(links) > 20
    for url, count in links:
        assert len(viewer.get(html.unescape(url)).context["rows"]) == int(count), url


@pytest.mark.parametrize("block", [1, 2, 7, 500])
def test_the_pages_of_votes_hold_each_once_and_in_order(viewer, monkeypatch, block):
    monkeypatch.setattr("graft.console.views.drill_down.ROWS_PER_PAGE", 10)
    monkeypatch.setattr("graft.console.views.drill_down.PULL_REQUESTS_PER_BLOCK", block)
    pilot.load_pilot(44, together=3)
    rows.load(rows.vote(2, user_id=rows.AUTHOR))
    url = f"/admin/gate/votes/{SCOPE}&eligibility=counted&page="

    shown = [vote for n in "12345" for vote, _ in viewer.get(url + n).context["rows"]]

    assert shown == list(Vote.objects.exclude(user_id=rows.AUTHOR).order_by("-card__change", "-pk"))


def test_a_warning_reads_the_same_on_home_on_the_gate_and_in_markdown(coordinator):
    pilot.load_pilot(9, 0)
    rows.load(rows.change(77), rows.installation(3, "initech"))
    others = save_allow_list("others", [Installation.objects.get(pk=3)], {7: "ann"})
    add_pilot(coordinator, allow_list=others.pk)

    for page in ("", "gate/?pilot=autumn", "gate/report.md?pilot=autumn"):
        text = coordinator.get(f"/admin/{page}").text
        assert "Of 10 pull requests, 9 showed a card and 10 have provenance" in text
        assert "The allow-list names nobody for these teams" in text
    assert "<dd>0 user ids</dd>" in coordinator.get("/admin/gate/save/?pilot=autumn").text


def test_a_dropped_vote_says_why_and_links_to_github(viewer, teams, settings):
    settings.GITHUB_API_URL = "https://git.example/api/v3"
    rows.load(rows.change(7), rows.card(7), rows.vote(7, user_id=rows.AUTHOR))
    text = viewer.get(f"/admin/gate/votes/{SCOPE}").text
    assert "Dropped: by the author" in text
    assert 'href="https://git.example/acme/api/pull/7"' in text


def test_coverage_leads_to_the_pull_requests_that_lack_a_card(viewer):
    pilot.load_pilot(4)
    rows.load(
        rows.change(77),
        rows.change(78, author_kind=None),
        rows.display(78, card=None, status="unavailable"),
    )
    text = viewer.get(f"/admin/gate/{SCOPE}").text
    urls = map(html.unescape, re.findall(r'href="(/admin/gate/coverage/[^"]+)"', text))
    assert [[pr.number for pr in viewer.get(url).context["listing"]] for url in urls] == [
        [77],
        [78],
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("?installation=1&since=2026-11-05&until=2026-11-01", "empty or reversed"),
        ("?installation=9&since=2026-11-01", "not one of the available choices"),
        ("?pilot=spring", "Unknown pilot"),
        ("?since=2026-11-01", "Choose at least one team"),
    ],
)
def test_a_wrong_choice_is_explained(viewer, teams, query, cause):
    assert cause in viewer.get(f"/admin/gate/report.md{query}", follow=True).text


def test_a_saved_report_keeps_its_figures(coordinator):
    pilot.load_pilot()
    coordinator.post(f"/admin/gate/save/{SCOPE}", {"note": "Go ahead"})
    Vote.objects.update(verdict="down")

    saved = SavedReport.objects.get()
    text = coordinator.get(url_of(saved)).text
    assert "<strong>PASS</strong>" in text
    assert "Go ahead</b><br>Saved by coordinator" in text
    assert "/admin/gate/votes/" not in text
    downloaded = coordinator.get(f"/admin/gate/savedreport/{saved.pk}/report.json").json()
    assert (downloaded.pop("saved")["note"], downloaded) == ("Go ahead", saved.document)
    assert "PASS" in coordinator.get("/admin/gate/savedreport/").text
    assert LogEntry.objects.get().get_edited_object() == saved


def test_a_saved_report_still_opens_after_one_teams_purge(coordinator):
    pilot.load_pilot(20)
    coordinator.post(f"/admin/gate/save/{SCOPE}&team_by=repository")
    begin_purge(Installation.objects.get(pk=2), "globex", even_if_active=True)
    finish_purge(2)

    text = coordinator.get(url_of(SavedReport.objects.get())).text
    assert "A purge has removed the rows of 1 team" in text
    assert len(teams_side_by_side(text)) == 2  # acme/api, and all
    assert "globex" not in text


def test_home_shows_where_a_pilot_stands_and_what_needs_attention(coordinator):
    pilot.load_pilot(100, 2)
    rows.load(rows.incident(fix_pr=3))
    add_pilot(coordinator)
    add_pilot(coordinator, name="later", since=today() + timedelta(3))

    text = coordinator.get("/admin/").text
    assert "<b>100</b> of 150" in text
    assert "98.0%" in text
    assert f"the first report comes on {today() + timedelta(4)}" in text
    assert "1 incident with no culprit" in text
    assert "No delivery or sync in 7 days" in text


def test_a_pilot_can_count_repositories_as_teams(coordinator):
    rows.load(rows.installation(), rows.repository(), rows.repository(11, 1, "acme/web"))
    rows.load(*pilot.voted_pull_requests(200, 4, repositories=(10, 11)))
    add_pilot(coordinator, teams=[1])
    assert "Teams in one organisation" in coordinator.get("/admin/gate/", follow=True).text

    Pilot.objects.update(team_by="repository")
    text = coordinator.get("/admin/gate/", follow=True).text
    assert "<strong>PASS</strong>" in text
    assert "Each repository was counted as a team" in text

    table = text.partition("Teams side by side")[2].partition("<tfoot>")[0].replace("<wbr>", "")
    assert re.findall(r'scope="row"><a [^>]+>(.*?)<', table) == ["acme/api", "acme/web"]
    url, count = re.search(r'<a href="(/admin/gate/votes/[^"]+)">(\d+)<', table).groups()
    behind = coordinator.get(html.unescape(url))
    assert behind.context["listing"].paginator.count == int(count) == 98
    assert "Repository: acme/api" in behind.text


def test_a_pilot_needs_its_own_name_and_teams_that_can_share_a_report(coordinator, teams):
    add_pilot(coordinator)
    assert "has this name already" in add_pilot(coordinator, name="AUTUMN").text

    Installation.objects.filter(pk=2).update(made_up=True)
    assert "cannot share a report" in add_pilot(coordinator, name="mixed").text
    assert Pilot.objects.count() == 1
