from django.core.management import call_command
from django.db import connection

from gate.models import AllowList, Pilot
from pilots.models import ModelPrice
from tests.support.released import released_database

# The release kept the first two apart on both databases: one accent is a character of its own.
NAMES = ["Équipe", "e\u0301quipe", "Équipe (2)"]
INSERTS = [
    "gate_allowlist (name) VALUES (%s)",
    "gate_pilot (name, since, team_by) VALUES (%s, '2026-11-01', 'installation')",
    "pilots_modelprice (model, input_usd, output_usd) VALUES (%s, 1, 1)",
]


def test_an_upgrade_keeps_both_of_two_names_that_are_now_one(django_db_blocker, tmp_path, caplog):
    with django_db_blocker.unblock(), released_database(tmp_path):
        with connection.cursor() as cursor:
            for insert in INSERTS:
                cursor.executemany(f"INSERT INTO {insert}", [[name] for name in NAMES])
        call_command("migrate", verbosity=0)

        for model in (AllowList, Pilot, ModelPrice):
            names = [str(row) for row in model.objects.order_by("pk")]
            assert names[-3:] == ["Équipe", "e\u0301quipe (3)", "Équipe (2)"]
            assert str(model.objects.get(name_key="ÉQUIPE")) == "Équipe"
    assert "renamed the Pilot" in caplog.text
