"""The console's users and pages, for its tests and its benchmark."""

from datetime import timedelta

from axes.models import AccessAttempt
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import Group, User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from gate.allow_lists import save_allow_list
from gate.compare.scope import resolve_compare_scope
from gate.models import AllowList, Pilot, SavedReport
from gate.saved.comparisons import save_comparison
from gate.saved.reports import save_report
from gate.scope import resolve_scope
from graft.console.admin import site
from graft.console.pages import url_of
from graft.models import Token, TokenScope
from graft.tokens import create_token
from incidents.models import Incident
from incidents.replay.models import ReplayRun
from metrics.models import WorkingHours
from metrics.rollup import roll_up
from pilots import models
from pilots.jobs.queue import start_job
from pilots.jobs.schedules import set_schedules
from pilots.lib.window import Window, today
from tests.support import audits, review_times, rows

PASSWORD = "made-up-password"
PILOT = "autumn"
ADDABLE = ["gate/pilot", "gate/allowlist", "incidents/incident", "metrics/reviewtimerun"]
ADDABLE += ["pilots/modelprice", "graft/token", "auth/user"]


def user(role):
    """`role` is the user's name too: viewer, coordinator, superuser or nobody."""
    made = User.objects.create_user(
        role, password=PASSWORD, is_staff=True, is_superuser=role == "superuser"
    )
    made.groups.set(Group.objects.filter(name=f"{role.title()}s"))
    return made


def client_of(role):
    client = Client()
    client.force_login(user(role), "django.contrib.auth.backends.ModelBackend")
    return client


def furnish(window, numbers=range(1)):
    """To teams 1 and 2 and their votes, add a pilot, and a row of each other kind a number."""
    teams = list(models.Installation.objects.filter(pk__in=[1, 2]))
    change = models.Change.objects.filter(repository__installation=teams[0]).first()
    repository = change.repository
    pull = {"repository": repository.pk, "number": change.number}
    now = timezone.now()
    for team in teams:
        named = {"installation": team.pk, "name": PILOT, "since": window.since}
        rows.load({"type": "pilot", **named})
        bot = {"login": "bot[bot]", "marker": "card"}
        team.bots.update(**bot)
        team.bots.get_or_create(**bot, defaults={"name": "bot"})
        WorkingHours.objects.get_or_create(installation=team, time_zone="UTC")
    for n in numbers:
        rows.load(
            rows.incident(repository=repository.pk, fix_pr=n + 1),
            rows.spend(**pull, key=f"call{n}"),
            {
                "type": "other_thumbs",
                **pull,
                "comment_id": n + 1,
                "up": 1,
                "down": 0,
                "posted_at": now,
            },
            rows.finding(**pull, key=str(n + 1), bot=teams[0].bots.first().name),
            {"type": "skipped_threads", **pull, "skipped": 1},
            rows.verdict(**pull, head_sha=f"head{n}"),
            *(
                record
                for period in ("baseline", "shadow")
                for record in review_times.run(
                    period, review_times.approved(*range(10, 70, 10)), repository=repository.pk
                )
            ),
        )
        save_allow_list(f"leads{n}", teams, {n + 1: "ann", n + 2: ""})
        scope = resolve_scope(pilot=PILOT, until=window.since + timedelta(3))
        saved = save_report(scope, saved_by="ann")
        compared = resolve_compare_scope(installations=[1, 2], since=window.since)
        save_comparison(compared, saved_by="ann")
        create_token(f"token{n}", TokenScope.READ, teams[0])
        start_job("rollup", teams[0].pk, {"n": n})
        counts = {"total": 1, "matched": 1, "missed": 0, "no_report": 0, "not_run": 0}
        run = ReplayRun.objects.create(
            pack="pack", investigator="evidence", started_at=now, outcome_only=0, **counts
        )
        run.results.create(name="outage", status="matched", matches=1)
        models.AppActivity.objects.create(
            change=change, login=f"app{n}[bot]", comments=1, last_posted_at=now
        )
        repository.former_names.create(full_name=f"acme/old{n}")
        teams[0].deliveries.create(guid=f"guid{n}", event="ping")
        models.ModelPrice.objects.create(model=f"model{n}", input_usd=1, output_usd=2)
        models.PurgeReceipt.objects.create(installation_id=100 + n, counts={"votes": 1})
        models.Heartbeat.objects.create(cluster=f"host{n}", beat_at=now)
        AccessAttempt.objects.create(username=f"stranger{n}", failures_since_start=1)
        author = User.objects.create_user(f"user{n}")
        author.groups.set(Group.objects.all())
        LogEntry.objects.log_actions(author.pk, [saved, teams[0]], ADDITION, "Added.")
    audits.furnish(f"audit{numbers[0]}", repository, window)
    set_schedules()
    roll_up(teams, Window(today() - timedelta(28), today()))


