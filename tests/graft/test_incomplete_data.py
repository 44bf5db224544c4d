"""Ways in which missing data once gave a PASS, through the command, the API and the pages."""

import io
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.formats import localize

from gate.models import Pilot, SavedReport
from gate.saved.reports import open_report, save_report
from gate.scope import resolve_scope
from pilots.jobs.queue import start_job
from pilots.jobs.schedules import start_scheduled
from pilots.lib.window import midnight, today
from pilots.models import Change, Installation, Job
from pilots.purge.operations import begin_purge, finish_purge
from pilots.records.files import import_records
from tests.support import console, pilot, rows
from tests.support.api import Caller
from tests.support.github.protocol import Reply
from tests.support.jobs import run_due_jobs
from tests.support.live import CARD, ago, card_source

pytestmark = pytest.mark.django_db
INCOMPLETE = "INSUFFICIENT_DATA"


class Surfaces:
    def __init__(self, graft):
        self.graft, self.api, self.browser = graft, Caller("read"), console.client_of("viewer")

    def expect(self, verdict, *missing, **query):
        """Check that all three give this verdict and these gaps, and return the report."""
        query = query or {"pilot": "trial"}
        flags = [
            part
            for key, values in query.items()
            for value in (values if isinstance(values, list) else [values])
            for part in (f"--{key}", value)
        ]
        result = self.graft("graft_gate_report", *flags, "--json", "--check")
        report = result.json()
        assert (report["verdict"], {gap["code"] for gap in report["missing"]}) == (
            verdict,
            {*missing},
        )
        assert result.code == {"PASS": 0, "FAIL": 1, INCOMPLETE: 4}[verdict]
        assert report["provisional"] == bool(missing)
        assert self.api.get("/gate/report", **query).json() == report
        markdown = self.graft("graft_gate_report", *flags).out
        page = self.browser.get("/admin/gate/", query).text
        assert f"<strong>{verdict.replace('_', ' ')}</strong>" in page
        for text in (markdown, page):
            assert ("provisional" in text.lower()) == bool(missing)
            assert all(gap["message"] in text for gap in report["missing"])
        if missing:
            assert [reason["code"] for reason in report["reasons"]] == ["collection_incomplete"]
        return report

    def doctor(self):
        checks = self.graft("graft_pilot_doctor", "--installation", 1, "--json").json()["checks"]
        return next(check["detail"] for check in checks if check["id"] == "feedback")

    def home(self):
        return self.browser.get("/admin/").text


@pytest.fixture
def surfaces(graft):
    return Surfaces(graft)


@pytest.fixture
def repositories(github):
    for team in (1, 2):
        rows.load(rows.installation(team, f"team{team}"), card_source(team))
    return [github.team(team, f"team{team}").repository(team * 10) for team in (1, 2)]


def voted_pull_requests(github, repositories, days_ago, thumb="+1", *, merged=False):
    """50 pull requests over 15 days, each with three votes and a reviewer who has yet to vote."""
    cards = []
    for n in range(50):
        repository, at = repositories[n % 2], ago(days=days_ago - n % 15)
        pull = repository.pull(at=at)
        cards.append(pull.comment(github.bot("lint"), CARD, at))
        for step in range(3):
            voter = repository.member(f"voter{(n + step) % 8}")
            pull.review(voter, at=at)
            cards[-1].react(voter, thumb, at + timedelta(minutes=1))
        pull.review(repository.member(f"critic{n % 5}", id=700 + n % 5), at=at)
        if merged:
            pull.merge(at + timedelta(hours=1))
    return cards


def criticise(github, cards, at):
    for n, card in enumerate(cards):
        card.react(github.user(f"critic{n % 5}"), "-1", at)


def start_pilot(since):
    Pilot.objects.create(name="trial", since=since).teams.set([1, 2])


def run(kind):
    start_scheduled(kind)
    run_due_jobs(skip_waits=True)


def pending():
    jobs = Job.objects.filter(finished_at=None).order_by("installation_id")
    return list(jobs.values_list("kind", "installation"))


@pytest.mark.parametrize("merged", [False, True], ids=["sweep behind", "merged long ago"])
def test_reactions_that_no_sweep_has_read(github, repositories, surfaces, merged):
    cards = voted_pull_requests(github, repositories, 30, merged=merged)
    start_pilot(ago(days=30).date())
    run("sync")
    surfaces.expect("PASS")
    assert pending() == []

    Change.objects.update(polled_at=ago(days=3))
    Installation.objects.update(swept_at=ago() if merged else ago(days=3))
    criticise(github, cards, ago(days=2))
    report = surfaces.expect(INCOMPLETE, "sweep_behind")
    assert (report["accuracy"]["n"], report["completeUntil"]) == (150, str(ago(days=3).date()))
    assert "graft pilot sweep-feedback --installation 1" in surfaces.doctor()
    assert pending() == [("sweep", 1), ("sweep", 2)]

    run_due_jobs()
    assert surfaces.expect("FAIL")["accuracy"]["down"] == 50


def test_role_checks_that_github_refuses(github, repositories, surfaces):
    criticise(github, voted_pull_requests(github, repositories, 30), ago(days=2))
    start_pilot(ago(days=30).date())
    github.hides_collaborators = True
    github.fail(Reply(403, {"message": "Forbidden"}), when="/collaborators/critic", times=99)
    run("sync")

    assert surfaces.expect(INCOMPLETE, "roles_unknown")["accuracy"]["down"] == 0
    assert "5 reviewers, who cast 25 votes" in surfaces.doctor()
    allowed = surfaces.api.get("/gate/report", pilot="trial", allow=list(range(700, 705))).json()
    assert allowed["verdict"] == "FAIL"

    github.faults.clear()
    run_due_jobs()
    surfaces.expect("FAIL")


