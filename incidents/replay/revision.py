"""Find the commit that an incident ran, and refuse a branch that has moved on since."""

from collections.abc import Iterator
from pathlib import Path

from incidents.replay.bundle import list_bundle
from incidents.replay.investigators.evidence.log_entries import entry_text, read_entries
from incidents.replay.investigators.evidence.timestamps import DAY, find_time, show_time
from incidents.replay.pack import PackIncident
from incidents.replay.repositories import Repositories, RevisionTooLate
from incidents.replay.repository import GitRepository


def locate_revision(
    incident: PackIncident, repositories: Repositories
) -> tuple[GitRepository, str]:
    """Return the incident's repository and commit id."""
    revision = incident.read_revision()
    repository, commit = repositories.locate(revision)
    require_not_moved_on(revision, commit, repository, incident.bundle)
    return repository, commit


def require_not_moved_on(revision: str, tip: str, repository: GitRepository, bundle: Path) -> None:
    """Raise if the revision is a branch whose tip is newer than all the evidence."""
    if repository.is_branch(revision):
        committed = repository.committed_at(tip)
        if latest := _latest_if_all_before(bundle, committed):
            raise RevisionTooLate(
                f"revision {revision} is a branch whose tip ({show_time(committed)}) is newer "
                f"than all the evidence ({show_time(latest)}): give the commit that was running"
            )


def _latest_if_all_before(bundle: Path, moment: float) -> float | None:
    """The evidence's latest time, or None if it has no date or reaches `moment`."""
    latest = None
    for time in _dated_times(bundle, near=moment):
        if time >= moment:
            return None
        latest = max(time, latest or time)
    return latest


def _dated_times(bundle: Path, near: float) -> Iterator[float]:
    for file in list_bundle(bundle):
        for entry in read_entries(bundle / file):
            text = entry_text(entry)[:1000]
            # Skip times with no date. They move when `near` does, so they cannot date the evidence.
            if (time := find_time(text, near)) and time == find_time(text, near + 2 * DAY):
                yield time
