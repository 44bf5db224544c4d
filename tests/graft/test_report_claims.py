"""The report says only what the data shows, through the command, the API and the page."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from gate.models import SavedReport
from graft.console.pages import url_of
from pilots.lib.window import today
from tests.support import console, pilot, rows
from tests.support.api import Caller
from tests.support.merged import judged, merged
from tests.support.review_times import run
from tests.support.surfaces import fetch_everywhere

pytestmark = pytest.mark.django_db


@pytest.fixture
def report(graft):
    return partial(fetch_everywhere, graft)


class TestThePolicyTarget:
    def test_a_team_with_no_policy_has_none(self, report):
        rows.load(*pilot.TWO_TEAMS, *judged(no_policy=3, none=1))
        found = report()
        assert found.json["policy"]["meetsTarget"] is None
        assert found.says("applied to 4 merged pull requests, so there is no target to meet.")
        assert not found.says("Target of 30%")

    @pytest.mark.parametrize(("approved", "met"), [(3, True), (2, False)])
    def test_such_a_team_does_not_count_against_another(self, report, approved, met):
        rows.load(*pilot.TWO_TEAMS, *judged(would_approve=approved, no_policy=10 - approved))
        for number in range(1, 21):
            rows.load(merged(number, repository=20))
            rows.load(rows.verdict(number, repository=20, verdict="no_policy"))
        found = report()
        policy = found.json["policy"]
        assert (policy["meetsTarget"], policy["mergedWithoutTarget"]) == (met, 20)
        assert found.says(f"Target of 30%, over the 10 of teams with a policy ({approved}0.0%):")


@pytest.mark.parametrize(
    ("votes", "state"),
    [
        ({"wrong": 60, "repositories": [10]}, "Too few teams"),
        ({"wrong": 60, "voters": 5}, "Too few voters"),
        ({"wrong": 2}, "Passed"),
    ],
)
def test_the_first_step_is_passed_only_if_its_test_was_applied(report, votes, state):
    pilot.load_pilot(120, **votes)
    found = report()
    assert (found.json["verdict"], found.json["decidedBy"]) == ("INSUFFICIENT_DATA", "minimums")
    assert f"{state} 1. Not clearly bad" in " ".join(found.page.split())


def test_a_close_call_gets_chances_and_no_promise_or_past_date(report):
    pilot.load_pilot(89, 9, days=28)
    found = report(until="2026-11-29")
    forecast = found.json["forecast"]
    assert 0.3 < forecast["chances"]["passes"] < forecast["chances"]["fails"] < 0.65
    assert forecast["likelyVerdict"] is None
    assert forecast["likelyDate"] is None or forecast["likelyDate"] >= str(today())
    assert found.says(f"the chances are: PASS {forecast['chances']['passes']:.0%}, FAIL")
    assert not found.says("would give a")


def test_a_window_that_ended_long_ago_gets_no_date(report):
    pilot.load_pilot(140, 2, days=28)
    found = report()
    assert (found.json["forecast"]["likelyDate"], found.json["forecast"]["obstacles"]) == (None, [])
    assert found.says("This window has ended.")


class TestAWindowThatEndsInTheFuture:
    LATER = today() + timedelta(400)
    NOTICE = f"The figures stop partway through {today()}."

    @pytest.fixture(autouse=True)
    def _votes(self):
        """Ten votes in the past, one today, and one dated next month."""
        pilot.load_pilot(10, 0)
        now = datetime.now(UTC)
        for key, at in (("today", now), ("later", now + timedelta(30))):
            rows.load(rows.card(2, key=key), rows.vote(2, card=key, user_id=201, voted_at=at))

    def test_it_stops_at_today_and_says_so(self, report):
        rows.load(
            *run("baseline"), *run("shadow", until=str(today()), started_at=datetime.now(UTC))
        )
        found = report(until=self.LATER)
        dates = found.json["until"], found.json["requestedUntil"]
        assert dates == (str(today() + timedelta(1)), str(self.LATER))
        assert (found.json["accuracy"]["n"], found.json["byDay"][-1]["day"]) == (11, str(today()))
        assert found.says(self.NOTICE)
        assert found.says("miss up to 1 of the window's days")
        assert str(self.LATER - timedelta(1)) not in found.markdown + found.page

    def test_its_files_keep_the_name_that_a_script_expects(self, graft, tmp_path):
        graft("graft_gate_report", *pilot.FLAGS[:-1], self.LATER, "--out", tmp_path)
        assert (tmp_path / f"gate-{self.LATER}.json").exists()

    def test_it_is_saved_with_the_days_that_have_happened(self):
        writer, browser = Caller("write"), console.client_of("coordinator")
        choices = {"installation": [1, 2], "since": str(pilot.SINCE), "until": str(self.LATER)}
        listed = writer.post("/gate/saved-reports", choices).json()
        browser.post("/admin/gate/save/", query_params=choices)

        assert listed["until"] == str(today() + timedelta(1))
        assert self.NOTICE in writer.get(listed["url"], format="markdown").text
        pages = [browser.get(url_of(saved)).text for saved in SavedReport.objects.all()]
        assert [self.NOTICE in page for page in pages] == [True, True]

    def test_one_that_has_not_begun_is_refused(self, graft):
        days = [f"--since={today() + timedelta(1)}", f"--until={self.LATER}"]
        result = graft("graft_gate_report", "--installation=1", *days)
        assert (result.code, "nothing to report yet" in result.err) == (2, True)
