import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from incidents.models import Incident
from incidents.operations import remove_incident
from incidents.record_types import IncidentRecord
from pilots.models import Installation
from pilots.records.store import store_records
from tests.support import rows

LATER = "2026-11-12T12:00:00Z"


@pytest.fixture(autouse=True)
def team(db):
    rows.load(rows.installation(), rows.repository())
    return Installation.objects.get()


def stored():
    columns = ("culprit_pr", "fix_pr", "occurred_at", "severity", "source", "removed_at")
    return sorted(Incident.objects.values_list(*columns), key=str)


def test_a_later_record_corrects_an_incident():
    rows.load(rows.incident(culprit_pr=1, fix_pr=2, severity=4))
    rows.load(rows.incident(culprit_pr=1, fix_pr=2, severity=1, occurred_at=LATER))
    incident = Incident.objects.get()
    assert (incident.severity, incident.occurred_at.day) == (1, 12)


def test_records_that_name_no_pull_request_are_told_apart_by_time():
    rows.load(rows.incident(), rows.incident(occurred_at=LATER), rows.incident())
    assert Incident.objects.count() == 2


def test_a_record_matches_its_incident_after_the_fix_became_known():
    rows.load(rows.incident(culprit_pr=1))
    rows.load(rows.incident(culprit_pr=1, fix_pr=2))
    rows.load(rows.incident(culprit_pr=1))
    assert Incident.objects.get().fix_pr == 2


def test_importing_again_does_not_restore_a_removed_incident():
    rows.load(rows.incident(culprit_pr=1))
    remove_incident(Incident.objects.get().pk)
    rows.load(rows.incident(culprit_pr=1))
    assert not Incident.objects.counted().exists()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"severity": 5}, "severity must be less than or equal to 4"),
        ({"severity": 0}, "severity must be greater than 0"),
        ({"culprit_pr": 3, "fix_pr": 3}, "fix_pr is the same as culprit_pr"),
        ({"repository": 99}, "unknown repository 99"),
    ],
)
def test_a_bad_record_is_refused(graft, tmp_path, keys, cause):
    (tmp_path / "in.jsonl").write_text(rows.as_file([rows.incident(**keys)]))
    result = graft("graft_import", tmp_path / "in.jsonl")
    assert result.code == 2
    assert f"line 1: {cause}" in result.err


records = st.lists(
    st.builds(
        rows.incident,
        culprit_pr=st.sampled_from([None, 1, 2]),
        fix_pr=st.sampled_from([None, 8, 9]),
        occurred_at=st.sampled_from([rows.NOON, LATER]),
        severity=st.sampled_from([None, 1, 2]),
        removed_at=st.sampled_from([None, None, LATER]),
    ),
    max_size=6,
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(records)
def test_loading_twice_changes_nothing_and_an_export_restores_all(team, records):
    with transaction.atomic():
        rows.load(*records)
        once = stored()
        rows.load(*records)
        assert stored() == once
        exported = list(IncidentRecord.export(team))
        Incident.objects.all().delete()
        store_records(exported)
        assert stored() == once
        transaction.set_rollback(True)
