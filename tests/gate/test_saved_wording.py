"""A saved report keeps its words when the code's change."""

import pytest

from gate.document import Report
from gate.reasons import AccuracyReason
from gate.saved.reports import save_report
from gate.scope import resolve_scope
from gate.wording import verdict
from graft.console.pages import url_of
from tests.support.console import client_of
from tests.support.pilot import SINCE, UNTIL, load_pilot


@pytest.fixture
def saved(db):
    load_pilot(
        200,
        4,
    )
    return save_report(resolve_scope(installations=[1, 2], since=SINCE, until=UNTIL), saved_by="a")


def test_the_page_and_the_downloads_outlive_a_change_of_wording(saved, monkeypatch):
    viewer = client_of("viewer")

    def downloads():
        url = f"/admin/gate/savedreport/{saved.pk}/report"
        return [viewer.get(f"{url}.{extension}").text for extension in ("md", "json")]

    before = downloads()
    monkeypatch.setattr(AccuracyReason, "explain", lambda self: "Reworded")
    monkeypatch.setattr(verdict, "HEADLINES", dict.fromkeys(verdict.HEADLINES, "Reworded"))
    monkeypatch.setattr("gate.wording.figures.about_defects", lambda defects: "Reworded")
    assert downloads() == before
    assert "Reworded" not in viewer.get(url_of(saved)).text
    scope = f"installation=1&installation=2&since={SINCE}&until={UNTIL}"
    assert viewer.get(f"/admin/gate/?{scope}").text.count("Reworded") == 3


def test_every_message_in_a_report_is_read_back():
    """A class with a computed `message` would drop the saved one: subclass `Explained`."""
    schemas = Report.model_json_schema(mode="serialization")["$defs"]
    readable = Report.model_json_schema(mode="validation")["$defs"]
    worded = [name for name, each in schemas.items() if "message" in each.get("properties", {})]
    assert len(worded) >= 5
    assert [name for name in worded if "message" not in readable[name]["properties"]] == []
