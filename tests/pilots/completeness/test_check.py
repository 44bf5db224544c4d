import io
from datetime import timedelta

import pytest
from django.utils import timezone

from pilots.completeness.catch_up import MOST_JOBS, catch_up
from pilots.completeness.check import check_completeness
from pilots.lib.window import Window, today
from pilots.models import Change, Installation, Job, Repository, UnfinishedImport
from pilots.records.files import import_records
from pilots.sync import operations
from pilots.sync.listing import rewind_listings
from pilots.sync.read_queue import queue_reads, request_reads
from tests.support import rows
from tests.support.api import Caller
from tests.support.github.protocol import Reply
from tests.support.live import CARD, ago, card_source

pytestmark = pytest.mark.django_db


def day(days_ago):
    return today() - timedelta(days_ago)


def check(since=20, until=0):
    return check_completeness(Installation.objects.all(), Window(day(since), day(until)))


def codes(**days):
    return [gap.code for gap in check(**days).gaps]


def sync():
    operations.perform(operations.sync, rows.TEAM)


def sweep():
    operations.perform(operations.sweep, rows.TEAM)


@pytest.fixture
def pull(github):
    """Opened ten days ago, with a card and its reviewer's vote. Nothing is synced yet."""
    rows.load(rows.installation(), card_source())
    repository = github.team().repository()
    pull, ann = repository.pull(1, at=ago(days=10)), repository.member("ann")
    pull.review(ann, at=ago(days=10))
    pull.comment(github.bot("lint"), CARD, ago(days=10)).react(ann, "+1", ago(days=9))
    return pull


def test_a_first_sync_is_complete_without_a_sweep(pull):
    Installation.objects.update(permissions={})
    assert codes() == ["sync_behind"]
    sync()
    assert check() == ([], today())
    assert check(until=-30) == ([], today())


def test_a_window_that_includes_today_needs_a_recent_sweep(pull, monkeypatch):
    sync()
    monkeypatch.setattr("pilots.completeness.check.CURRENT", timedelta(0))
    assert codes() == []
    assert codes(until=-1) == ["sync_behind", "sweep_behind"]


def test_a_pull_request_that_cannot_be_read_is_named(pull):
    sync()
    pull.touch()
    pull.error = "FORBIDDEN"
    sync()
    [gap] = check().gaps
    assert (gap.code, "acme/api#1" in gap.fact) == ("pull_requests_unread", True)
    assert check().complete_until == day(10)

    pull.error = None
    sync()
    assert codes() == []


def test_todays_webhooks_open_no_gap_in_past_days(pull):
    sync()
    request_reads(rows.TEAM, [(10, 1), (10, 2)])
    assert codes() == []
    Change.objects.filter(number=1).update(read_due_at=ago(days=2))
    assert (codes(), codes(until=2)) == (["pull_requests_unread"], [])


def test_a_changed_bot_is_a_gap_until_all_is_read_again(pull):
    sync()
    queue_reads(Change.objects.all())
    assert codes() == ["pull_requests_unread"]


def test_a_deeper_reach_counts_only_once_it_is_listed(pull):
    sync()
    rewind_listings(Installation.objects.get(), ago(days=101))
    assert codes(since=100) == ["sync_behind"]
    sync()
    assert codes(since=100) == []


def test_a_repository_that_cannot_be_listed_is_named(github, graft, pull):
    sync()
    Repository.objects.update(synced_through=ago(days=2))
    [gap] = check().gaps
    assert (gap.code, "in acme/api" in gap.fact) == ("sync_behind", True)


def test_a_pull_request_that_github_has_lost_is_no_gap_for_ever(pull):
    sync()
    Change.objects.update(polled_at=ago(days=3))
    del pull.repository.pulls[1]
    assert codes() == ["sweep_behind"]
    sweep()
    assert codes() == []


def test_a_bot_cannot_block_a_verdict_with_votes_on_no_pull_request(pull):
    sync()
    vote = rows.vote(99, source="button", voted_at=ago(days=2).isoformat())
    Caller("ingest", rows.TEAM).post("/events", {"events": [rows.card(99), vote]})
    assert codes() == ["votes_awaiting_sync"]
    sync()
    assert codes() == []


