import pytest
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder

PROBES = ["/healthz", "/readyz"]


@pytest.mark.parametrize("path", PROBES)
def test_a_probe_needs_no_sign_in_and_is_never_cached(db, client, path):
    response = client.get(path)

    assert (response.status_code, response.text) == (200, "ok\n")
    assert "no-store" in response["Cache-Control"]
    assert (client.head(path).status_code, client.post(path).status_code) == (200, 405)


@pytest.mark.parametrize("path", PROBES)
def test_only_a_probe_may_come_by_address_and_without_tls(db, client, settings, path):
    settings.SECURE_SSL_REDIRECT = True
    by_address = {"Host": "192.0.2.7:8000"}

    assert client.get(path, headers=by_address).status_code == 200
    assert client.get("/admin/", headers=by_address).status_code == 400
    assert client.get("/admin/").status_code == 301


def test_with_the_database_away_it_is_alive_but_not_ready(db, client):
    def refuse(*query):
        raise OperationalError("password authentication failed for user graft")

    with connection.execute_wrapper(refuse):
        alive, ready = map(client.get, PROBES)

    assert alive.status_code == 200
    assert (ready.status_code, ready.text) == (503, "the database does not answer\n")


def test_with_the_schema_behind_it_is_not_ready(db, client):
    MigrationRecorder.Migration.objects.filter(app="gate").delete()

    response = client.get("/readyz")

    assert (response.status_code, response.text) == (503, "the database schema is behind\n")