@pytest.mark.parametrize("has_pilot", [True, False])
def test_a_window_that_starts_before_the_syncs_reach(github, repositories, surfaces, has_pilot):
    voted_pull_requests(github, repositories, 120, "-1")
    voted_pull_requests(github, repositories, 30)
    run("sync")
    query = {} if has_pilot else {"installation": [1, 2], "since": ago(days=120).date()}
    if has_pilot:
        start_pilot(ago(days=120).date())
        assert "The sync reaches back only to" in surfaces.doctor()
        assert "<strong>INSUFFICIENT DATA</strong>" in surfaces.home()

    assert surfaces.expect(INCOMPLETE, "sync_too_recent", **query)["completeUntil"] is None
    assert pending() == [("sync", 1), ("sync", 2)]
    run_due_jobs()
    assert surfaces.expect("FAIL", **query)["accuracy"]["down"] == 150


def test_an_import_that_is_killed(surfaces, monkeypatch):
    records = list(pilot.voted_pull_requests(400))
    for vote in [record for record in records if record["type"] == "vote"][300:]:
        vote["verdict"] = "down"
    text = rows.as_file([*pilot.TWO_TEAMS, *records])
    monkeypatch.setattr("pilots.records.files.BATCH_SIZE", 201)

    def killed(stored, total):
        if total and stored >= total * 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_records(io.BytesIO(text.encode()), "pilot.jsonl", killed)
    start_pilot(pilot.SINCE)
    assert surfaces.expect(INCOMPLETE, "import_unfinished")["accuracy"]["down"] == 0
    assert "has not finished" in surfaces.doctor()

    import_records(io.BytesIO(rows.as_file(pilot.TWO_TEAMS).encode()), "another.jsonl")
    surfaces.expect(INCOMPLETE, "import_unfinished")
    import_records(io.BytesIO(text.replace("\n", "\r\n").encode()), "renamed.jsonl")
    surfaces.expect("FAIL")


class TestWithImportedVotes:
    @pytest.fixture(autouse=True)
    def behind(self, github):
        """A bad bot's imported votes, with team 2 last synced a week before the window ends."""
        pilot.load_pilot(wrong=100)
        start_pilot(pilot.SINCE)
        self.until = pilot.UNTIL - timedelta(7)
        Installation.objects.filter(pk=2).update(synced_at=midnight(self.until))
        Installation.objects.get(pk=2).repositories.update(synced_through=midnight(self.until))

    def test_an_early_fail_waits_too(self, surfaces):
        assert surfaces.expect(INCOMPLETE, "sync_behind")["forecast"] is None
        surfaces.expect("FAIL", pilot="trial", until=self.until)

    def test_home_names_the_last_complete_day_and_queues_the_rest(self, surfaces):
        home = surfaces.home()

        assert "<strong>FAIL</strong>" in home
        assert f"last complete day: {localize(self.until - timedelta(1))}" in home
        assert f"until={self.until}" in home
        assert f"The {(today() - self.until).days} days since are not complete" in home
        assert pending() == [("sync", 2)]

    def test_home_does_not_flap_at_midnight(self, surfaces):
        last_sync = midnight(today()) - timedelta(minutes=10)
        Installation.objects.filter(pk=2).update(synced_at=last_sync)
        Installation.objects.get(pk=2).repositories.update(synced_through=last_sync)
        home = surfaces.home()

        assert ("<strong>FAIL</strong>" in home, "days since are not" in home) == (True, False)
        assert f"last complete day: {localize(today() - timedelta(2))}" in home

    def test_a_page_names_no_command(self, surfaces):
        page = surfaces.browser.get("/admin/gate/?pilot=trial").text
        assert ("graft pilot sync --installation" in page, "is collecting" in page) == (False, True)

    def test_the_days_to_come_need_no_data(self, surfaces):
        Installation.objects.filter(pk=2).update(synced_at=timezone.now())
        Installation.objects.get(pk=2).repositories.update(synced_through=timezone.now())
        surfaces.expect("FAIL", pilot="trial", until=today() + timedelta(9))

    def test_a_saved_report_keeps_its_gaps_until_the_team_is_purged(self):
        saved = save_report(resolve_scope(pilot="trial"), saved_by="ann")
        assert [gap.code for gap in open_report(saved).missing] == ["sync_behind"]

        begin_purge(Installation.objects.get(pk=2), "globex", even_if_active=True)
        finish_purge(2)
        assert "globex" not in str(list(SavedReport.objects.values()))
        assert open_report(SavedReport.objects.get()).provisional


def test_the_button_and_the_route_sweep_everything(long_closed):
    console.client_of("coordinator").post("/admin/pilots/installation/1/start/", {"kind": "sweep"})
    assert [job.result["polled"] for job in run_due_jobs()] == [1]
    Caller("write").post("/installations/1/sweep-feedback")
    assert [job.result["polled"] for job in run_due_jobs()] == [1]


@pytest.fixture
def long_closed(repositories):
    repositories[0].pull(at=ago(days=50)).close(ago(days=40))
    start_job("sync", 1)
    run_due_jobs()