def test_a_refused_reviewer_who_deletes_their_account_is_no_gap_for_ever(github, pull):
    github.fail(Reply(403, {"message": "Forbidden"}), when="/permission")
    sync()
    assert (codes(), codes(since=8)) == (["roles_unknown"], [])
    github.user("ann").deleted = True
    sync()
    assert codes() == []


@pytest.mark.parametrize(
    ("removed", "polled", "found"),
    [(5, 5, []), (5, 6, []), (5, 7, ["repository_removed"]), (25, 30, [])],
)
def test_a_removed_repository_is_due_only_until_it_left(pull, removed, polled, found):
    sync()
    Repository.objects.update(removed_at=ago(days=removed))
    Change.objects.update(polled_at=ago(days=polled))
    assert codes() == found


def test_a_sweep_does_not_take_a_lost_repository_for_lost_pull_requests(github, pull):
    sync()
    Change.objects.update(polled_at=ago(days=3))
    github.repositories.clear()
    sweep()
    assert (codes(), check().complete_until) == (["repository_removed"], day(3))


def test_an_uninstalled_team_is_complete_for_the_days_that_were_collected(pull):
    sync()
    Installation.objects.update(state="deleted")
    Change.objects.update(polled_at=ago(days=3))
    [gap] = check().gaps
    assert (gap.job, "choose days that are complete" in gap.remedy) == (None, True)
    assert codes(until=3) == []


def test_an_imported_team_needs_github_once_its_bot_sends_events(github, settings):
    rows.load(rows.installation(), rows.repository(), rows.change())
    assert codes() == []
    events = [rows.card(), rows.display(comment_id=5)]
    Caller("ingest", rows.TEAM).post("/events", {"events": events})
    assert codes() == ["sync_behind", "sweep_behind"]
    settings.GITHUB_APP_ID = ""
    assert codes() == [], "with no App, there is nothing more to collect"


def test_a_comment_that_is_reported_after_its_poll_needs_another(pull):
    sync()
    shown_at = ago(days=4).isoformat()
    events = [rows.card(created_at=shown_at), rows.display(comment_id=5, shown_at=shown_at)]
    bot = Caller("ingest", rows.TEAM)
    bot.post("/events", {"events": events})
    assert (codes(), check().complete_until) == (["sweep_behind"], day(4))

    sweep()
    bot.post("/events", {"events": events})
    assert codes() == []


class TestExport:
    @pytest.fixture
    def move(self, graft):
        def export_and_import():
            text = graft("graft_export", "--installation", rows.TEAM).out
            Installation.objects.all().delete()
            import_records(io.BytesIO(text.encode()), "export")

        return export_and_import

    def test_a_complete_team_stays_complete_within_its_reach(self, pull, move):
        sync()
        move()
        assert (codes(), codes(since=100)) == ([], ["export_incomplete"])

    def test_gaps_survive_two_moves_until_the_team_is_synced(self, pull, move):
        sync()
        Change.objects.update(polled_at=ago(days=3))
        move()
        move()
        assert (codes(), codes(until=3)) == (["export_incomplete"], [])
        sync()
        assert codes() == []

    def test_an_unfinished_import_survives_until_it_is_superseded(self, graft, move, tmp_path):
        rows.load(rows.installation(), rows.repository())
        UnfinishedImport.objects.create(installation_id=rows.TEAM, sha256="0" * 64)
        move()
        assert codes() == ["import_unfinished"]

        (tmp_path / "newer.jsonl").write_text(rows.as_file([rows.change()]))
        graft("graft_import", tmp_path / "newer.jsonl", "--supersede")
        assert codes() == []


class TestCatchUp:
    @pytest.fixture(autouse=True)
    def team(self):
        rows.load(rows.installation())

    def test_work_under_way_is_not_queued_again(self):
        catch_up([(1, "sync", None), (1, "sync", day(100)), (1, None, None)])
        Job.objects.update(state="running")
        catch_up([(1, "sync", day(101))])
        assert list(Job.objects.values_list("arguments", flat=True)) == [{"since": str(day(100))}]

    def test_work_that_does_not_help_is_tried_only_a_few_times(self):
        for _ in range(MOST_JOBS + 3):
            catch_up([(1, "sync", None)])
            Job.objects.update(state="failed", finished_at=timezone.now())
        assert Job.objects.count() == MOST_JOBS

    def test_a_mistyped_year_reads_no_history(self):
        catch_up([(1, "sync", day(3650))])
        assert not Job.objects.exists()