def lists():
    """The URL of each model's list."""
    return {
        f"List of {model._meta.verbose_name_plural}": reverse(
            f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
        )
        for model in site._registry
    }


def reports(window):
    """The pages that work out a report or a comparison, or total all the votes."""
    scope = f"?pilot={PILOT}&until={window.until}"
    compared = f"?installation=1&since={window.since}"
    return {
        "Home": "/admin/",
        "Compare": f"/admin/compare/{compared}",
        "Comparison as HTML": f"/admin/compare/report.html{compared}",
        "Save a comparison": f"/admin/compare/save/{compared}",
        "Gate": f"/admin/gate/{scope}",
        "Markdown": f"/admin/gate/report.md{scope}",
        "JSON": f"/admin/gate/report.json{scope}",
        "Votes by voter": f"/admin/gate/votes/{scope}&by=voter",
        "Save a report": f"/admin/gate/save/{scope}",
    }


def other_pages(window):
    """All else that a superuser can open, once the database is furnished."""
    scope = f"?pilot={PILOT}&until={window.until}"
    compared = f"?installation=1&since={window.since}"
    team = models.Installation.objects.get(pk=1)
    found = {
        "Set-up guide": "/admin/setup/",
        "All records": "/admin/records/",
        "Own password": "/admin/password_change/",
        "Votes behind a count": f"/admin/gate/votes/{scope}&eligibility=counted",
        "Findings behind a count": f"/admin/compare/findings/{compared}&outcome=open",
        "Gaps in coverage": f"/admin/gate/coverage/{scope}",
        "Grading": "/admin/grading/",
        "Start an audit": f"/admin/gate/audit/draw/?installation=1&since={window.since}",
        "Enrol a team": "/admin/pilots/installation/enrol/",
        "Export incidents": "/admin/incidents/incident/export/",
        "One team's votes": "/admin/pilots/vote/?team=1",
        "Compare replays": reverse(
            "admin:replay_replayrun_compare",
            query={"run": list(ReplayRun.objects.values_list("pk", flat=True)[:4])},
        ),
        "Reset a password": reverse("admin:auth_user_password_change", args=[_first(User).pk]),
    }
    for path in ADDABLE:
        found[f"Add to {path}"] = f"/admin/{path}/add/"
    for row, views in {
        team: "bot working_hours history delete",
        _first(AllowList): "edit download delete",
        _first(Incident): "edit remove",
        _first(Pilot): "delete",
        _first(Token): "revoke",
        _first(SavedReport): "withdraw",
    }.items():
        for view in views.split():
            found[f"{row._meta.verbose_name}: {view}"] = url_of(row, view)
    found["Saved Markdown"] = reverse(
        "admin:gate_savedreport_download", args=[_first(SavedReport).pk, "md"]
    )
    for model in site._registry:
        if row := _first(model):
            found[f"One {model._meta.verbose_name}"] = url_of(row)
    return found


def _first(model):
    return model.objects.order_by("pk").first()
