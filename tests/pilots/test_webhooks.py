import json

import pytest
from django.db import OperationalError, connection
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pilots import webhooks
from pilots.models import Change, Delivery, Installation, Job, Repository
from tests.support import rows
from tests.support.github.published import published_file
from tests.support.jobs import run_due_jobs
from tests.support.live import delivery, news_of

NEWS = {"installation": {"id": 1}, "repository": {"id": 10}, "pull_request": {"number": 1}}


@pytest.fixture(autouse=True)
def api(db, github):
    rows.load(rows.installation(), rows.repository())
    return github.team().repository()


@pytest.fixture
def post():
    client = Client(enforce_csrf_checks=True)

    def send(body, headers):
        kind = headers.pop("Content-Type")
        return client.generic("POST", "/webhooks/github", body, kind, headers=headers)

    return send


def queued():
    return sorted(Job.objects.values_list("kind", flat=True))


@pytest.mark.parametrize("form", [False, True])
def test_a_delivery_is_stored_by_its_ids_and_gets_the_pull_request_read(api, post, form):
    pull = api.pull(5, title="50% & more + é")

    assert post(*delivery(news_of(pull), guid="g1", form=form)).status_code == 202
    assert Delivery.objects.values_list("guid", "event", "repository_id", "number").get() == (
        ("g1", "pull_request", 10, 5)
    )
    run_due_jobs(skip_waits=True)
    assert Change.objects.get().author_id == 100


def test_a_burst_in_any_order_is_one_read_of_the_live_state(github, api, post):
    api.pull(1).close()
    for action in ("closed", "labeled", "opened"):
        post(*delivery(NEWS | {"action": action}))
        run_due_jobs()
    run_due_jobs(skip_waits=True)

    assert sum("headRefOid" in request.query for request in github.requests) == 1
    assert Change.objects.get().closed_at


def test_a_repeat_does_nothing(post):
    post(*delivery(NEWS, guid="g1"))
    Job.objects.all().delete()

    assert post(*delivery(NEWS, guid="g1")).status_code == 200
    assert (Delivery.objects.count(), queued()) == (1, [])


