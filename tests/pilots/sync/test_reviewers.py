import pytest

from pilots.jobs.queue import start_job
from pilots.models import Installation, Reviewer
from pilots.records.changes import ReviewerRecord
from pilots.records.store import store_records
from pilots.sync.reviewers import RECHECKS
from tests.support import rows
from tests.support.api import Caller
from tests.support.github.protocol import Reply
from tests.support.github.published import schema_mistakes
from tests.support.github.server import secondary_limit
from tests.support.github.world import TEAM
from tests.support.jobs import run_due_jobs
from tests.support.live import CARD, ago, gaps

AT = ago(hours=8)


def verified():
    return set(Reviewer.objects.filter(verified=True).values_list("user_id", flat=True))


def vote(pull, *users):
    card = pull.comment(pull.repository.world.bot("lint", 900), CARD, AT)
    for user in users:
        card.react(user, "+1", AT)


def roles_asked(github):
    return sum(request.path.endswith("/permission") for request in github.requests)


@pytest.mark.parametrize(
    ("role", "counts"),
    [
        ("read", False),
        ("triage", True),
        ("maintain", True),
        (("security lead", "triage"), True),
        (("auditor", "read"), False),
        ("", False),
    ],
)
def test_a_requested_reviewer_needs_triage_or_higher(api, pull, sync, role, counts):
    pull.request_review(bob := api.member("bob", role, id=202), AT)
    vote(pull, bob)
    sync()

    assert list(Reviewer.objects.values_list("user_id", "verified")) == [(202, counts)]


@pytest.mark.parametrize(
    ("state", "association", "role", "counts"),
    [
        ("APPROVED", "OWNER", "admin", True),
        ("CHANGES_REQUESTED", "MEMBER", "write", True),
        ("DISMISSED", "COLLABORATOR", "triage", True),
        ("COMMENTED", "MEMBER", "write", False),
        ("PENDING", "MEMBER", "write", False),
        ("APPROVED", "CONTRIBUTOR", "write", False),
        ("APPROVED", "MEMBER", "read", False),
    ],
)
def test_an_unasked_review_must_be_an_insiders_decision(
    api, pull, sync, state, association, role, counts
):
    pull.review(bob := api.member("bob", role), state, AT, association=association)
    vote(pull, bob)
    sync()
    sync()

    assert bool(verified()) == counts


def test_without_members_the_role_decides_for_a_private_member(github, api, pull, ann, sync):
    del api.team.permissions["members"]
    api.public = True
    pull.request_review(TEAM, AT)
    pull.review(ann, at=AT)
    pull.review(github.user("stranger"), at=AT, association="NONE")
    vote(pull, ann, github.user("stranger"))
    sync()

    assert verified() == {201}


def test_bots_and_deleted_accounts_are_no_reviewers(api, pull, bot, ann, sync):
    api.roles[bot] = "write"
    for account in (bot, ann):
        pull.request_review(account, AT)
        pull.review(account, at=AT)
    ann.deleted = True

    assert sync().read == 1
    assert not Reviewer.objects.exists()


@pytest.mark.parametrize(("own", "other"), [("write", "read"), ("read", "admin")])
def test_a_login_that_changes_hands_lends_nobody_its_role(github, api, pull, sync, own, other):
    bob = api.member("bob", own, id=202)
    pull.request_review(bob, AT)
    vote(pull, bob)

    def change_hands(request):
        bob.login = "robert"
        api.member("bob", other, id=303)

    github.fail(change_hands, when="/permission")
    sync()

    assert verified() == ({202} if own == "write" else set())


def test_each_user_is_asked_about_once_and_stays_verified(github, api, ann, sync):
    pulls = [api.pull(at=AT) for _ in range(3)]
    for pull in pulls:
        pull.review(ann, at=AT)
    vote(pulls[0], ann)
    sync()
    del api.roles[ann]
    pulls[0].push("More", at=ago(minutes=1))

    assert sync().read == 1
    assert Reviewer.objects.filter(verified=True).count() == 3
    assert roles_asked(github) == 1


def test_a_rate_limit_is_waited_out_and_not_taken_for_a_no(github, pull, ann, sync):
    pull.review(ann, at=AT)
    vote(pull, ann)
    github.fail(secondary_limit(retry_after=3), when="/permission")
    sync()

    assert verified() == {201}


def test_a_refusal_is_reported_and_asked_again_though_long_closed(github, graft, api, bot, ann):
    old = api.pull(1, at=ago(days=30))
    old.review(ann, at=ago(days=30))
    old.comment(bot, CARD, ago(days=30)).react(ann, "+1", ago(days=30))
    old.close(ago(days=29))
    github.fail(Reply(403, {"message": "Must have push access"}), when="/permission")

    assert "1 role checks refused" in graft("graft_pilot_sync").out
    assert verified() == set()
    graft("graft_pilot_sync")
    assert verified() == {201}


def test_a_vote_found_by_a_sweep_gets_its_reviewers_verified(pull, card, ann, sync, sweep):
    sync()
    pull.review(ann, at=AT)
    card.react(ann, "+1", AT)
    sweep()

    assert verified() == {201}


