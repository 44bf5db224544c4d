"""What GitHub holds reaches the clock alike through GraphQL, with the App, and through REST."""

import random
from datetime import timedelta

import pytest

from tests.support.github.published import schema_mistakes
from tests.support.github.timelines import close_by, dismiss, make_ready, rebase, reopen, to_draft
from tests.support.github.world import TEAM, moment
from tests.support.review_times import reviewed_pulls


def at(hours):
    return moment("2026-10-12T00:00:00Z") + timedelta(hours=hours)


@pytest.fixture(params=["app", "token"])
def measure(request, api, baseline):
    def run(*flags):
        result = baseline("--auth", request.param, "--json", *flags)
        assert result.code == 0, result.err
        return result.json()["prs"]

    return run


def column(prs, key):
    return [pr[key] for pr in prs]


def test_pauses_requests_and_reviews_reach_the_clock(api, measure):
    pull, ann = api.pull(at=at(0)), api.member("ann")
    pull.request_review(TEAM, at(1))
    make_ready(pull, at(2))
    pull.review(ann, "CHANGES_REQUESTED", at(3))
    to_draft(pull, at(4))
    pull.push("Fix it", at=at(5))
    make_ready(pull, at(6))
    pull.close(at(7))
    reopen(pull, at(8))
    pull.review(ann, at=at(9))
    pull.merge(at(10))

    [pr] = measure()
    assert pr["startBasis"] == "review_requested"
    assert (pr["minutesToFirstApproval"], pr["minutesToMerge"], pr["reviewRounds"]) == (240, 300, 2)


def test_a_dismissed_review_is_what_it_was_before(api, measure):
    for state in ("APPROVED", "CHANGES_REQUESTED"):
        dismiss(api.pull(at=at(0)).review(api.member("ann"), state, at(1)), at(2))
    assert column(measure(), "minutesToFirstApproval") == [60, None]


def test_an_approval_that_rebases_moved_is_on_the_commit_that_it_was_given_on(api, baseline):
    ann = api.member("ann")
    same, fixed, rebased_first = pulls = [api.pull(at=at(0)) for _ in range(3)]
    for pull in pulls:
        pull.review(ann, "COMMENTED", at(1))
    fixed.push("Fix it", at=at(2))
    rebase(rebased_first, at(2))
    for pull in pulls:
        pull.review(ann, at=at(3))
        rebase(pull, at(4))
        rebase(pull, at(5))
    assert len({review.commit_id for review in same.reviews}) == 2
    assert column(baseline("--json").json()["prs"], "reviewRounds") == [1, 2, 2]


def test_one_that_a_commit_closed_last_is_merged(api, measure):
    landed, replaced, abandoned, reopened = (api.pull(at=at(0)) for _ in range(4))
    close_by(landed, at(3))
    close_by(replaced, at(3), "PullRequest")
    for pull in (abandoned, reopened):
        close_by(pull, at(1))
        reopen(pull, at(2))
    abandoned.close(at(3))
    prs = measure()
    assert column(prs, "state") == ["merged", "closed", "closed", "open"]
    assert column(prs, "minutesToMerge") == [180, None, None, None]


def test_a_pending_review_is_nothing(api, measure):
    api.pull(at=at(0)).review(api.member("ann"), "PENDING", at(1))
    assert column(measure(), "reviewRounds") == [0]


def test_a_review_of_a_commit_that_is_gone_is_still_a_round(api, measure):
    api.pull(at=at(0)).review(api.member("ann"), at=at(1)).commit_id = None
    assert column(measure(), "reviewRounds") == [1]


def test_deleted_accounts_are_people_and_not_each_other(github, api, measure):
    author, reviewer = github.user("gone"), github.user("left")
    pull = api.pull(author=author, at=at(0))
    pull.request_review(reviewer, at(1))
    pull.review(reviewer, at=at(3))
    author.deleted = reviewer.deleted = True
    [pr] = measure()
    assert (pr["authorKind"], pr["minutesToFirstApproval"]) == ("human", 120)


def test_a_team_that_the_app_cannot_see_starts_the_clock(api, measure):
    del api.team.permissions["members"]
    api.pull(at=at(0)).request_review(TEAM, at(1))
    assert column(measure(), "startBasis") == ["review_requested"]


def test_bots_and_agent_logins_neither_start_nor_stop_the_clock(github, api, measure, settings):
    settings.GRAFT_AGENT_LOGINS = {"robo"}
    pull = api.pull(at=at(0))
    for machine in (github.bot("Copilot"), github.user("Robo")):
        pull.request_review(machine, at(1))
        pull.review(machine, at=at(2))
    [pr] = measure()
    assert (pr["startBasis"], pr["minutesToFirstApproval"], pr["botApprovals"]) == (
        "opened",
        None,
        2,
    )


