"""The votes behind a count, by voter."""

import pytest

from gate.allow_lists import allow_list_text, save_allow_list
from gate.models import AllowList, AllowListChange
from pilots.models import Card, Installation
from tests.support import rows

SCOPE = "?installation=1&installation=2&since=2026-11-01&until=2026-12-01"
VOTES = f"/admin/gate/votes/{SCOPE}"
ALLOW = f"/admin/gate/votes/allow/{SCOPE}"


@pytest.fixture(autouse=True)
def voted(teams):
    """The reviewer votes up three times, Lead down twice, and the author once."""
    for n in (1, 2, 3):
        rows.load(rows.change(n), rows.reviewer(n), rows.card(n), rows.vote(n))
    rows.load(*(rows.vote(n, user_id=7, user_login="Lead", verdict="down") for n in (1, 2)))
    rows.load(rows.vote(user_id=rows.AUTHOR, user_login="author"))


def count(client, query):
    return client.get(VOTES + query).context["listing"].paginator.count


def totals(client, query=""):
    voters = client.get(f"{VOTES}&by=voter{query}").context["voters"]
    return [(v["login"], v["up"], v["down"], v["counted"], v["allowable"]) for v in voters]


def test_votes_are_searched_by_login_or_id(viewer):
    searches = {"lea": 2, " @LEAD ": 2, "7": 2, "r": 4, "%25": 0, "9" * 30: 0}
    assert {text: count(viewer, f"&voter={text}") for text in searches} == searches


def test_votes_are_totalled_by_voter_within_the_filters(viewer):
    assert totals(viewer) == [
        ("reviewer", 3, 0, 3, 0),
        ("Lead", 0, 2, 0, 2),
        ("author", 1, 0, 0, 0),
    ]
    assert totals(viewer, "&eligibility=not_reviewer") == [("Lead", 0, 2, 0, 2)]
    assert totals(viewer, "&thumb=up&voter=auth") == [("author", 1, 0, 0, 0)]
    assert count(viewer, "&user=7") == 2


def test_a_dropped_voter_joins_only_their_teams_part_of_a_list(coordinator, viewer):
    save_allow_list("leads", list(Installation.objects.all()), {8: "bob"})
    for view in ("", "&by=voter"):
        assert "votes/allow/" in coordinator.get(VOTES + view).text
        assert "votes/allow/" not in viewer.get(VOTES + view).text
    assert viewer.post(f"{ALLOW}&user=7", {"name": "leads"}).status_code == 403

    shown = coordinator.post(f"{ALLOW}&user=7", {"name": "LEADS"}, follow=True).context
    assert [kind.name for _, kind in shown["rows"]] == ["COUNTED"] * 2
    parts = [allow_list_text(AllowList.objects.get(), [team]) for team in (1, 2)]
    assert parts == ["bob:8\nLead:7\n", "bob:8\n"]
    change = AllowListChange.objects.first()
    assert (change.added, change.changed_by) == (["Lead:7"], "coordinator")


def test_an_author_cannot_be_allowed(coordinator):
    coordinator.post(f"{ALLOW}&user={rows.AUTHOR}", {"name": "leads"})
    assert not AllowList.objects.exists()


def test_a_login_that_no_list_could_hold_is_left_off(coordinator):
    rows.load(rows.vote(user_id=9, user_login="Ann # Lee"))
    coordinator.post(f"{ALLOW}&user=9", {"name": "new"})
    assert allow_list_text(AllowList.objects.get()) == "9\n"


def test_cards_with_no_model_and_the_model_unknown_are_one_group(viewer):
    for number, model in ((2, "unknown"), (3, "large")):
        Card.objects.filter(change__number=number).update(model=model)
    groups = viewer.get(f"/admin/gate/report.json{SCOPE}").json()["breakdowns"]["model"]
    assert [(group["label"], group["n"]) for group in groups] == [("unknown", 2), ("large", 1)]
    assert count(viewer, "&eligibility=counted&model=unknown") == 2
