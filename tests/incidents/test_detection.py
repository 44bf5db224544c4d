from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from django.db import connection

from incidents.detection import record_labelled
from incidents.models import Incident
from incidents.operations import add_incident, remove_incident
from pilots.models import Change, Repository
from pilots.signals import pull_request_read
from tests.support import rows

OPENED = datetime(2026, 11, 10, 9, tzinfo=UTC)


@pytest.fixture
def repository(db):
    rows.load(rows.installation(), rows.repository())
    return Repository.objects.get()


def detect(repository, body="", labels=("incident",), number=30):
    record_labelled(repository, number=number, labels=labels, body=body, opened_at=OPENED)


def counted():
    return sorted(Incident.objects.counted().values_list("culprit_pr", "fix_pr"), key=str)


def test_a_labelled_fix_gives_an_incident_for_each_culprit(repository):
    detect(repository, "Reverts acme/api#12\nGraft-Culprit: #13", labels=["bug", "Incident"])
    assert counted() == [(12, 30), (13, 30)]
    assert set(Incident.objects.values_list("occurred_at", "source")) == {(OPENED, "label")}


def test_a_live_read_is_searched_for_incidents(repository):
    rows.load(rows.change(30))
    pull = SimpleNamespace(labels=["incident"], body="Reverts acme/api#12", created_at=OPENED)
    pull_request_read.send(Change, change=Change.objects.get(), pull=pull)
    assert counted() == [(12, 30)]


def test_an_unlabelled_revert_costs_no_query(repository, django_assert_num_queries):
    with django_assert_num_queries(0):
        detect(repository, "Reverts acme/api#12", labels=["incident-review"])


@pytest.mark.parametrize(("label", "found"), [(None, []), ("outage", [(None, 31)])])
def test_the_label_can_be_changed_or_turned_off(repository, settings, label, found):
    settings.GRAFT_INCIDENT_LABEL = label
    detect(repository, labels=["incident", "off"])
    detect(repository, labels=["outage"], number=31)
    assert counted() == found


def test_a_link_may_use_a_former_name(repository):
    rows.load(rows.repository(full_name="Acme/Core"))
    detect(Repository.objects.get(), "Reverts acme/api#12\nReverts acme/core#13")
    assert counted() == [(12, 30), (13, 30)]


@pytest.mark.parametrize("body", ["", "Graft-Culprit: #12\nGraft-Culprit: #13"])
def test_detecting_twice_adds_nothing(repository, body):
    detect(repository, body)
    before = list(Incident.objects.values())
    detect(repository, body)
    assert list(Incident.objects.values()) == before


def test_a_link_added_later_fills_the_unlinked_row(repository):
    detect(repository)
    unlinked = Incident.objects.get(culprit_pr=None)
    detect(repository, "Graft-Culprit: #12\nGraft-Culprit: #13")
    assert counted() == [(12, 30), (13, 30)]
    assert Incident.objects.get(culprit_pr=12).pk == unlinked.pk


def test_a_culprit_that_an_operator_gave_survives_the_next_read(repository):
    detect(repository)
    add_incident(repository, 12, fix_pr=30)
    detect(repository)
    assert counted() == [(12, 30)]


def test_a_revert_completes_the_incident_that_an_operator_entered(repository):
    entered = add_incident(repository, 12, severity=1).incident
    detect(repository, "Reverts acme/api#12")
    incident = Incident.objects.get()
    assert (incident.fix_pr, incident.severity) == (30, 1)
    assert incident.occurred_at == entered.occurred_at


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("", ""),
        ("", "Graft-Culprit: #12\nGraft-Culprit: #13"),
        ("Graft-Culprit: #12", "Graft-Culprit: #12"),
        ("Graft-Culprit: #12", ""),
    ],
)
def test_a_removed_incident_does_not_come_back(repository, first, then):
    detect(repository, first)
    remove_incident(Incident.objects.get().pk)
    detect(repository, then)
    assert counted() == []


def test_removing_a_wrong_culprit_lets_the_right_one_in(repository):
    detect(repository, "Graft-Culprit: #21")
    remove_incident(Incident.objects.get().pk)
    detect(repository, "Graft-Culprit: #12")
    assert counted() == [(12, 30)]


def test_another_repository_keeps_its_own_incidents(repository):
    rows.load(rows.repository(11, full_name="acme/web"))
    detect(repository, "Graft-Culprit: #12")
    detect(Repository.objects.get(pk=11), "Graft-Culprit: #12")
    assert counted() == [(12, 30), (12, 30)]


def test_workers_that_detect_at_once_store_one_incident(transactional_db, repository):
    def work(body):
        try:
            detect(repository, body)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, ["", "Graft-Culprit: #12"] * 4))
    assert counted() == [(12, 30)]
