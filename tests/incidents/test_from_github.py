"""A label on GitHub becomes an incident, whether a webhook or a sync brings the news."""

import pytest

from incidents.models import Incident
from incidents.operations import remove_incident
from tests.support import rows
from tests.support.jobs import run_due_jobs
from tests.support.live import ago, delivery, news_of


@pytest.fixture(params=["webhook", "sync"])
def hear_of(request, db, client, graft):
    rows.load(rows.installation(), rows.repository())

    def hear(pull):
        pull.touch()
        if request.param == "sync":
            assert graft("graft_pilot_sync").code == 0
        else:
            body, headers = delivery(news_of(pull))
            client.post("/webhooks/github", body, headers.pop("Content-Type"), headers=headers)
            assert {job.state for job in run_due_jobs(skip_waits=True)} == {"done"}
        return list(Incident.objects.counted().values_list("culprit_pr", "fix_pr"))

    return hear


def test_a_fix_is_labelled_then_linked_then_removed(github, hear_of):
    fix = github.team().repository().pull(30, at=ago(hours=2))
    assert hear_of(fix) == []
    fix.labels.append("Incident")
    assert hear_of(fix) == [(None, 30)]
    fix.body = "Reverts Acme/API#12\r\n\r\nIt broke the build."
    assert hear_of(fix) == [(12, 30)]
    remove_incident(Incident.objects.get().pk)
    fix.merge()
    assert hear_of(fix) == []
