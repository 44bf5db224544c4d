"""The state of one operation on one team. A job may spread it over several steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from pilots.github.auth import InstallationClient
from pilots.github.pulls import PullRef
from pilots.jobs.kinds import Postponed
from pilots.lib.terminal import Progress, no_progress
from pilots.models import Change, Installation

BATCH_SIZE = 100

Batch = dict[PullRef, Change]


class SyncCounts(BaseModel):
    repositories: int = 0
    read: int = 0
    """This, `polled` and `skipped` count pull requests."""
    polled: int = 0
    skipped: int = 0
    votes: int = 0
    """New votes only."""
    verified: int = 0
    """Newly verified reviewers, counted once for each pull request."""
    refused: int = 0
    """Role checks that GitHub refused."""


class Checkpoint(BaseModel):
    """All that one step of a job hands to the next."""

    started_at: datetime = Field(default_factory=timezone.now)
    counts: SyncCounts = Field(default_factory=SyncCounts)
    went_back: bool = False
    """Whether the sync has already rewound its listings to `since`."""
    reached: dict[str, int] = {}
    """The primary key of the last pull request done, in each stage."""
    unlisted: dict[int, str] = {}
    """Why a repository could not be listed, by its id."""


@dataclass
class Run:
    team: Installation
    client: InstallationClient
    state: Checkpoint = field(default_factory=Checkpoint)
    deadline: datetime | None = None
    progress: Progress = no_progress
    can_triage: dict[tuple[int, int], bool | None] = field(default_factory=dict)
    """Caches role checks, by repository id and user id."""

    @property
    def counts(self) -> SyncCounts:
        return self.state.counts

    @property
    def changes(self) -> QuerySet[Change]:
        """The pull requests that the team's installation can read."""
        return Change.objects.filter(
            repository__installation=self.team, repository__removed_at=None
        ).select_related("repository")

    def pause_if_due(self) -> None:
        if self.deadline and timezone.now() >= self.deadline:
            raise Postponed

    def batches(
        self, stage: str, changes: QuerySet[Change], *, newest_first: bool = False
    ) -> Iterator[Batch]:
        """Yield the pull requests in batches, resuming after the stage's last finished batch."""
        order, beyond = ("-pk", "pk__lt") if newest_first else ("pk", "pk__gt")

        def remaining() -> QuerySet[Change]:
            reached = self.state.reached.get(stage)
            return changes.filter(**({beyond: reached} if reached else {})).order_by(order)

        done, total = 0, remaining().count()
        while total and (batch := list(remaining()[:BATCH_SIZE])):
            if done:
                self.pause_if_due()
            yield {
                PullRef(change.repository_id, change.repository.full_name, change.number): change
                for change in batch
            }
            self.state.reached[stage] = batch[-1].pk
            done += len(batch)
            self.progress(done, max(done, total))
