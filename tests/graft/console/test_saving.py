"""What is saved is what was seen, once. A mistake is withdrawn, and stays in the record."""

import re
from typing import NamedTuple

import pytest

from gate.models import Pilot, SavedComparison, SavedReport
from graft.console.pages import url_of
from graft.console.views import saving
from pilots.models import Installation
from pilots.purge.operations import begin_purge, finish_purge
from tests.support import audits, pilot, rows

SCOPE = f"?installation=1&installation=2&since={pilot.SINCE}&until={pilot.UNTIL}"


class Kind(NamedTuple):
    model: type
    form: str
    files: list[str]


KINDS = {
    "report": Kind(SavedReport, f"/admin/gate/save/{SCOPE}", ["report.md", "report.json"]),
    "comparison": Kind(
        SavedComparison,
        f"/admin/compare/save/{SCOPE}",
        ["compare.md", "compare.json", "compare.html"],
    ),
}


@pytest.fixture(params=KINDS)
def kind(request, db):
    pilot.load_pilot(20)
    return KINDS[request.param]


def filled(page, note="Go ahead"):
    hidden = re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)"', page.text)
    return dict(hidden) | {"note": note}


def test_a_verdict_that_changed_is_shown_and_asked_about(coordinator):
    pilot.load_pilot()
    rows.load(
        *({"type": "pilot", "installation": n, "name": "a", "since": pilot.SINCE} for n in (1, 2))
    )
    url = f"/admin/gate/save/?pilot=a&until={pilot.UNTIL}"
    shown = coordinator.get(url)
    assert "<dd>PASS. " in shown.text
    Pilot.objects.get().teams.remove(2)

    asked = coordinator.post(url, filled(shown, "PASS, roll out"))
    assert "the result has changed" in asked.text
    assert "<dd>INSUFFICIENT DATA. " in asked.text
    assert not SavedReport.objects.exists()
    coordinator.post(url, filled(asked, "Wait"))
    saved = SavedReport.objects.get()
    assert (saved.document["verdict"], saved.note) == ("INSUFFICIENT_DATA", "Wait")


def test_the_list_tells_two_bots_reports_apart(coordinator, teams):
    rows.load(rows.bot("lint"), rows.bot("rival"))
    for bot in ("lint", "rival"):
        coordinator.post(f"{KINDS['report'].form}&bot={bot}", {"note": "Wait"})
    listing = coordinator.get("/admin/gate/savedreport/").text
    assert re.findall(r'field-subject">(.*?)<', listing) == ["rival", "lint"]


def test_a_comparison_that_changed_is_asked_about(coordinator, teams):
    url = KINDS["comparison"].form
    sent = filled(coordinator.get(url))
    opened = f"{pilot.SINCE}T09:00:00Z"
    rows.load(rows.bot(), rows.change(opened_at=opened, merged_at=opened), rows.finding(bot="lint"))
    assert "the result has changed" in coordinator.post(url, sent).text
    assert not SavedComparison.objects.exists()


def test_an_audit_that_changed_the_answer_is_asked_about(coordinator):
    audits.load_trial()
    url = f"/admin/compare/save/?installation=1&since={pilot.SINCE}&until={pilot.UNTIL}"
    sent = filled(coordinator.get(url))
    audits.grade_all(audits.draw(size=40))
    asked = coordinator.post(url, sent).text
    assert all(text in asked for text in ("the result has changed", "In the audit, sharp"))


def test_a_form_sent_twice_saves_one(coordinator, kind):
    sent = filled(coordinator.get(kind.form))
    urls = {coordinator.post(kind.form, sent).url for _ in range(2)}
    assert urls == {url_of(kind.model.objects.get())}
    coordinator.post(kind.form, filled(coordinator.get(kind.form)))
    assert kind.model.objects.count() == 2


def test_two_requests_at_once_save_one(coordinator, kind, monkeypatch):
    sent = filled(coordinator.get(kind.form))

    def overtaken(*arguments):
        monkeypatch.undo()
        coordinator.post(kind.form, sent)
        saving.store_for_teams(*arguments)

    monkeypatch.setattr(saving, "store_for_teams", overtaken)
    assert coordinator.post(kind.form, sent).url == url_of(kind.model.objects.get())


def test_a_withdrawal_needs_a_reason_and_shows_everywhere(coordinator, viewer, kind):
    coordinator.post(kind.form, {"note": "Go <b>ahead"})
    saved = kind.model.objects.get()
    url, listing = url_of(saved, "withdraw"), url_of(saved).removesuffix(f"{saved.pk}/change/")
    assert viewer.post(url, {"reason": "No"}).status_code == 403
    assert coordinator.post(url, {"reason": " "}).context["form"].errors
    for reason in ("Wrong window", "Second thoughts"):
        coordinator.post(url, {"reason": reason})

    assert "Withdrawn: " in viewer.get(listing).text
    assert "Withdrawn: Wrong window" in viewer.get(url_of(saved)).text
    for name in kind.files:
        text = viewer.get(f"{listing}{saved.pk}/{name}").text
        assert all(part in text for part in ("ahead", "coordinator", "Wrong window")), name
        assert name.endswith("json") or "Go <b>" not in text
    assert kind.model.objects.get().document == saved.document


def test_a_purge_takes_the_teams_name_out_of_a_withdrawal(coordinator, kind):
    coordinator.post(kind.form, {"note": "Go ahead"})
    saving.withdraw_saved(kind.model.objects.get(), by="API token globex", reason="Globex left")
    begin_purge(Installation.objects.get(pk=2), "globex", even_if_active=True)
    finish_purge(2)
    saved = kind.model.objects.get()
    assert (saved.withdrawn_by, saved.withdrawal_reason) == ("API token [purged]", "")
    assert (bool(saved.withdrawn_at), saved.note) == (True, "Go ahead")