class TestInBulk:
    @pytest.fixture
    def voters(self, api, pull):
        roles = ["triage", "write", "maintain", "admin", ("lead", "triage")]
        roles += ["read", ("auditor", "read"), ""]
        people = [api.member(f"user{n}", role, id=300 + n) for n, role in enumerate(roles)]
        for person in people:
            pull.request_review(person, AT)
        vote(pull, *people)
        return people

    def test_only_those_without_the_role_cost_a_request(self, github, voters, sync):
        sync()

        assert (verified(), roles_asked(github), gaps()) == (set(range(300, 305)), 3, [])
        assert schema_mistakes(query for query in github.queries if "collaborators" in query) == []

    @pytest.mark.parametrize("fault", ["refused", "unknown", "timed out", "nobody listed"])
    def test_the_same_people_are_verified_without_it(self, github, voters, sync, fault):
        nobody = {"databaseId": 10, "collaborators": {"edges": []}}
        if fault == "refused":
            github.hides_collaborators = True
        elif fault == "unknown":
            github.unknown_fields.add("collaborators")
        else:
            empty = Reply(200, {"data": {f"item{n}": nobody for n in range(8)}})
            github.fail(Reply(502) if fault == "timed out" else empty, "collaborators(", times=99)

        assert sync().refused == 0
        assert (verified(), roles_asked(github), gaps()) == (set(range(300, 305)), 8, [])

    def test_a_login_that_changes_hands_lends_nobody_its_role(self, github, api, voters, sync):
        def swap(request):
            voters[1].login, voters[5].login = voters[5].login, voters[1].login

        github.fail(swap, when="collaborators(")
        sync()

        assert verified() == set(range(300, 305))

    def test_another_repository_under_the_name_lends_nobody_a_role(self, github, api, voters, sync):
        admin = {"edges": [{"permission": "ADMIN", "node": {"databaseId": 305}}]}
        data = {f"item{n}": {"databaseId": 11, "collaborators": admin} for n in range(8)}
        github.fail(Reply(200, {"data": data}), "collaborators(")
        sync()

        assert verified() == set(range(300, 305))


class TestOnlyWhenAVoteNeedsIt:
    @pytest.fixture(autouse=True)
    def not_asked(self, github, api, bot, ann, sync):
        pull = api.pull(1, at=ago(days=5))
        pull.review(ann, at=ago(days=5))
        pull.comment(bot, CARD, ago(days=5))
        sync()
        assert (roles_asked(github), gaps()) == (0, [])

    @pytest.fixture
    def button(self):
        rows.load(rows.card(1, created_at=ago(days=4).isoformat()))
        keys = {"user_id": 201, "source": "button"}
        return rows.vote(1, **keys, user_login="ann", voted_at=ago(days=3).isoformat())

    @pytest.mark.parametrize("login", ["ann", "someone-else", "../../x"])
    @pytest.mark.parametrize("by_api", [True, False])
    def test_a_vote_from_elsewhere_is_a_gap_until_a_sync(self, api, button, sync, by_api, login):
        api.member("someone-else", "read")
        button["user_login"] = login
        if by_api:
            assert (
                Caller("ingest", rows.TEAM).post("/events", {"events": [button]}).json()["accepted"]
            )
        else:
            rows.load(button)
        assert gaps() == ["roles_unknown"]

        sync()
        assert (gaps(), verified()) == ([], {201})

    def test_it_is_asked_though_github_has_lost_the_pull_request(self, api, button, sync):
        rows.load(button)
        api.pulls.clear()
        sync()

        assert (gaps(), verified()) == ([], {201})

    def test_an_export_says_whether_it_is_known(self, api, ann, button, sync):
        def exported():
            return list(ReviewerRecord.export(Installation.objects.get()))

        unasked = exported()
        rows.load(button)
        api.roles[ann] = "read"
        sync()
        denied = exported()
        Reviewer.objects.all().delete()

        store_records(unasked)
        rows.load(rows.reviewer(1, user_id=201, verified=False))
        assert gaps() == ["roles_unknown"]
        store_records(denied)
        assert (gaps(), verified()) == ([], set())

    def test_a_no_is_not_kept_for_a_later_vote(self, api, bot, ann, button, sync, sweep):
        later = api.pull(2, at=AT)
        later.review(ann, at=AT)
        card = later.comment(bot, CARD, AT)
        rows.load(button)
        api.roles[ann] = "read"
        sync()
        api.roles[ann] = "write"
        card.react(ann)
        sweep()

        assert Reviewer.objects.filter(verified=True).count() == 2


def test_voters_without_the_role_are_asked_about_again_in_turn(github, api, pull, sync):
    people = [api.member(f"user{n}", "read") for n in range(RECHECKS + 3)]
    for person in people:
        pull.review(person, at=AT)
    vote(pull, *people)
    sync()
    api.roles |= dict.fromkeys(people, "write")

    assert [sync().verified for _ in range(3)] == [RECHECKS, 3, 0]


class TestBackfill:
    @pytest.fixture(autouse=True)
    def imported(self, api, ann):
        rows.load(rows.repository())
        for number, opened_at in enumerate(["2026-10-31T23:59:59Z", "2026-11-01T00:00:00Z"], 1):
            rows.load(rows.change(number, opened_at=opened_at))
            api.pull(number, at=opened_at).review(ann)
        rows.load(rows.change(3))

    def test_the_command_covers_those_opened_since_a_day(self, graft):
        result = graft("graft_pilot_sync_reviewers", "--installation", 1, "--since", "2026-11-01")

        assert result.out == "read 1 PRs, 1 reviewers verified, 1 skipped\n"
        assert Reviewer.objects.get(verified=True).change.number == 2

    @pytest.mark.parametrize(("arguments", "count"), [({"since": "2026-11-01"}, 1), ({}, 2)])
    def test_the_job_does_the_same(self, arguments, count):
        start_job("reviewers", rows.TEAM, arguments)
        [job] = run_due_jobs()

        assert (job.state, job.result["verified"]) == ("done", count)
