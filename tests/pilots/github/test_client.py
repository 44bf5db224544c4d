import socket
from datetime import timedelta

import pytest

from pilots.github import errors
from pilots.github.accounts import list_installations, list_repositories
from pilots.github.auth import app_client, installation_client, token_client
from pilots.github.client import RETRIES, graphql_url
from pilots.github.limits import IMPATIENT, Limits, parse_wait
from pilots.lib.errors import UsageError
from tests.support.github.protocol import Reply
from tests.support.github.server import HANG_UP, GitHub, primary_limit, secondary_limit

REPOSITORY = "/repos/acme/api"
QUERY = 'query { repository(owner: "acme", name: "api") { databaseId } }'


@pytest.fixture
def api(github):
    return github.team().repository()


@pytest.fixture
def client(api):
    with installation_client(1) as client:
        yield client


def exchanges(github):
    return sum(request.path.endswith("/access_tokens") for request in github.requests)


class TestTokens:
    def test_one_serves_many_requests(self, github, client):
        assert client.get(REPOSITORY)["id"] == 10
        assert client.query(QUERY).data == {"repository": {"databaseId": 10}}
        assert exchanges(github) == 1

    def test_one_about_to_expire_is_renewed_before_it_is_refused(self, github, client):
        github.waits.append(-3590)  # the stand-in's clock, by which it dates the first token
        client.get(REPOSITORY)
        github.waits.clear()
        client.get(REPOSITORY)
        client.get(REPOSITORY)

        assert (exchanges(github), len(github.requests)) == (2, 5)

    @pytest.mark.parametrize("spread", [1, 5])
    def test_a_new_one_is_given_five_seconds_to_spread(self, github, client, spread):
        github.spread_seconds = spread

        assert client.get(REPOSITORY)["id"] == 10
        assert (exchanges(github), github.waits[:1], sum(github.waits) <= 5) == (1, [1], True)

    def test_an_old_one_that_is_refused_is_replaced_at_once(self, github, client):
        client.get(REPOSITORY)
        client.auth._spread_by -= 60
        github.tokens.clear()

        assert (client.get(REPOSITORY)["id"], github.waits) == (10, [])

    def test_a_revoked_one_is_renewed_once(self, github, client):
        client.get(REPOSITORY)
        github.tokens.clear()
        assert client.get(REPOSITORY)["id"] == 10

        github.fail(Reply(401), when=REPOSITORY, times=9)
        with pytest.raises(errors.BadCredentials, match="refused too"):
            client.get(REPOSITORY)
        assert exchanges(github) == 3

    def test_one_that_dies_during_a_wait_is_replaced(self, github, api):
        github.fail(primary_limit(3700), when=REPOSITORY)
        with installation_client(1, Limits(max_wait=timedelta(hours=2))) as client:
            assert client.get(REPOSITORY)["id"] == 10
        assert exchanges(github) == 2

    def test_an_uninstalled_or_suspended_app_is_named(self, github, api, client):
        api.team.suspended = True
        with pytest.raises(errors.InstallationGone, match="suspended"):
            client.get(REPOSITORY)
        github.teams.clear()
        with pytest.raises(errors.InstallationGone, match="not installed"):
            client.get(REPOSITORY)

    def test_a_wrong_app_id_says_what_to_check(self, github, settings):
        settings.GITHUB_APP_ID = "1"
        with app_client() as app, pytest.raises(errors.BadCredentials, match="GITHUB_APP_ID"):
            list_installations(app)

    def test_missing_or_wrong_credentials_are_named(self, github, settings, tmp_path):
        settings.GITHUB_APP_PRIVATE_KEY_PATH = tmp_path / "key"
        settings.GITHUB_APP_PRIVATE_KEY_PATH.write_text("not a key")
        with pytest.raises(UsageError, match=r"must be the \.pem file"):
            app_client()
        settings.GITHUB_APP_ID = ""
        with pytest.raises(UsageError, match="GITHUB_APP_ID is not set"):
            app_client()
        with pytest.raises(UsageError, match="characters"):
            token_client("one\ntwo")


