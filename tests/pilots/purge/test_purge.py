from contextlib import suppress
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.admin.models import CHANGE, DELETION, LogEntry
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ, Task

from gate.models import AllowList, Pilot
from pilots.jobs.broker import message_group
from pilots.jobs.queue import start_job
from pilots.jobs.runner import run_job
from pilots.lib.errors import Aborted, NotFound
from pilots.models import Bot, Delivery, Installation, Job, PurgeReceipt, Repository, Vote
from pilots.purge import graph, operations
from pilots.purge.job import start_purge
from pilots.purge.operations import begin_purge, count_name, finish_purge, preview_purge
from pilots.records.store import export_records
from tests.support import rows
from tests.support.jobs import run_due_jobs
from tests.support.processes import sqlite_bytes

LEAVING, STAYING = 1, 2
NAME = "zanzibar"


def fill(team, name):
    """A team with rows of every kind, and its name in each text that can hold it."""
    repository = {"repository": team * 10}
    records = [
        rows.installation(team, name, state="deleted"),
        rows.repository(team * 10, team, f"{name}/api"),
        {"type": "former_name", **repository, "full_name": f"{name}/old"},
        {"type": "card_source", "installation": team, "login": f"{name}[bot]", "marker": name},
        {"type": "incident", **repository, "culprit_pr": 1, "occurred_at": rows.NOON},
    ]
    for number in range(1, 6):
        pull = {**repository, "number": number}
        records += [
            rows.change(**pull, author_login=f"{name}-author"),
            rows.reviewer(**pull),
            rows.card(**pull, model=name),
            rows.display(**pull),
            rows.display(**pull, card=None, status="pending"),
            rows.spend(**pull, model=name),
            rows.verdict(**pull, head_sha=name),
            *(rows.vote(**pull, user_id=n, user_login=f"{name}-{n}") for n in (1, 2, 3)),
        ]
    rows.load(*records)
    Delivery.objects.create(guid=name, installation_id=team, event="ping")
    Job.objects.create(installation_id=team, state="failed", outcome=f"cannot read {name}/api")
    start_job("rollup", team)
    now = timezone.now()
    Task.objects.create(id=name, group=message_group(team), started=now, stopped=now, success=False)


@pytest.fixture(autouse=True)
def team(db, monkeypatch):
    monkeypatch.setattr(graph, "PARENTS_A_BATCH", 2)
    monkeypatch.setattr(graph, "LEAVES_A_BATCH", 4)
    fill(LEAVING, NAME)
    fill(STAYING, "globex")
    return Installation.objects.get(pk=LEAVING)


@pytest.fixture
def purge(graft):
    def run(*flags, installation=LEAVING, confirm=NAME):
        return graft(
            "graft_pilot_purge", "--installation", installation, "--confirm", confirm, *flags
        )

    return run


@pytest.fixture
def log(admin_user):
    def add(*objects, action=CHANGE):
        LogEntry.objects.log_actions(admin_user.pk, objects, action)

    return add


def census():
    return {
        model: model._base_manager.count() for model in apps.get_models() if not model._meta.proxy
    }


def test_the_team_goes_and_the_other_stays_as_it_was(purge):
    staying = Installation.objects.get(pk=STAYING)
    before = list(export_records(staying))

    assert purge().code == 0

    assert list(Installation.objects.all()) == [staying]
    assert list(export_records(staying)) == before
    assert {job.installation_id for job in Job.objects.all()} == {STAYING}
    assert [message.group() for message in OrmQ.objects.all()] == [message_group(STAYING)]
    assert [task.group for task in Task.objects.all()] == [message_group(STAYING)]


def test_a_dry_run_changes_nothing_and_counts_exactly_what_then_goes(purge, team, log):
    allowed = AllowList.objects.create(name="leads")
    allowed.entries.create(installation=team, user_id=7)
    log(team)
    log(allowed)
    before = census()

    preview = purge("--dry-run", "--json").json()
    assert census() == before
    done = purge("--json").json()

    gone = {model: before[model] - left for model, left in census().items()}
    assert gone.pop(PurgeReceipt) == -1
    assert preview["counts"] == done["counts"] == PurgeReceipt.objects.get().counts
    assert sum(done["counts"].values()) == sum(gone.values())
    for model in gone.keys() & graph.owned_models():
        assert done["counts"].get(count_name(model), 0) == gone[model]
    assert (preview["purgedAt"], done["counts"]["votes"]) == (None, 15)


def test_the_output_lists_the_counts(purge):
    *counts, last = purge().out.splitlines()

    assert ["5", "pull", "requests"] in [line.split() for line in counts]
    assert last.startswith("purged installation 1: 60 rows, at ")


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--even-if-active"]])
def test_another_teams_name_does_not_confirm(purge, flags):
    before = census()

    result = purge(*flags, confirm="globex")

    assert result.code == 3
    assert NAME not in result.err
    assert census() == before
    assert Installation.objects.enrolled().count() == 2