def test_an_agents_work_is_known_by_its_provenance(github, api, measure):
    api.pull(at=at(0))
    api.pull(at=at(1), author=github.bot("coder"))
    api.pull(at=at(2), body="Does it.\r\n\r\nGraft-Agent: coder\r\n")
    api.pull(at=at(3)).push("Do it\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    api.pull(at=at(4)).push("Do it", email="cursoragent@cursor.com")
    assert column(measure(), "authorKind") == ["human"] + ["agent"] * 4


def test_excluded_authors_are_left_out(github, api, measure):
    api.pull(at=at(0), author=github.bot("dependabot"))
    api.pull(at=at(1))
    assert column(measure(), "number") == [2]


def test_the_window_holds_its_first_moment_and_not_its_last(api, measure):
    for opened in ("09-30T23:59:59", "10-01T00:00:00", "10-31T23:59:59", "11-01T00:00:00"):
        api.pull(at=f"2026-{opened}Z")
    assert column(measure(), "number") == [2, 3]


def test_base_keeps_to_one_branch(api, measure):
    api.pull(at=at(0))
    api.pull(at=at(1), base_ref_name="release/1.x")
    assert column(measure(), "number") == [1, 2]
    assert column(measure("--base", "release/1.x"), "number") == [2]


def test_long_timelines_and_commit_lists_are_read_to_their_end(github, api, measure):
    github.page_size = 3
    pull, ann = api.pull(at=at(0)), api.member("ann")
    for hour in range(1, 8):
        pull.push("Again\n\nGraft-Agent: coder" if hour == 7 else "Again")
        pull.review(ann, "APPROVED" if hour == 7 else "COMMENTED", at(hour))
    [pr] = measure()
    assert (pr["authorKind"], pr["minutesToFirstApproval"], pr["reviewRounds"]) == ("agent", 420, 7)


@pytest.mark.parametrize("newer", [0, 3, 4, 5, 8, 13])
def test_no_pull_request_is_lost_behind_pages_of_newer_ones(github, api, measure, newer):
    github.page_size = 4
    reviewed_pulls(api, 6)
    reviewed_pulls(api, newer, "2026-12-01T00:00:00Z")
    assert column(measure(), "number") == [1, 2, 3, 4, 5, 6]


def test_a_pull_request_opened_meanwhile_doubles_none(github, api, measure):
    def open_another(request):
        api.pull(at="2026-12-01T00:00:00Z")

    github.page_size = 4
    reviewed_pulls(api, 6)
    github.fail(open_another, when=lambda request: "pull" in request.path + request.query, after=1)
    assert column(measure(), "number") == [1, 2, 3, 4, 5, 6]
    assert column(measure("--dry-run"), "number") == [1, 2, 3, 4, 5, 6]


def test_both_apis_agree_on_tangled_histories(github, api, baseline):
    draw = random.Random(4)
    people = [github.user("author", 100), api.member("ann"), github.bot("lint"), github.user("x")]
    states = ["APPROVED", "COMMENTED", "CHANGES_REQUESTED", "PENDING"]
    moves = [
        to_draft,
        make_ready,
        reopen,
        lambda pull, time: pull.close(time),
        lambda pull, time: pull.push("More", at=time),
        lambda pull, time: pull.request_review(draw.choice([*people, TEAM]), time),
        lambda pull, time: pull.review(draw.choice(people), draw.choice(states), time),
        lambda pull, time: dismiss(pull.review(draw.choice(people), states[0], time), time),
    ]
    for _ in range(40):
        pull = api.pull(at=at(0))
        for hour in sorted(draw.choices(range(20), k=8)):
            draw.choice(moves)(pull, at(hour))
        if draw.random() < 0.5:
            pull.merge(at(20))
    people[-1].deleted = True

    by_app, by_token = (baseline("--auth", auth, "--json").json() for auth in ("app", "token"))
    assert by_app["prs"] == by_token["prs"]
    assert by_app["aggregates"] == by_token["aggregates"]
    assert by_app["aggregates"]["all"]["approved"] > 10


def test_github_would_accept_every_query(github, api, baseline):
    github.page_size = 1
    reviewed_pulls(api, 1)[0].push("More")
    reviewed_pulls(api, 3, "2026-12-01T00:00:00Z")
    baseline()
    assert len(github.queries) == 4
    assert schema_mistakes(github.queries) == []
