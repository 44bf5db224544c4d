from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from gate.models import Pilot
from incidents.models import Incident
from pilots.github.client import Client
from pilots.jobs.queue import start_job
from pilots.jobs.schedules import start_scheduled, wanted_schedules
from pilots.lib.errors import Aborted
from pilots.models import Change, Installation, Job, PolicyVerdict, Repository
from pilots.models.changes import NEEDS_READ
from pilots.sync import listing, pulls
from pilots.sync.read_queue import request_reads
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.github.server import primary_limit
from tests.support.jobs import run_due_jobs
from tests.support.live import CARD, ago, stored_votes

SWEEP = ("graft_pilot_sweep_feedback", "--installation", 1)


def owed():
    return sorted(Change.objects.filter(NEEDS_READ).values_list("number", flat=True))


def with_votes(api, bot, ann, count):
    for n in range(count):
        at = ago(hours=9, minutes=n)
        api.pull(at=at).comment(bot, CARD, at).react(ann, "+1", at)


@pytest.fixture
def small_batches(github, monkeypatch):
    github.page_size = 2
    monkeypatch.setattr("pilots.sync.run.BATCH_SIZE", 2)


class TestSync:
    def test_an_open_one_that_has_merged_is_read_again_and_judged(self, pull, sync):
        sync()
        pull.labels.append("incident")
        pull.merge(ago(minutes=5))

        assert sync().read == 1
        change = Change.objects.get()
        assert (change.opened_at, change.merged_at) == (ago(hours=10), ago(minutes=5))
        assert (change.author_id, change.author_kind) == (100, "human")
        assert PolicyVerdict.objects.get().head_sha == change.head_sha == pull.head_ref_oid
        assert Incident.objects.get().fix_pr == 1

    def test_with_nothing_new_it_only_lists(self, github, api, card, sync):
        api.pull(2, at=ago(minutes=5))
        sync()
        github.requests.clear()

        assert sync().read == 0
        assert len(github.requests) == 3
        assert Installation.objects.get().synced_at

    def test_a_change_in_the_second_of_the_last_read_is_not_missed(self, api, sync):
        pull = api.pull(1, at=ago(minutes=5))
        sync()
        Change.objects.update(read_at=ago(minutes=5) + timedelta(seconds=0.2))
        pull.close(ago(minutes=5))
        sync()

        assert Change.objects.get().closed_at

    def test_it_goes_back_90_days_and_further_when_asked(self, graft, api, bot, ann):
        api.pull(1, at=ago(days=100))
        closed = api.pull(2, at=ago(days=80))
        card = closed.comment(bot, CARD, ago(days=80))
        closed.close(ago(days=79))
        graft("graft_pilot_sync")
        assert Change.objects.get().number == 2

        card.react(ann, "+1", ago(days=60))
        graft("graft_pilot_sync", "--since", ago(days=100).date())
        assert (Change.objects.count(), len(stored_votes())) == (2, 1)

    @pytest.mark.parametrize("synced_before", [False, True])
    def test_it_reaches_back_to_the_start_of_a_pilot(self, github, api, sync, synced_before):
        for days in (130, 110, 10):
            api.pull(days, at=ago(days=days))
        if synced_before:
            sync()
        Pilot.objects.create(name="Early", since=ago(days=120).date()).teams.add(rows.TEAM)

        assert sync().read == (1 if synced_before else 2)
        assert sorted(Change.objects.values_list("number", flat=True)) == [10, 110]
        assert sync().read == 0

    def test_a_listing_under_way_does_not_undo_a_request_to_go_back(self, api, sync, monkeypatch):
        api.pull(1, at=ago(days=100))
        first_pages = listing.first_pages

        def overtaken(*arguments):
            monkeypatch.setattr(listing, "first_pages", first_pages)
            listing.rewind_listings(Installation.objects.get(), ago(days=101))
            return first_pages(*arguments)

        monkeypatch.setattr(listing, "first_pages", overtaken)

        assert sync().read == 1

    def test_it_stops_at_what_it_knows_and_not_before(self, github, api, sync, small_batches):
        for days in range(20, 28):
            api.pull(at=ago(days=days))
        sync()
        for days in range(1, 4):
            api.pull(at=ago(days=days))  # as a replica that lagged for days would list them
        github.requests.clear()

        assert sync().read == 3
        # Two pages of the six, and then the first again, for any that changed meanwhile.
        assert sum("UPDATED_AT" in request.query for request in github.requests) == 3

    def test_a_recent_since_leaves_no_gap(self, graft, api, sync):
        sync()
        Repository.objects.update(synced_through=ago(days=9))
        api.pull(1, at=ago(days=8))
        graft("graft_pilot_sync", "--since", ago(days=1).date())

        assert Change.objects.exists()

    def test_a_deleted_author_is_the_ghost_unless_already_known(self, api, pull, sync):
        sync()
        pull.author.deleted = True
        pull.touch(ago(minutes=1))
        api.pull(2, pull.author, ago(minutes=1))
        sync()

        assert dict(Change.objects.values_list("number", "author_id")) == {1: 100, 2: 10137}

    def test_one_that_cannot_be_read_is_skipped_counted_and_tried_again(self, api, bot, ann, sync):
        with_votes(api, bot, ann, 4)
        api.pulls[2].error, api.pulls[3].too_heavy = "INTERNAL", True
        counts = sync()
        assert (counts.read, counts.skipped, owed()) == (2, 2, [2, 3])
        due = Change.objects.get(number=2).read_due_at
        sync()
        assert Change.objects.get(number=2).read_due_at == due, "the doctor goes by its age"

        api.pulls[2].error, api.pulls[3].too_heavy = None, False
        sync()
        assert (owed(), len(stored_votes())) == ([], 4)

    def test_the_command_names_one_that_it_skips_and_exits_0(self, api, pull, graft, caplog):
        pull.error = "FORBIDDEN"
        result = graft("graft_pilot_sync")

        assert (result.code, "1 skipped" in result.out) == (0, True)
        assert "skipped acme/api#1: GitHub denied access" in caplog.text

    def test_one_that_always_breaks_github_spares_the_rest(self, github, api, bot, ann, sync):
        with_votes(api, bot, ann, 4)

        def names_it(request):
            return any(k.startswith("number") and v == 2 for k, v in request.variables.items())

        github.fail(Reply(500), when=names_it, times=999)

        assert (sync().skipped, owed(), len(stored_votes())) == (1, [2], 3)

    @pytest.mark.parametrize("status", [422, 500, 502])
    def test_a_role_that_github_cannot_give_spares_the_rest(self, github, card, ann, sync, status):
        card.pull.request_review(ann, ago(hours=8))
        card.react(ann)
        github.fail(Reply(status), when="/permission", times=999)

        assert (sync().refused, owed()) == (1, [])

    def test_one_that_the_list_leaves_out_does_not_hide_the_rest(self, github, pull, sync):
        listed = {"number": 1, "createdAt": rows.NOON, "updatedAt": ago().isoformat()}
        page = {"nodes": [None, listed], "pageInfo": {"hasNextPage": False}}
        error = {"type": "INTERNAL", "path": ["repository", "pullRequests", "nodes", 0]}
        answer = {"data": {"repository": {"databaseId": 10, "pullRequests": page}}}
        github.fail(Reply(200, answer | {"errors": [error]}), when="UPDATED_AT", times=2)
        counts = sync()

        assert (counts.read, counts.skipped) == (1, 1)

    def test_a_repository_that_cannot_be_listed_spares_the_rest(self, github, api, pull, sync):
        api.team.repository(11, "a-blocked-one")
        github.fail(Reply(451), when=lambda ask: "a-blocked-one" in ask.variables.values(), times=2)

        with pytest.raises(Aborted, match=r"1 repository \(acme/a-blocked-one\): .*451"):
            sync()
        assert Change.objects.get().author_id
        assert Installation.objects.get().synced_at is None

    def test_a_number_that_github_does_not_have_is_not_waited_for(self, api, sync):
        sync()
        request_reads(rows.TEAM, [(10, 7), (10, 8)])
        rows.load(rows.card(8))
        sync()

        assert Change.objects.get().number == 8

    def test_it_resumes_wherever_it_is_cut_off(self, graft, api, bot, ann, small_batches):
        with_votes(api, bot, ann, 11)
        codes = [graft("graft_pilot_sync", "--max-requests", 7).code for _ in range(9)]

        assert (codes[0], codes[-1]) == (3, 0)
        assert (owed(), len(stored_votes())) == ([], 11)

    def test_no_request_is_sent_inside_a_transaction(
        self, api, card, pull, ann, sync, sweep, monkeypatch
    ):
        depths, send = set(), Client._send

        def spy(*arguments, **keywords):
            depths.add(len(connection.atomic_blocks))
            return send(*arguments, **keywords)

        monkeypatch.setattr(Client, "_send", spy)
        pull.review(ann)
        pull.merge()
        sync()
        card.react(api.member("bob"))
        sweep()

        assert depths == {len(connection.atomic_blocks)}


