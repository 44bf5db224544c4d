"""Neither the bot under test nor one team's token moves a verdict."""

import io
import json
from datetime import datetime, timedelta
from functools import partial

import pytest

from gate.allow_lists import MAX_USERS
from gate.models import AllowList, Pilot
from pilots.models import Installation, Vote
from pilots.records.files import import_records
from pilots.sync.operations import perform, sync
from tests.support import pilot, rows
from tests.support.api import Caller
from tests.support.surfaces import fetch_everywhere

pytestmark = pytest.mark.django_db
FAILED = ("FAIL", 200, 40)


@pytest.fixture
def report(graft):
    return partial(fetch_everywhere, graft)


@pytest.fixture
def complaints():
    """A pilot that fails, 200 to 40. Gives its 👎 reactions."""
    records = list(pilot.voted_pull_requests(240, 40))
    rows.load(*pilot.TWO_TEAMS, *records)
    return [record for record in records if record.get("verdict") == "down"]


def answers(votes, after=timedelta(hours=1), **keys):
    """A button 👍 from each of these voters."""
    for vote in votes:
        at = (datetime.fromisoformat(vote["voted_at"]) + after).isoformat()
        yield vote | {"source": "button", "verdict": "up", "voted_at": at} | keys


def send(events):
    events = list(events)
    for team, repository in ((1, 10), (2, 20)):
        own = [event for event in events if event["repository"] == repository]
        assert Caller("ingest", team).post("/events", {"events": own}).status_code == 200


class TestVotesThatTheBotReports:
    @pytest.mark.parametrize(
        "answer",
        [
            {},
            {"after": timedelta(0)},
            {"after": timedelta(microseconds=1)},
            {"after": timedelta(hours=-1)},
            {"is_bot": True},
            {"verdict": "down", "is_bot": True},
            {"verdict": "down", "user_login": "someone[bot]"},
        ],
    )
    def test_they_never_override_a_thumbs_down_on_github(self, report, complaints, answer):
        send(answers(complaints, **answer))
        found = report()
        assert (found.score, found.json["votesReported"]) == (FAILED, {"up": 0, "down": 0})
        assert found.says("The bot reported 0 of the 240 eligible votes itself.")

    def test_imported_button_votes_are_not_passed_off_as_independent(self, report, complaints):
        caveat = "Imported button votes are not in that count"
        Vote.objects.update(source="reaction")
        assert not report().says(caveat)
        rows.load(*answers(complaints))
        assert report().says(f"The bot reported 0 of the 240 eligible votes itself. {caveat}")

    def test_a_second_one_does_not_either(self, report, complaints):
        send([*answers(complaints, verdict="down"), *answers(complaints, timedelta(hours=2))])
        assert report().score == FAILED

    def test_one_counts_once_the_voter_has_replaced_their_thumbs_down(self, report, complaints):
        rows.load(*answers(complaints, source="reaction"))
        send(answers(complaints[:10], timedelta(hours=2), verdict="down"))
        found = report()
        assert (found.score, found.json["votesReported"]) == (
            ("PASS", 230, 10),
            {"up": 0, "down": 10},
        )
        top = "reported 10 of the 240 eligible votes itself. Without them, accuracy is 100.0%."
        assert found.says(top)
        assert top in found.markdown.partition("\n- ")[0]

    def test_on_new_cards_they_cannot_turn_a_fail_into_a_pass(self, report, complaints):
        for key in "bcdef":
            cards = [
                rows.card(v["number"], repository=v["repository"], key=key) for v in complaints
            ]
            send([*cards, *answers(complaints, card=key)])
        found = report()
        assert found.score == ("INSUFFICIENT_DATA", 400, 40)
        assert [reason["code"] for reason in found.json["reasons"]] == ["rests_on_reported_votes"]
        assert found.says("The other votes fail on their own, at 83.3%.")
        assert found.says("Ask reviewers to vote with reactions")

    def test_a_pilot_with_buttons_alone_can_pass(self, report):
        records = list(pilot.voted_pull_requests(200, 4))
        rows.load(*pilot.TWO_TEAMS, *(record for record in records if record["type"] != "vote"))
        send(record | {"source": "button"} for record in records if record["type"] == "vote")
        found = report()
        assert found.score == ("PASS", 196, 4)
        assert found.says("The bot reported 200 of the 200 eligible votes itself.")

    @pytest.mark.parametrize("critics", ["one voter", "one team"])
    def test_reactions_too_narrow_to_fail_do_not_block_a_pass(self, report, critics):
        records = list(pilot.voted_pull_requests(600))
        votes = [record for record in records if record["type"] == "vote"]
        by_reaction = votes[:100:2] if critics == "one team" else votes[:500:10]
        for vote in by_reaction:
            vote["verdict"] = "down"
        if critics == "one voter":
            for vote in by_reaction[::2]:
                vote |= {"repository": 10, "number": vote["number"] + 1}
                records.append(rows.reviewer(vote["number"]))
        else:
            for n, vote in enumerate(by_reaction):
                vote["user_id"] = 300 + n
                records.append(rows.reviewer(vote["number"], repository=20, user_id=300 + n))
        rows.load(*pilot.TWO_TEAMS, *(record for record in records if record["type"] != "vote"))
        rows.load(*by_reaction)
        send(vote | {"source": "button"} for vote in votes if vote["verdict"] == "up")
        assert report().score == ("PASS", 550, 50)

    def test_in_an_import_the_latest_vote_wins(self, report, complaints):
        import_records(io.BytesIO(rows.as_file(answers(complaints)).encode()), "votes.jsonl")
        assert report().score == ("PASS", 240, 0)
        send(answers(complaints))
        assert not Vote.objects.filter(reported=True).exists()

    def test_an_export_and_import_keep_them_apart(self, report, complaints, graft, tmp_path):
        send(answers(complaints))
        exported = graft("graft_export", "--installation=1", "--installation=2").out
        assert sum(bool(json.loads(line).get("reported")) for line in exported.splitlines()) == 40
        Vote.objects.all().delete()
        (tmp_path / "all.jsonl").write_text(exported)
        assert graft("graft_import", tmp_path / "all.jsonl").code == 0
        assert report().score == FAILED


