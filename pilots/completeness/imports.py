"""Find the gaps in imported data. A finished import has none, unless its file declares them."""

from collections.abc import Iterator

from pilots.completeness.gaps import Gap, Needed
from pilots.completeness.github import is_collected
from pilots.lib.window import midnight
from pilots.lib.wording import moment
from pilots.models import ExportedDays, UnfinishedImport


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
    """Find days that an imported export lacks, for teams that are not read from GitHub."""
    imported = [pk for pk, team in needed.teams.items() if not is_collected(team)]
    for days in ExportedDays.objects.filter(installation__in=imported):
        start, end = midnight(days.since), midnight(days.until)
        if start <= needed.start and needed.end <= end:
            continue
        held = f"only from {days.since} up to {days.until}" if start < end else "for no day"
        yield Gap(
            "export_incomplete",
            needed.teams[days.installation_id],
            end if start <= needed.start else needed.start,
            f"The export that was imported is complete {held}.",
            "Import a complete export, or install the App and sync the team here.",
        )