def test_a_delivery_is_not_stored_without_its_job(post, monkeypatch):
    monkeypatch.setattr("pilots.jobs.queue.dispatch", lambda job: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        post(*delivery(NEWS))

    assert not (Delivery.objects.exists())
    assert not (Change.objects.exists())


@pytest.mark.parametrize(
    ("event", "named", "jobs"),
    [
        ("issue_comment", {"issue": {"number": 1, "pull_request": {}}}, ["read"]),
        ("issue_comment", {"issue": {"number": 1}}, []),
        ("pull_request_review", NEWS, ["read"]),
        ("repository", {}, ["sync"]),
        ("installation_repositories", {"repository": None}, ["sync"]),
        ("installation_target", {}, ["discover", "sync"]),
        ("star", {}, []),
    ],
)
def test_each_event_starts_the_work_that_it_calls_for(post, event, named, jobs):
    post(*delivery({"installation": {"id": 1}, "repository": {"id": 10}} | named, event))

    assert queued() == jobs


def test_news_from_a_repository_not_yet_heard_of_is_not_lost(api, post):
    post(*delivery(news_of(api.team.repository(11, "new").pull(3))))
    run_due_jobs()

    assert Change.objects.get(repository=11).author_id == 100


def test_a_stranger_is_only_listed(github, post):
    github.team(2, "stranger").repository(20).pull(1)
    assert post(*delivery(NEWS | {"installation": {"id": 2}})).status_code == 200
    post(*delivery({"installation": {"id": 2}}, "installation"))
    run_due_jobs()

    assert Installation.objects.get(pk=2).enrolled_at is None
    assert not (Delivery.objects.exists())
    assert not (Change.objects.exists())
    assert Repository.objects.count() == 1


@pytest.mark.parametrize(
    "state", [{"enrolled_at": None}, {"purge_started_at": rows.NOON}, {"made_up": True}]
)
def test_nothing_is_stored_for_a_team_that_takes_no_part(post, state):
    Installation.objects.update(**state)

    assert post(*delivery(NEWS)).status_code == 200
    assert (Delivery.objects.count(), queued()) == (0, [])


@pytest.mark.parametrize("state", [{"installation": 2}, {"removed_at": rows.NOON}])
def test_a_repository_that_is_not_the_teams_is_left_to_a_sync(post, state):
    rows.load(rows.installation(2))
    Repository.objects.update(**state)
    post(*delivery(NEWS))

    assert (Change.objects.count(), queued()) == (0, ["sync"])


class TestRefusals:
    @pytest.fixture(autouse=True)
    def nothing_is_stored(self, api):
        yield
        assert not (Delivery.objects.exists())
        assert not (Job.objects.exists())

    @pytest.mark.parametrize("signature", ["", "sha256=", "sha256=é", "sha256=" + "0" * 64])
    def test_a_wrong_signature(self, post, signature):
        body, headers = delivery(NEWS)
        assert post(body, headers | {"X-Hub-Signature-256": signature}).status_code == 401

    def test_everything_while_there_is_no_secret(self, post, settings):
        settings.GITHUB_WEBHOOK_SECRET = ""
        assert post(*delivery(NEWS, secret="")).status_code == 403

    def test_githubs_own_test_vector_passes_the_signature_and_is_no_json(self, post, settings):
        settings.GITHUB_WEBHOOK_SECRET = "It's a Secret to Everybody"
        _, headers = delivery(NEWS)
        vector = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"

        assert post(b"Hello, World!", headers | {"X-Hub-Signature-256": vector}).status_code == 400

    @pytest.mark.parametrize(
        "payload",
        [b"", b"\xff", b"[]", b"[" * 100_000, NEWS | {"pull_request": {"number": 2**31}}],
        ids=["empty", "binary", "list", "deep", "huge number"],
    )
    def test_a_body_that_is_no_payload(self, post, payload):
        assert post(*delivery(payload)).status_code == 400

    def test_a_delivery_without_an_id(self, post):
        assert b"X-GitHub-Delivery" in post(*delivery(NEWS, guid="")).content

    def test_any_other_method(self, client):
        assert client.get("/webhooks/github").status_code == 405


def test_a_body_may_be_as_large_as_github_sends_and_no_larger(post):
    largest = json.dumps(NEWS).encode().ljust(webhooks.MAX_BYTES)

    assert post(*delivery(largest)).status_code == 202
    assert post(*delivery(largest + b" ")).status_code == 413
    assert post(*delivery(NEWS | {"text": "x" * 3_000_000}, form=True)).status_code == 202


@pytest.mark.parametrize("shift", range(3))
def test_a_long_form_is_decoded_whole_wherever_its_escapes_fall(post, shift):
    payload = {"x" * shift: [[]] * 30_000, **NEWS}

    assert post(*delivery(payload, form=True)).status_code == 202


_KEYS = st.sampled_from(["installation", "repository", "pull_request", "issue", "id", "number"])
_VALUES = st.sampled_from([None, True, 1, 10, -1, 2**63, 1.5, "1", "\x00", [], [1]])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(_KEYS, _VALUES | st.dictionaries(_KEYS, _VALUES), max_size=2))
def test_no_signed_json_is_a_server_error(post, changed):
    assert post(*delivery(NEWS | changed)).status_code in (200, 202, 400)


def test_every_published_example_is_taken(post):
    kinds = json.loads(published_file("webhooks-examples/api.github.com/index.json").read_bytes())
    for kind in kinds:
        for payload in kind["examples"]:
            payload["installation"] = {**(payload.get("installation") or {}), "id": 1}
            if payload.get("repository"):
                payload["repository"]["id"] = 10
            assert post(*delivery(payload, kind["name"])).status_code == 202, kind["name"]

    assert Delivery.objects.count() == sum(len(kind["examples"]) for kind in kinds) > 300
    assert not Delivery.objects.filter(event__startswith="pull_request", number=None).exists()
    assert queued() == ["discover", "read", "sync"]


@pytest.mark.parametrize("statement", ["SELECT", "pilots_change"])
def test_a_failing_database_is_a_503_and_the_delivery_can_be_sent_again(post, caplog, statement):
    def fail(execute, sql, *rest):
        if statement in sql:
            raise OperationalError("a row's text")
        return execute(sql, *rest)

    with connection.execute_wrapper(fail):
        assert post(*delivery(NEWS, guid="g1")).status_code == 503
    assert "Traceback" not in caplog.text
    assert "a row's text" not in caplog.text
    assert post(*delivery(NEWS, guid="g1")).status_code == 202


@pytest.mark.django_db(transaction=True)
def test_a_delivery_that_loses_a_race_with_a_purge_is_ignored(post, monkeypatch):
    def purge_then_store(*arguments):
        Installation.objects.all().delete()
        return store(*arguments)

    store = webhooks._store
    monkeypatch.setattr(webhooks, "_store", purge_then_store)

    assert post(*delivery(NEWS)).status_code == 200
    assert not Delivery.objects.exists()
