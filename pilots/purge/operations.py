"""Delete all that is stored about a team, and leave a receipt."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.text import slugify

from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.lib.errors import Aborted, NotFound
from pilots.lib.terminal import Progress, no_progress
from pilots.lib.validation import Document
from pilots.models import Installation, PurgeReceipt, UnfinishedPurge
from pilots.models.teams import InstallationState
from pilots.purge.compaction import compact
from pilots.purge.graph import delete_below, owned_models, owned_rows
from pilots.purge.history import delete_history
from pilots.purge.steps import purge_steps


class Purge(Document):
    """The rows that a purge deleted, by kind. In a preview, `purged_at` is null."""

    installation: int
    counts: dict[str, int]
    purged_at: datetime | None = None


def preview_purge(team: Installation) -> Purge:
    """Count what a purge would take, and change nothing."""
    counts = _count_owned(team)
    # Which history goes depends on what the steps delete, so they are run and then undone.
    with transaction.atomic():
        counts |= _clear_shared(team)
        transaction.set_rollback(True)
    return Purge(installation=team.pk, counts=counts)


def check_confirmation(team: Installation, confirm: str) -> None:
    if confirm.strip().casefold() != team.account.casefold():
        raise Aborted(f"purge refused: confirm it with the account name of installation {team.pk}")


def needs_override(team: Installation) -> bool:
    """Whether a purge would be refused without `even_if_active`."""
    return team.state == InstallationState.ACTIVE and not team.purge_started_at


def begin_purge(team: Installation, confirm: str, *, even_if_active: bool = False) -> None:
    """Close the team to all new data. There is no way back."""
    check_confirmation(team, confirm)
    if needs_override(team) and not even_if_active:
        raise Aborted(
            f"purge refused: installation {team.pk} is active; "
            "uninstall the App first, or purge with --even-if-active"
        )
    unmarked = Installation.objects.filter(pk=team.pk, purge_started_at=None)
    unmarked.update(purge_started_at=timezone.now())


def finish_purge(installation_id: int, progress: Progress = no_progress) -> Purge:
    """Finish a purge that has begun. It is safe to interrupt and to call again."""
    begun = Installation.objects.filter(pk=installation_id, purge_started_at__isnull=False)
    if team := begun.first():
        left = _count_owned(team)
        total = sum(_open_receipt(team, left).values())
        done = max(0, total - sum(left.values()))
        for deleted in delete_below(Installation, [team.pk]):
            done = min(total, done + deleted)
            progress(done, total)
        _close_receipt(team)
    receipt = PurgeReceipt.objects.filter(installation_id=installation_id).first()
    if receipt is None:
        raise NotFound(f"unknown installation {installation_id}")
    transaction.on_commit(compact)
    return Purge(installation=installation_id, counts=receipt.counts, purged_at=receipt.purged_at)


def count_name(model: type[Model]) -> str:
    return slugify(str(model._meta.verbose_name_plural)).replace("-", "_")


def _count_owned(team: Installation) -> dict[str, int]:
    with snapshot():
        plan_for_full_scans()
        return {
            count_name(model): owned_rows(model, team.pk).count()
            for model in owned_models()
            if not model._meta.auto_created and model is not UnfinishedPurge
        }


def _clear_shared(team: Installation) -> dict[str, int]:
    counts = {step.name: step.run(team) for step in purge_steps()}
    return counts | {"admin_history": delete_history(team)}


def _lock(team: Installation) -> bool:
    """Lock the team against a concurrent purge. False if one has finished meanwhile."""
    same_purge = Installation.objects.filter(pk=team.pk, purge_started_at=team.purge_started_at)
    return same_purge.select_for_update().first() is not None


@transaction.atomic
def _open_receipt(team: Installation, owned: Mapping[str, int]) -> Mapping[str, int]:
    if not _lock(team):
        return {}
    unfinished = UnfinishedPurge.objects.filter(installation=team).first()
    if unfinished is None:
        counts = {**owned, **_clear_shared(team)}
        unfinished = UnfinishedPurge.objects.create(installation=team, counts=counts)
    return dict(unfinished.counts)


@transaction.atomic
def _close_receipt(team: Installation) -> None:
    """Write the receipt, and delete the team with any rows added since the batches ran."""
    if _lock(team):
        _clear_shared(team)
        counts = UnfinishedPurge.objects.get(installation=team).counts
        PurgeReceipt.objects.create(installation_id=team.pk, counts=counts)
        Installation.objects.filter(pk=team.pk).delete()
