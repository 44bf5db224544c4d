"""Delete all that is stored about a team, and leave a receipt."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Self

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
from pilots.purge.graph import delete_below, links_to, owned_models, owned_rows
from pilots.purge.history import delete_history, entries_with_a_row
from pilots.purge.notes import SharedNote, clear_notes, shared_notes
from pilots.purge.steps import purge_steps

TRIMMED = "trimmed_"
"""In a stored receipt, the prefix of counts of rows that were kept without the team's part."""


class Purge(Document):
    """A purge's receipt or, while `purged_at` is null, its preview."""

    installation: int
    counts: dict[str, int]
    """Deleted rows, by kind."""
    trimmed: dict[str, int] = {}
    """Shared rows that stay without the team's part, and the notes cleared on them."""
    notes: list[SharedNote] = []
    """The notes on shared rows. They may name the team, so no receipt or job stores them."""
    purged_at: datetime | None = None

    @classmethod
    def of(cls, installation: int, counts: Mapping[str, int], **more: Any) -> Self:
        deleted = {name: n for name, n in counts.items() if not name.startswith(TRIMMED)}
        trimmed = {
            name.removeprefix(TRIMMED): counts[name] for name in counts if name not in deleted
        }
        return cls(installation=installation, counts=deleted, trimmed=trimmed, **more)

    @classmethod
    def of_receipt(cls, receipt: PurgeReceipt) -> Self:
        return cls.of(receipt.installation_id, receipt.counts, purged_at=receipt.purged_at)


def preview_purge(team: Installation, *, clear_all_notes: bool = False) -> Purge:
    """Count what a purge would take, and change nothing."""
    if unfinished := UnfinishedPurge.objects.filter(installation=team).first():
        return Purge.of(team.pk, unfinished.counts)
    counts, notes = _count_owned(team), shared_notes(team, clear_all=clear_all_notes)
    # Run the steps and roll back, since the history to delete depends on what they delete.
    with transaction.atomic():
        counts |= _clear_shared(team, clear_all_notes)
        transaction.set_rollback(True)
    return Purge.of(team.pk, counts, notes=notes)


def check_confirmation(team: Installation, confirm: str) -> None:
    if team.is_being_purged and team.account == _placeholder(team):
        return  # Its name is already erased, and only the compaction is left to do.
    if confirm.strip().casefold() != team.account.casefold():
        raise Aborted(f"purge refused: confirm it with the account name of installation {team.pk}")


def needs_override(team: Installation) -> bool:
    """Whether a purge would be refused without `even_if_active`."""
    return team.state == InstallationState.ACTIVE and not team.is_being_purged


def begin_purge(team: Installation, confirm: str, *, even_if_active: bool = False) -> None:
    """Mark the team as being purged, so that it takes no new data. This cannot be undone."""
    check_confirmation(team, confirm)
    if needs_override(team) and not even_if_active:
        raise Aborted(
            f"purge refused: installation {team.pk} is active; "
            "uninstall the App first, or purge with --even-if-active"
        )
    unmarked = Installation.objects.filter(pk=team.pk, purge_started_at=None)
    unmarked.update(purge_started_at=timezone.now())


def finish_purge(
    installation_id: int, progress: Progress = no_progress, *, clear_all_notes: bool = False
) -> Purge:
    """Finish a purge that has begun. It is safe to interrupt and to call again.

    The receipt is written last, once no byte of the team is left in SQLite's files.
    """
    begun = Installation.objects.being_purged().filter(pk=installation_id)
    if team := begun.first():
        left = _count_owned(team)
        counts = _open_receipt(team, left, clear_all_notes)
        total = sum(Purge.of(team.pk, counts).counts.values())
        done = max(0, total - sum(left.values()))
        for deleted in delete_below(Installation, [team.pk]):
            done = min(total, done + deleted)
            progress(done, total)
        _erase(team)
    receipts = PurgeReceipt.objects.filter(installation_id=installation_id)
    if not team and not receipts.exists():
        raise NotFound(f"unknown installation {installation_id}")
    transaction.on_commit(compact)  # At once, unless the caller holds a transaction.
    if team:
        _close_receipt(team)
    return Purge.of_receipt(receipts.latest("purged_at"))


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


def _clear_shared(team: Installation, clear_all_notes: bool = False) -> dict[str, int]:
    had_a_row = entries_with_a_row()
    counts, trimmed = {}, {"notes": clear_notes(team, clear_all=clear_all_notes)}
    for step in purge_steps():
        counts[step.name] = step.run(team)
        if step.trim:
            trimmed[step.name] = step.trim(team)
    counts |= {TRIMMED + name: count for name, count in trimmed.items() if count}
    return counts | {"admin_history": delete_history(team, had_a_row)}


def _placeholder(team: Installation) -> str:
    return f"installation_{team.pk}"


def _lock(team: Installation) -> bool:
    """Lock the team against a concurrent purge. False if one has finished meanwhile."""
    same_purge = Installation.objects.filter(pk=team.pk, purge_started_at=team.purge_started_at)
    return same_purge.select_for_update().first() is not None


@transaction.atomic
def _open_receipt(
    team: Installation, owned: Mapping[str, int], clear_all_notes: bool
) -> Mapping[str, int]:
    if not _lock(team):
        return {}
    unfinished = UnfinishedPurge.objects.filter(installation=team).first()
    if unfinished is None:
        counts = {**owned, **_clear_shared(team, clear_all_notes)}
        unfinished = UnfinishedPurge.objects.create(installation=team, counts=counts)
    return dict(unfinished.counts)


@transaction.atomic
def _erase(team: Installation) -> None:
    """Delete any rows added since the batches ran, and leave only the team's id in its own row."""
    if _lock(team):
        _clear_shared(team)
        for link in links_to(Installation):
            if link.model is not UnfinishedPurge:
                link.model._base_manager.filter(**{link.name: team}).delete()
        kept = {"enrolled_at": team.enrolled_at, "purge_started_at": team.purge_started_at}
        Installation(id=team.pk, account=_placeholder(team), **kept).save()


@transaction.atomic
def _close_receipt(team: Installation) -> None:
    if _lock(team):
        counts = UnfinishedPurge.objects.get(installation=team).counts
        PurgeReceipt.objects.create(installation_id=team.pk, counts=counts)
        Installation.objects.filter(pk=team.pk).delete()
