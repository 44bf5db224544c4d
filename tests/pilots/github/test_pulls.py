import pytest

from pilots.github import errors
from pilots.github.auth import installation_client
from pilots.github.pulls import PullRef, PullRequest, changed_pulls, read_pulls
from tests.support.github.protocol import Reply
from tests.support.github.world import TEAM
from tests.support.live import ago


@pytest.fixture
def api(github):
    api = github.team().repository()
    for number in range(1, 9):
        api.pull(number, at=ago(days=10 - number))
    return api


@pytest.fixture
def client(api):
    with installation_client(1) as client:
        yield client


def read(client):
    found = read_pulls(client, [PullRef(10, "acme/api", number) for number in range(1, 9)])
    return {ref.number: pull for ref, pull in found.items()}


def unreadable(pulls):
    return {n: type(pull) for n, pull in pulls.items() if not isinstance(pull, PullRequest)}


def test_pages_and_batches_shrink_until_github_can_answer(github, client):
    github.most_at_once = github.most_listed = 3
    pages = changed_pulls(client, 10, "acme/api", ago(days=7))

    assert [pull.number for page in pages for pull in page.pulls] == [8, 7, 6, 5, 4, 3]
    assert unreadable(read(client)) == {}
    assert github.waits == []


def test_one_that_cannot_be_read_spares_the_rest(api, client):
    api.pulls[2].error = "FORBIDDEN"
    api.pulls[4].too_heavy = True
    del api.pulls[6]

    assert unreadable(read(client)) == {
        2: errors.Forbidden,
        4: errors.TimedOut,
        6: errors.Missing,
    }


def test_an_outage_is_not_blamed_on_each_pull_request(github, client):
    github.fail(Reply(502), when="/graphql", times=999)
    with pytest.raises(errors.Unavailable):
        read(client)


def test_a_repository_that_took_over_the_name_is_not_read(api, client):
    api.rename("acme/old")
    api.team.repository(11, "api").pull(1)

    assert len(unreadable(read(client))) == 8
    with pytest.raises(errors.Unreadable, match="another repository"):
        list(changed_pulls(client, 10, "acme/api", ago(days=7)))


def test_a_hidden_team_and_a_bot_without_its_suffix_are_understood(github, api, client):
    del api.team.permissions["members"]
    api.pulls[1].request_review(TEAM)
    api.pulls[1].author = github.bot("copilot-swe-agent")
    pull = read(client)[1]

    assert (pull.author.login, pull.author.is_bot) == ("copilot-swe-agent[bot]", True)
    assert [request.requested_reviewer for request in pull.requests] == [None]
