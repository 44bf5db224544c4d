"""Failed logins lock a user out from one address only, also behind the documented proxy."""

import pytest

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


def test_without_a_proxy_the_header_is_ignored(log_in):
    assert [log_in("wrong", f"192.0.2.{n}") for n in range(5)][-1] == 429
