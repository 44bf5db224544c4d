"""Failed logins lock a user out from one address only, also behind the documented proxy."""

import pytest
from axes.models import AccessAttempt
from django.utils import timezone

from tests.support import console
from tests.support.processes import ROOT


@pytest.fixture
def log_in(client, db):
    console.user("viewer")

    def post(password, forwarded_for):
        form = {"username": "viewer", "password": password}
        return client.post("/admin/login/", form, headers={"X-Forwarded-For": forwarded_for})

    return lambda *arguments: post(*arguments).status_code


def test_behind_a_proxy_only_the_failing_visitor_is_locked_out(log_in, settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    statuses = [log_in("wrong", f"192.0.2.{n}, 203.0.113.7") for n in range(5)]
    assert statuses[-1] == log_in(console.PASSWORD, "203.0.113.7") == 429
    assert log_in("wrong", "not an address") == 200
    assert log_in(console.PASSWORD, "2001:db8::1") == 302
    assert "X-Forwarded-For $remote_addr;" in (ROOT / "docs/deployment.md").read_text()


def test_a_visitor_who_chooses_their_address_is_locked_out_and_the_user_is_not(log_in, settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    assert log_in(console.PASSWORD, "203.0.113.7") == 302
    statuses = [log_in("wrong", f"192.0.2.{n}") for n in range(30)]
    assert statuses == [200] * 29 + [429]
    assert log_in(console.PASSWORD, "192.0.2.99") == 429
    assert log_in(console.PASSWORD, "203.0.113.7") == 302

    AccessAttempt.objects.update(attempt_time=timezone.now() - settings.AXES_COOLOFF_TIME)
    assert log_in(console.PASSWORD, "192.0.2.99") == 302


def test_without_a_proxy_the_header_is_ignored(log_in):
    assert [log_in("wrong", f"192.0.2.{n}") for n in range(5)][-1] == 429
