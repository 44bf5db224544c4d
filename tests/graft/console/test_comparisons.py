"""Shadow against baseline, and one replay against another."""

import re

from django.utils import timezone

from graft.console.pages import url_of
from incidents.replay.models import ReplayRun
from metrics.models import ReviewTimeRun
from tests.support import rows
from tests.support.review_times import approved, run, unapproved

REPLAYS = "/admin/replay/replayrun/"


def test_either_runs_page_compares_the_two(viewer, teams):
    shadow = approved(*[30] * 6) + unapproved(2)
    rows.load(*run("baseline", approved(*[120] * 6)), *run("shadow", shadow))
    for stored in ReviewTimeRun.objects.all():
        text = viewer.get(url_of(stored)).text
        assert "<b>-75%</b>" in text
        assert "Of 6; 2 waiting" in text


def test_a_change_from_no_time_at_all_is_given_in_minutes(viewer, teams):
    rows.load(*run("baseline", approved(*[0] * 6)), *run("shadow", approved(*[30] * 6)))
    assert "<b>+30 min</b>" in viewer.get(url_of(ReviewTimeRun.objects.first())).text


def test_runs_under_different_hours_are_not_compared(viewer, teams):
    rows.load(*run("baseline", approved(60)))
    url = url_of(ReviewTimeRun.objects.get())
    assert "Not compared: no shadow run." in viewer.get(url).text

    rows.load(*run("shadow", approved(30), schedule="Mon-Fri 09:00-18:00 UTC"))
    assert "Not compared: runs taken under different working hours" in viewer.get(url).text


def replay(**statuses):
    matched = list(statuses.values()).count("matched")
    stored = ReplayRun.objects.create(
        pack="pack",
        investigator="evidence",
        started_at=timezone.now(),
        total=len(statuses),
        matched=matched,
        missed=len(statuses) - matched,
        **dict.fromkeys(["no_report", "not_run", "outcome_only"], 0),
    )
    for name, status in statuses.items():
        stored.results.create(name=name, status=status, matches=status == "matched")
    return stored.pk


def test_chosen_replays_are_compared_incident_by_incident(viewer):
    runs = [
        replay(a="missed", b="matched", c="matched"),
        replay(a="matched", b="missed", c="matched", d="matched"),
    ]
    chosen = {"action": "compare_chosen", "_selected_action": runs, "index": 0}
    text = viewer.post(REPLAYS, chosen, follow=True).text

    assert re.findall("Gained|Lost|Same|Differs", text) == ["Gained", "Lost", "Same", "Differs"]
    assert "Not in the pack" in text
    assert "30.1% to 95.4%" in text
    assert viewer.get(viewer.get(REPLAYS).context["tools"][0].url).status_code == 200


def test_a_replay_says_why_it_missed_and_where_the_full_result_is(viewer):
    stored = ReplayRun.objects.get(pk=replay(a="missed"))
    assert "Recorded by Graft 0.1.0" in viewer.get(url_of(stored)).text

    stored.results.update(miss_kinds=["innocent_file"], seconds=12.34, tokens=5600)
    stored.results_path, stored.sandboxed = "/srv/<out>/pilot.md", False
    stored.baselines = [{"name": "largest files", "matched": 1, "wins": 0, "losses": 1}]
    stored.save()
    text = viewer.get(url_of(stored)).text
    assert "Blamed an innocent file" in text
    assert "12.3 s, 5,600 tokens" in text
    assert "/srv/&lt;out&gt;/pilot.md" in text
    assert "Does not beat the best blind baseline (largest files, 1 matched)" in text
    assert "ran with no sandbox" in text
    assert "no sandbox" in viewer.get(REPLAYS).text


def test_too_many_replays_are_refused(viewer):
    runs = [replay(a="matched") for _ in range(11)]
    assert "from 1 to 10 runs" in viewer.get(f"{REPLAYS}compare/", {"run": runs}, follow=True).text


def test_a_replay_that_was_recorded_by_mistake_is_deleted(coordinator, viewer):
    kept, wrong = replay(a="matched"), ReplayRun.objects.get(pk=replay(a="missed"))
    url = url_of(wrong, "delete")
    assert url in coordinator.get(url_of(wrong)).text
    assert viewer.post(url).status_code == 403
    assert coordinator.get(url).status_code == 200
    coordinator.post(url)
    assert ReplayRun.objects.get().pk == kept
