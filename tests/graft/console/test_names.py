"""Names that differ only in letter case are one name, in any alphabet and on both databases."""

import json

import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError

from gate.allow_lists import allow_list_named
from gate.models import AllowList, Pilot
from gate.scope import pilot_named
from pilots.models import ModelPrice, Spend
from tests.support import console, rows

SPELLINGS = ["équipe", "ÉQUIPE", "E\u0301quipe"]
PASSWORDS = {"password1": console.PASSWORD, "password2": console.PASSWORD}


@pytest.mark.parametrize(
    ("path", "model", "field", "rest"),
    [
        ("gate/pilot", Pilot, "name", {"teams": 1, "since": "2026-11-01", "team_by": "repository"}),
        ("gate/allowlist", AllowList, "name", {"teams": 1, "people": "7"}),
        ("pilots/modelprice", ModelPrice, "model", {"input_usd": 1, "output_usd": 1}),
        ("auth/user", User, "username", PASSWORDS),
    ],
)
def test_a_form_refuses_another_spelling(superuser, teams, path, model, field, rest):
    def add(name):
        return superuser.post(f"/admin/{path}/add/", {field: name, **rest})

    assert add("Équipe").status_code == 302
    assert all("already" in add(name).text for name in SPELLINGS)
    assert add("Equipe").status_code == 302
    assert model.objects.filter(**{f"{field}__endswith": "quipe"}).count() == 2


def test_the_database_refuses_it_too(db):
    AllowList.objects.create(name="Straße")
    with pytest.raises(IntegrityError):
        AllowList.objects.create(name="STRASSE")


@pytest.mark.parametrize("name", SPELLINGS)
def test_any_spelling_finds_it(teams, name):
    pilot = {"type": "pilot", "since": "2026-11-01"}
    rows.load(pilot | {"installation": 1, "name": "Équipe", "allow_list": "Équipe"})
    rows.load(pilot | {"installation": 2, "name": name, "allow_list": name})
    assert pilot_named("Équipe").teams.count() == 2
    assert allow_list_named(name) == AllowList.objects.get()

    ModelPrice.objects.create(model="Équipe", input_usd=1, output_usd=1)
    rows.load(rows.change(), rows.spend(model=name, cost_usd=None))
    assert Spend.objects.get().cost_nanos


@pytest.mark.parametrize(("other", "code"), [("équipe", 2), ("ÉQUIPE", 0)])
def test_an_import_never_merges_two_that_the_release_kept_apart(
    teams, graft, tmp_path, other, code
):
    pilot = {"type": "pilot", "installation": 1, "since": "2026-11-01"}
    lines = (json.dumps(pilot | {"name": name}) for name in ("Équipe", other))
    (tmp_path / "team.jsonl").write_text("\n".join(lines))
    result = graft("graft_import", tmp_path / "team.jsonl")
    assert (result.code, Pilot.objects.count()) == (code, 0 if code else 1)
    assert ("line 2: the pilot names 'Équipe' and 'équipe' clash" in result.err) == bool(code)