def test_the_name_confirms_in_any_letter_case(purge):
    assert purge(confirm=f" {NAME.upper()} ").code == 0


def test_an_active_team_is_purged_only_when_told_so(purge):
    Installation.objects.update(state="active")

    refused, previewed = purge(), purge("--dry-run")

    assert (refused.code, previewed.code) == (3, 0)
    assert "--even-if-active" in refused.err
    assert "--even-if-active" in previewed.err
    assert Installation.objects.enrolled().count() == 2
    assert purge("--even-if-active").code == 0


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_an_unknown_installation_exits_2(purge, flags):
    result = purge(*flags, installation=9)

    assert (result.code, result.err) == (2, "Error: unknown installation 9\n")


def test_purging_again_gives_the_same_receipt(purge):
    assert purge("--json").json() == purge("--json").json()
    assert PurgeReceipt.objects.count() == 1


def test_a_team_whose_purge_has_not_begun_cannot_be_finished():
    with pytest.raises(NotFound):
        finish_purge(LEAVING)

    assert Vote.objects.count() == 30


def test_a_purge_stopped_after_every_batch_still_ends_with_the_whole_count(team):
    def crash(done, total):
        seen.append(done)
        raise KeyboardInterrupt

    expected, seen, purged = preview_purge(team), [], None
    begin_purge(team, NAME)
    while not purged and len(seen) < 100:
        with suppress(KeyboardInterrupt):
            purged = finish_purge(LEAVING, crash)

    assert len(seen) > 10
    assert seen == sorted(seen)
    assert purged.counts == expected.counts


def test_once_begun_it_takes_no_record_and_runs_no_job(team):
    begin_purge(team, NAME)

    with pytest.raises(NotFound):
        rows.load(rows.change(9))
    job = team.jobs.get(state="queued")
    run_job(job.pk)
    job.refresh_from_db()
    assert job.outcome.startswith("skipped")


def test_what_slips_in_behind_the_batches_goes_too(team, monkeypatch):
    def delete_then_intrude(model, keys):
        yield from graph.delete_below(model, keys)
        Repository.objects.create(id=99, installation=team, full_name="late")
        Delivery.objects.create(guid="late", installation=team)
        start_job("rollup", LEAVING)

    monkeypatch.setattr(operations, "delete_below", delete_then_intrude)
    begin_purge(team, NAME)

    finish_purge(LEAVING)

    assert [row.pk for row in Repository.objects.all()] == [STAYING * 10]
    assert (Delivery.objects.count(), OrmQ.objects.count()) == (1, 1)


def test_admin_history_goes_for_the_teams_rows_and_for_rows_already_deleted(purge, team, log):
    staying = Installation.objects.get(pk=STAYING)
    log(team, staying)
    log(*Repository.objects.all())
    log(team.bots.get(), action=DELETION)
    Bot.objects.filter(installation=team).delete()

    purge()

    assert {entry.object_repr for entry in LogEntry.objects.all()} == {"globex", "globex/api"}


def test_admin_history_of_a_shared_row_goes_only_if_it_names_the_team(purge, log):
    pilot = Pilot.objects.create(name="Zanzibar and globex", since="2026-11-01")
    pilot.teams.set([LEAVING, STAYING])
    log(pilot)
    pilot.name = "zanzibarian autumn"
    log(pilot)

    purge()

    assert [entry.object_repr for entry in LogEntry.objects.all()] == ["zanzibarian autumn"]


@pytest.mark.parametrize("step", [timedelta(minutes=5), timedelta(0)], ids=["one step", "many"])
def test_a_background_purge_outlives_the_team_and_holds_the_receipt(team, settings, step):
    settings.GRAFT_JOB_TIMEOUT = step
    job = start_purge(team, NAME)
    assert not Installation.objects.enrolled().filter(pk=LEAVING).exists()

    run_due_jobs()

    job.refresh_from_db()
    assert (job.state, job.done) == ("done", job.total)
    assert job.result["counts"] == PurgeReceipt.objects.get().counts
    assert job.result["counts"]["votes"] == 15


def test_a_refused_background_purge_queues_nothing(team):
    with pytest.raises(Aborted):
        start_purge(team, "globex")

    assert not Job.objects.filter(kind="purge").exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own")
@pytest.mark.django_db(transaction=True)
def test_no_byte_of_the_team_stays_in_sqlites_files(purge, team, log):
    log(team)
    assert NAME.encode() in sqlite_bytes()

    assert purge().code == 0

    assert NAME.encode() not in sqlite_bytes()
    assert b"globex" in sqlite_bytes()
