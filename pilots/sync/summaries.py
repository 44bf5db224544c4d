"""The one-line summary of each operation, shared by its command and its job."""

from pilots.lib.wording import counted
from pilots.sync.run import SyncCounts


def of_sync(counts: SyncCounts) -> str:
    return f"listed {counted(counts.repositories, 'repository', 'repositories')}, {of_read(counts)}"


def of_read(counts: SyncCounts) -> str:
    return _ended(f"read {counts.read} PRs, {counts.votes} votes recorded", counts)


def of_sweep(counts: SyncCounts) -> str:
    return f"polled {counts.polled} PRs, {counts.votes} votes recorded, {counts.skipped} skipped"


def of_reviewers(counts: SyncCounts) -> str:
    return _ended(f"read {counts.read} PRs, {counts.verified} reviewers verified", counts)


def _ended(line: str, counts: SyncCounts) -> str:
    refused = f", {counts.refused} role checks refused" if counts.refused else ""
    return f"{line}, {counts.skipped} skipped{refused}"
