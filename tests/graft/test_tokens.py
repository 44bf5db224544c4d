from datetime import timedelta

import pytest
from django.db import IntegrityError
from django.utils import timezone

from graft.models import Token
from graft.tokens import recognise_token, revoke_tokens
from pilots.models import Installation
from tests.support import rows
from tests.support.api import secret


@pytest.fixture(autouse=True)
def team(db):
    rows.load(rows.installation())


def test_the_command_prints_only_a_token_and_stores_only_its_hash(graft):
    made = graft("graft_token_create", "--name", "bot", "--scope", "INGEST", "--installation", 1)
    [printed] = made.out.splitlines()
    token = recognise_token(printed)
    assert (made.code, token.name, token.scope, token.installation_id) == (0, "bot", "ingest", 1)
    assert printed[12:] not in str(Token.objects.values().get())
    assert recognise_token(token.digest) is None
    assert secret("read") != secret("read")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--scope", "ingest"], "must be tied to one installation"),
        (["--scope", "read", "--installation", 5], "unknown installation 5"),
        (["--scope", "admin"], "--scope"),
    ],
)
def test_the_command_refuses_in_one_line(graft, flags, cause):
    made = graft("graft_token_create", "--name", "bot", *flags)
    assert (made.code, made.out, made.err.count("\n")) == (2, "", 1)
    assert cause in made.err
    assert not Token.objects.exists()


def test_the_database_holds_an_ingest_token_to_a_team():
    with pytest.raises(IntegrityError):
        Token.objects.create(name="bot", scope="ingest")


def test_a_revoked_token_stops():
    revoked, kept = secret("read", team=1), secret("read")
    assert [revoke_tokens(Token.objects.filter(installation=1)) for _ in range(2)] == [1, 0]
    assert recognise_token(revoked) is None
    assert recognise_token(kept)


def test_a_teams_tokens_stop_when_its_purge_begins():
    tied, untied = secret("write", team=1), secret("write")
    Installation.objects.update(purge_started_at=timezone.now())
    assert recognise_token(tied) is None
    assert recognise_token(untied)


def test_use_is_noted_once_an_hour(django_assert_num_queries):
    used = secret("read")
    recognise_token(used)
    with django_assert_num_queries(1):
        noted = recognise_token(used).last_used_at
    Token.objects.update(last_used_at=noted - timedelta(hours=2))
    recognise_token(used)
    assert Token.objects.get().last_used_at > noted