def test_made_up_pull_requests_do_not_dilute_a_gap_in_coverage(graft, github):
    team = github.team()
    team.repository().pull(1)
    rows.load(*pilot.TWO_TEAMS)
    send(each(n) for n in range(900, 905) for each in (rows.card, rows.display))
    perform(sync, 1)
    flags = ["--installation=1", "--since=2026-11-01", "--until=2999-01-01", "--json"]
    assert graft("graft_gate_report", *flags).json()["coverage"]["cards"] == 0


def test_nor_do_they_block_the_verdict_of_an_export(graft, github, settings, tmp_path):
    github.team().repository().pull(1)
    rows.load(*pilot.TWO_TEAMS)
    send([rows.card(900), rows.display(900), rows.vote(900, source="button")])
    perform(sync, 1)
    flags = ["--installation=1", "--since=2026-11-01", "--until=2026-11-29", "--json"]
    before = graft("graft_gate_report", *flags).json()
    (tmp_path / "team.jsonl").write_text(graft("graft_export", "--installation=1").out)
    Installation.objects.all().delete()
    settings.GITHUB_APP_ID = ""
    assert graft("graft_import", tmp_path / "team.jsonl").code == 0

    after = graft("graft_gate_report", *flags).json()
    assert (after["missing"], after["coverage"]) == ([], before["coverage"])


class TestASharedAllowList:
    STRANGERS = range(7000, 7240)

    @pytest.fixture(autouse=True)
    def _shared_pilot(self, complaints):
        """People who reviewed nothing have voted 👍 in team 2."""
        rows.load(*(rows.vote(1, repository=20, user_id=user) for user in self.STRANGERS))
        assert self.store(2, [1]).status_code == 200
        shared = Pilot.objects.create(
            name="p", since=pilot.SINCE, allow_list=AllowList.objects.get()
        )
        shared.teams.set([1, 2])

    def store(self, team, users, teams=None):
        body = {"installation": teams or [team], "text": "\n".join(map(str, users))}
        return Caller("write", team).send("PUT", "/allow-lists/shared", body)

    def test_a_teams_part_applies_to_its_own_votes_alone(self, report):
        assert self.store(1, self.STRANGERS).status_code == 200
        assert self.store(1, self.STRANGERS, teams=[1, 2]).status_code == 404
        found = report(pilot="p")
        assert (found.score, found.json["droppedVotes"]["notReviewer"]) == (FAILED, 240)
        parts = found.json["allowList"]["parts"]
        assert [(part["installation"], part["count"]) for part in parts] == [(1, 240), (2, 1)]

        self.store(2, self.STRANGERS)
        assert report(pilot="p").score == ("PASS", 440, 40)

    def test_a_full_part_does_not_block_the_report(self, report):
        assert self.store(1, range(2, MAX_USERS + 3)).status_code == 422
        assert self.store(1, range(2, MAX_USERS + 2)).status_code == 200
        found = report(pilot="p")
        assert (found.score, found.json["allowList"]["count"]) == (FAILED, MAX_USERS + 1)

    def test_a_file_applies_to_every_team(self, graft, tmp_path):
        (tmp_path / "allow.txt").write_text("\n".join(map(str, self.STRANGERS)))
        found = graft(
            "graft_gate_report", "--pilot=p", "--allow-file", tmp_path / "allow.txt", "--json"
        ).json()
        assert (found["accuracy"]["up"], found["allowList"]["parts"]) == (440, None)