def scheduled_sweep():
    start_scheduled("sweep")
    [job] = run_due_jobs()
    return job.result["polled"]


class TestSweep:
    def test_it_sums_up_in_one_line(self, graft, api, bot, ann, sync):
        with_votes(api, bot, ann, 3)
        sync()
        api.pulls[1].comments[0].react(api.member("bob"))
        api.pulls[2].error = "INTERNAL"

        assert graft(*SWEEP).out == "polled 2 PRs, 1 votes recorded, 1 skipped\n"
        assert owed() == [2]

    @pytest.mark.parametrize(("last_sweep", "polled"), [(0, 2), (20, 3)])
    def test_a_scheduled_one_goes_back_a_week_from_the_last(self, api, sync, last_sweep, polled):
        api.pull(at=ago(days=50))
        for days in (6, 26, 28):
            api.pull(at=ago(days=50)).close(ago(days=days))
        sync()
        Installation.objects.update(swept_at=ago(days=last_sweep))

        assert scheduled_sweep() == polled
        assert scheduled_sweep() == 2

    def test_the_first_of_each_day_and_the_command_cover_all(self, graft, api, sync):
        api.pull(at=ago(days=50)).close(ago(days=40))
        sync()
        Change.objects.update(polled_at=ago(days=1))

        assert [scheduled_sweep(), scheduled_sweep()] == [1, 0]
        assert graft(*SWEEP).out.startswith("polled 1 PRs")

    def test_one_that_is_cut_off_does_not_count_as_complete(self, github, graft, card, sync):
        sync()
        github.fail(primary_limit(3000, status=200), when="/graphql")
        result = graft(*SWEEP, "--max-wait", "1m")

        assert (result.code, "--max-wait" in result.err) == (3, True)
        assert Installation.objects.get().swept_at is None

    def test_a_merge_that_it_notices_gets_read(self, pull, sync, sweep):
        sync()
        pull.merge(ago(minutes=1))
        sweep()
        run_due_jobs(skip_waits=True)

        assert Change.objects.get().merged_at == ago(minutes=1)

    def test_a_missing_permission_is_named(self, graft, api, card, sync):
        sync()
        del api.team.permissions["issues"]
        result = graft(*SWEEP)

        assert (result.code, "lacks read access to Issues" in result.err) == (2, True)


