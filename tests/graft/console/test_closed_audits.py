"""An audit that was drawn by mistake, or has enough grades, is taken off the graders' list."""

import json

from gate.audit.models import Audit, Grade
from gate.audit.report import report_audit
from graft.console.pages import url_of
from tests.support import audits, console, rows


def test_a_closed_audit_takes_no_grade_and_keeps_those_that_it_has(coordinator, viewer):
    audits.load_trial()
    audit, grader = audits.draw(), console.client_of("grader")
    audits.grade_all(audit, first=4)
    held, before = grader.post(f"/admin/grading/{audit.pk}/").url, report_audit(audit)

    assert viewer.post(url_of(audit, "close")).status_code == 403
    for _ in ("click", "double click"):
        assert "Reopen grading" in coordinator.post(url_of(audit, "close"), follow=True).text
    refused = grader.post(held, {"grade": "wrong"}, follow=True).text
    assert all(text in refused for text in ("that audit is closed", "There is nothing to grade"))
    assert report_audit(Audit.objects.get()) == before

    coordinator.post(url_of(audit, "close"), {"reopen": ""})
    grader.post(held, {"grade": "wrong"})
    assert Grade.objects.count() == 5


def test_it_is_still_closed_after_an_export_and_an_import(coordinator, graft):
    audits.load_trial()
    coordinator.post(url_of(audits.draw(), "close"))
    exported = graft("graft_export", "--installation", 1).out
    Audit.objects.all().delete()
    rows.load(*map(json.loads, exported.splitlines()))
    assert Audit.objects.get().closed
