"""Discover and enrol teams, and keep their repositories up to date."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from pilots.github import accounts
from pilots.github.auth import InstallationClient, app_client
from pilots.github.limits import PATIENT, Limits
from pilots.jobs.queue import start_job
from pilots.lib.database import batched
from pilots.lib.errors import Aborted, NotFound
from pilots.models import Change, Installation, PurgeReceipt
from pilots.models.teams import InstallationState, RepositorySelection
from pilots.records.store import BATCH_SIZE, store_records
from pilots.records.teams import RepositoryRecord
from pilots.sync.read_queue import queue_reads


def live_team(installation_id: int) -> Installation:
    """The team with this id. Raise `UsageError` if it may not be read from GitHub."""
    team = Installation.objects.by_id(installation_id)
    team.require_live()
    return team


def discover(limits: Limits = PATIENT) -> int:
    """Store the App's installations, without reading their repositories. Return their count."""
    known = list(Installation.objects.real().values_list("pk", "state"))
    with app_client(limits) as app:
        found = {item.id: item for item in accounts.list_installations(app)}
        # Paging skips an entry if the list shrinks meanwhile, so confirm each absence by id.
        absent = [pk for pk, state in known if pk not in found and state != "deleted"]
        found |= {pk: item for pk in absent if (item := accounts.find_installation(app, pk))}
    with transaction.atomic():
        stored = set(Installation.objects.values_list("pk", flat=True))
        purged = set(PurgeReceipt.objects.values_list("installation_id", flat=True)) - stored
        for item in found.values():
            if item.id not in purged:
                _store_team(item)
        gone = Installation.objects.filter(pk__in=set(absent) - found.keys())
        gone.not_enrolled().delete()
        gone.update(state=InstallationState.DELETED)
    return len(found)


def enrol(installation_id: int, limits: Limits) -> Installation:
    """Enrol a team and queue its first sync. An unknown id is looked up on GitHub."""
    team = Installation.objects.filter(pk=installation_id).first()
    if team is None:
        with app_client(limits) as app:
            if (found := accounts.find_installation(app, installation_id)) is None:
                raise NotFound(f"the App has no installation {installation_id}")
        team = _store_team(found)
    if team.is_being_purged:
        raise Aborted(f"installation {team.pk} is being purged: finish the purge first")
    with transaction.atomic():
        Installation.objects.filter(pk=team.pk).enrol()
        if settings.GITHUB_APP_ID and Installation.objects.live().filter(pk=team.pk).exists():
            start_job("sync", team.pk)
    team.refresh_from_db()
    return team


def store_grant(team: Installation, client: InstallationClient) -> None:
    """Store the token's permissions, and mark the team active: a suspended App gets no token."""
    grant = client.auth.grant(client)
    values: dict[str, object] = {
        "state": InstallationState.ACTIVE,
        "permissions": grant.permissions,
    }
    if grant.repository_selection in RepositorySelection.values:
        values["repository_selection"] = grant.repository_selection
    installed = Installation.objects.exclude(state=InstallationState.DELETED)
    installed.filter(pk=team.pk).update(**values)


def refresh_repositories(team: Installation, client: InstallationClient) -> None:
    """Add, rename and move repositories by their ids, and mark those that have left."""
    before = {
        pk: (name, branch)
        for pk, name, branch in team.repositories.active().values_list(
            "pk", "full_name", "default_branch"
        )
    }
    listed = {item.id: item for item in accounts.list_repositories(client)}
    changed = (
        RepositoryRecord(
            id=item.id,
            installation=team.pk,
            full_name=item.full_name,
            default_branch=item.default_branch[:200] if item.default_branch else None,
        )
        for item in listed.values()
        if before.get(item.id) != (item.full_name, item.default_branch or "")
    )
    # Reread a repository that returns or changes teams: it was not polled for this team's bot.
    for arrived in batched(listed.keys() - before.keys(), BATCH_SIZE):
        queue_reads(Change.objects.filter(repository__in=arrived))
    for batch in batched(changed, BATCH_SIZE):
        store_records(batch)
    for gone in batched(before.keys() - listed.keys(), BATCH_SIZE):
        team.repositories.filter(pk__in=gone).update(removed_at=timezone.now())


def _store_team(found: accounts.AppInstallation) -> Installation:
    selection = found.repository_selection
    values = {
        "account": found.account or str(found.id),
        "state": InstallationState.SUSPENDED if found.suspended_at else InstallationState.ACTIVE,
        "repository_selection": selection if selection in RepositorySelection.values else "",
        "permissions": found.permissions,
    }
    team, created = Installation.objects.get_or_create(pk=found.id, defaults=values)
    if not created:
        Installation.objects.real().filter(pk=team.pk).update(**values)
    return team
