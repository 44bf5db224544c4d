"""The demo's data, with the rows that people add to it, and one page of each kind."""

from django.contrib.auth.models import User
from django.utils import timezone

from gate.allow_lists import save_allow_list
from gate.audit.draw import draw_audit
from gate.compare.scope import resolve_compare_scope
from gate.models import Pilot
from gate.saved.comparisons import save_comparison
from gate.saved.reports import save_report
from gate.scope import resolve_scope
from graft.console.pages import url_of
from graft.demo.fill import fill_pilot
from incidents.models import Incident
from incidents.replay.models import ReplayRun
from metrics.models import ReviewTimeRun
from pilots.jobs.queue import start_job
from tests.support import audits


def fill(superuser):
    """Store the rows, and return the pages' URLs."""
    fill_pilot()
    pilot = Pilot.objects.get(name="demo")
    team = pilot.teams.first()
    scope = resolve_compare_scope(installations=[team.pk], since=pilot.since)
    compared = f"?installation={team.pk}&since={pilot.since}"
    audit = draw_audit("spring", scope, 20)
    audits.grade_all(audit, first=40)
    allow_list = save_allow_list("leads", [team], {7: "ann"})
    return [
        "/admin/",
        "/admin/setup/",
        "/admin/gate/?pilot=demo",
        url_of(save_report(resolve_scope(pilot="demo-first-week"), saved_by="ann")),
        "/admin/gate/votes/?pilot=demo-first-week&thumb=down",
        "/admin/gate/votes/?pilot=demo-first-week&by=voter",
        "/admin/gate/save/?pilot=demo",
        f"/admin/compare/{compared}",
        f"/admin/compare/report.html{compared}",
        f"/admin/compare/findings/{compared}&outcome=rejected&people=1",
        url_of(save_comparison(scope, saved_by="ann")),
        f"/admin/gate/audit/draw/{compared}",
        url_of(audit),
        "/admin/grading/",
        superuser.post(f"/admin/grading/{audit.pk}/").url,
        url_of(team),
        url_of(team, "bot"),
        url_of(team, "delete"),
        url_of(start_job("rollup", team.pk)),
        "/admin/gate/pilot/",
        url_of(pilot),
        url_of(allow_list, "edit"),
        url_of(allow_list, "history"),
        url_of(User.objects.get()),
        url_of(Incident.objects.first()),
        url_of(ReviewTimeRun.objects.first()),
        "/admin/incidents/incident/",
        f"/admin/replay/replayrun/compare/?run={_replay('evidence')}&run={_replay('model')}",
    ]


def _replay(investigator):
    counts = {"total": 1, "matched": 1, "missed": 0, "no_report": 0, "not_run": 0}
    run = ReplayRun.objects.create(
        pack="pack", investigator=investigator, started_at=timezone.now(), outcome_only=0, **counts
    )
    run.results.create(name="outage", status="matched", matches=1)
    return run.pk