class TestRateLimits:
    @pytest.mark.parametrize("status", [403, 429, 200])
    def test_a_primary_one_is_waited_out(self, github, client, status):
        github.fail(primary_limit(100, status), when="/graphql")

        assert client.query(QUERY).data["repository"]
        assert len(github.waits) == 1
        assert 60 < github.waits[0] <= 101

    def test_a_secondary_one_obeys_retry_after_or_else_backs_off(self, github, client):
        github.fail(secondary_limit(), when=REPOSITORY, times=2)
        client.get(REPOSITORY)
        github.fail(secondary_limit(retry_after=7, status=429), when=REPOSITORY)
        client.get(REPOSITORY)

        assert github.waits == [60, 120, 7]

    def test_too_long_a_wait_is_not_begun(self, github, api):
        github.fail(primary_limit(600), when=REPOSITORY)
        with installation_client(1, IMPATIENT) as client, pytest.raises(errors.RateLimited):
            client.get(REPOSITORY)
        assert github.waits == []

    def test_one_that_never_ends_is_given_up(self, github, client):
        github.fail(secondary_limit(retry_after=1), when=REPOSITORY, times=99)
        with pytest.raises(errors.RateLimited):
            client.get(REPOSITORY)

    def test_the_budget_counts_every_request(self, github, api):
        github.fail(Reply(500), when=REPOSITORY, times=9)
        with installation_client(1, Limits(3)) as client, pytest.raises(errors.BudgetSpent):
            client.get(REPOSITORY)
        assert len(github.requests) == 3

    def test_a_wait_is_read_in_any_unit_up_to_a_day(self):
        waits = [parse_wait(text).total_seconds() for text in ("0", "90s", " 15M ", "24h")]
        assert waits == [0, 90, 900, 86400]
        for text in ("", "15", "-1m", "25h", "1.5h"):
            with pytest.raises(UsageError):
                parse_wait(text)


class TestFailures:
    @pytest.mark.parametrize("fault", [Reply(500), Reply(502), HANG_UP, Reply(200, b"<html>")])
    def test_a_passing_one_is_retried_a_few_times(self, github, client, fault):
        github.fail(fault, when=REPOSITORY, times=RETRIES)
        assert client.get(REPOSITORY)["id"] == 10
        assert github.waits == [1, 2, 4]

        github.fail(fault, when=REPOSITORY, times=RETRIES + 1)
        with pytest.raises(errors.Unavailable):
            client.get(REPOSITORY)

    def test_a_server_that_never_answers_times_out(self, github, settings, monkeypatch):
        monkeypatch.setattr("pilots.github.client.TIMEOUT", (10, 0.01))
        with socket.create_server(("127.0.0.1", 0)) as silent:
            settings.GITHUB_API_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
            with app_client() as app, pytest.raises(errors.TooHeavy, match="took too long"):
                list_installations(app)

    def test_a_refusal_names_the_permission(self, github, api, client):
        del api.team.permissions["metadata"]
        with pytest.raises(errors.Forbidden, match="Metadata"):
            client.get(REPOSITORY)

    def test_single_sign_on_is_named(self, github):
        message = "Resource protected by organization SAML enforcement. You must grant access."
        github.fail(Reply(403, {"message": message}))
        with token_client("made-up") as client, pytest.raises(errors.Forbidden, match="sign-on"):
            client.get(REPOSITORY)

    def test_a_partial_answer_keeps_its_sound_parts(self, client):
        gone = 'gone: repository(owner: "acme", name: "gone") { databaseId }'
        answer = client.query(QUERY.replace("{", f"{{ {gone}", 1))

        assert answer.data == {"gone": None, "repository": {"databaseId": 10}}
        assert answer.errors == [("NOT_FOUND", ("gone",))]

    def test_githubs_own_words_are_not_repeated(self, github, client):
        github.fail(Reply(200, {"errors": [{"message": "about ann"}]}), when="/graphql")
        with pytest.raises(errors.GitHubError, match=r"^GitHub rejected a GraphQL query \(no r"):
            client.query(QUERY)


class TestWhereRequestsGo:
    def test_a_mutation_is_never_sent(self, github, client):
        with pytest.raises(ValueError, match="only a query"):
            client.query("mutation { addStar }")
        assert github.requests == []

    def test_a_renamed_repository_is_followed(self, api, client):
        api.rename("acme/service")
        assert client.get(REPOSITORY)["full_name"] == "acme/service"

    def test_no_redirect_or_link_leads_to_another_host(self, github, client, tmp_path):
        with GitHub(tmp_path) as other:
            github.fail(Reply(301, {}, {"Location": f"{other.url}/x"}), when=REPOSITORY)
            github.fail(Reply(200, [], {"Link": f'<{other.url}/x>; rel="next"'}), when="/list")
            for read in (lambda: client.get(REPOSITORY), lambda: list(client.pages("/list"))):
                with pytest.raises(errors.GitHubError, match="pointed away"):
                    read()
        assert other.requests == []

    def test_every_page_is_read_and_a_circle_is_noticed(self, github, api, client):
        github.page_size = 2
        for n in range(11, 15):
            api.team.repository(n, f"r{n}")
        assert [item.id for item in list_repositories(client)] == [10, 11, 12, 13, 14]

        again = {"Link": f'<{github.url}/list>; rel="next"'}
        github.fail(Reply(200, [], again), when="/list", times=9)
        with pytest.raises(errors.GitHubError, match="circle"):
            list(client.pages("/list"))

    def test_enterprise_server_has_its_own_paths(self, github, settings, tmp_path):
        with GitHub(tmp_path, prefix="/api/v3") as server:
            server.team().repository()
            settings.GITHUB_API_URL = server.url
            with installation_client(1) as client:
                assert client.get(REPOSITORY)["id"] == 10
                assert client.query(QUERY).data["repository"]
        assert graphql_url("https://api.acme.example") == "https://api.acme.example/graphql"
