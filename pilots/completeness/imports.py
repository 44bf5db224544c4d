"""Find the gaps in imported data. A finished import has none, unless its file declares them."""

from collections.abc import Iterable, Iterator
from datetime import date

from pilots.completeness.gaps import Gap, Needed
from pilots.completeness.github import is_collected
from pilots.lib.window import midnight
from pilots.lib.wording import moment
from pilots.models import ExportedDays, UnfinishedImport

_REMEDY = "Import a complete export, or install the App and sync the team here."


def unfinished_imports(needed: Needed) -> Iterator[Gap]:
    for mark in UnfinishedImport.objects.filter(installation__in=needed.teams).order_by("pk"):
        yield Gap(
            "import_unfinished",
            needed.teams[mark.installation_id],
            needed.start,
            f"An import that began at {moment(mark.started_at)} has not finished.",
            "If it has stopped, an operator must run `graft import` on the same file again, "
            "or on a newer one with `--supersede`.",
        )


def days_not_exported(needed: Needed) -> Iterator[Gap]:
    """Find days whose votes an imported export lacks."""
    for days in _exported(needed):
        yield from _outside(needed, days, days.until)


def threads_not_exported(needed: Needed) -> Iterator[Gap]:
    """Find days whose review threads it lacks. Those may end before its votes, or after them."""
    for days in _exported(needed):
        until = days.threads_until or days.until
        yield from _outside(needed, days, max(until, days.until))
        if until < days.until and midnight(until) < needed.end:
            fact = f"The export that was imported lacks review threads from {until} on."
            team = needed.teams[days.installation_id]
            yield Gap("threads_unread", team, midnight(until), fact, _REMEDY)


def _exported(needed: Needed) -> Iterable[ExportedDays]:
    """What the exports held, for the teams that are not read from GitHub."""
    imported = [pk for pk, team in needed.teams.items() if not is_collected(team)]
    return ExportedDays.objects.filter(installation__in=imported)


def _outside(needed: Needed, days: ExportedDays, until: date) -> Iterator[Gap]:
    start, end = midnight(days.since), midnight(until)
    if needed.start < start or end < needed.end:
        held = f"only from {days.since} up to {until}" if start < end else "for no day"
        yield Gap(
            "export_incomplete",
            needed.teams[days.installation_id],
            end if start <= needed.start else needed.start,
            f"The export that was imported is complete {held}.",
            _REMEDY,
        )