class TestJobs:
    def test_they_are_scheduled(self):
        wanted = {"discover": "*/10 * * * *", "sync": "*/10 * * * *", "sweep": "*/15 * * * *"}
        assert wanted.items() <= wanted_schedules().items()

    @pytest.mark.parametrize(("kind", "count"), [("sync", "read"), ("sweep", "polled")])
    def test_long_work_goes_in_steps_and_does_nothing_twice(
        self, api, bot, ann, sync, small_batches, settings, kind, count
    ):
        with_votes(api, bot, ann, 5)
        if kind == "sweep":
            sync()
        settings.GRAFT_JOB_TIMEOUT = timedelta(0)
        start_job(kind, rows.TEAM)
        [job] = run_due_jobs()

        assert (job.state, job.result[count], len(stored_votes())) == ("done", 5, 5)
        assert job.done < 5, "the last step had only a part to do"

    def test_a_sync_goes_back_to_its_day_once(self, api, sync, small_batches, settings):
        for days in range(98, 104):
            api.pull(at=ago(days=days))
        sync()
        settings.GRAFT_JOB_TIMEOUT = timedelta(0)
        start_job("sync", rows.TEAM, {"since": str(ago(days=102).date())})
        [job] = run_due_jobs()

        assert (job.state, job.result["read"], Change.objects.count()) == ("done", 5, 5)

    def test_a_rate_limit_frees_the_worker(self, github, card):
        github.fail(primary_limit(3000), when="userContentEdits")
        start_job("sync", rows.TEAM)
        [job] = run_due_jobs()
        assert (job.state, github.waits) == ("waiting", [])
        assert job.due_at > timezone.now() + timedelta(minutes=40)

        [job] = run_due_jobs(skip_waits=True)
        assert (job.state, owed()) == ("done", [])

    def test_news_that_comes_during_a_read_is_read_afterwards(self, api, pull, sync, monkeypatch):
        sync()
        poll_comments = pulls.poll_comments

        def closed_meanwhile(*arguments):
            if not pull.closed_at:
                pull.close()
                request_reads(rows.TEAM, [(10, 1)])
            return poll_comments(*arguments)

        monkeypatch.setattr(pulls, "poll_comments", closed_meanwhile)
        request_reads(rows.TEAM, [(10, 1)])
        run_due_jobs(skip_waits=True)

        assert Change.objects.get().closed_at

    def test_an_unreadable_one_does_not_slow_each_later_read(self, api, pull, sync):
        api.pull(2, at=ago(hours=1), too_heavy=True)
        sync()
        request_reads(rows.TEAM, [(10, 1)])
        [job] = run_due_jobs(skip_waits=True)

        assert job.outcome == "read 1 PRs, 0 votes recorded, 0 skipped"

    def test_an_uninstalled_team_is_marked_and_fails_no_job(self, github, api):
        github.teams.clear()
        start_job("sync", rows.TEAM)
        run_due_jobs()

        assert (Job.objects.get().state, Installation.objects.get().state) == ("done", "deleted")
