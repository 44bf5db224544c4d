"""The state of one operation on one team. A job may spread it over several steps."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from pilots.github.auth import InstallationClient
from pilots.github.batch_sizes import BatchSize
from pilots.github.errors import OutOfTime
from pilots.github.pulls import PullRef
from pilots.jobs.kinds import Postponed
from pilots.lib.terminal import Progress, no_progress
from pilots.models import Change, Installation
from pilots.sync.withheld import PULL_REQUEST, Withheld

BATCH_SIZE = 100

Batch = dict[PullRef, Change]


class SyncCounts(BaseModel):
    repositories: int = 0
    read: int = 0
    """`read`, `polled` and `skipped` are counts of pull requests."""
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
    withheld: Withheld = Field(default_factory=Withheld)
    roles: dict[int, dict[int, bool | None]] = {}
    """By repository id and user id, whether the user has the role. None if GitHub would not say."""
    asks_roles_singly: bool = False
    """Set once GitHub has failed to give roles in bulk."""
    rechecked: int = 0
    """How many voters who lacked the role have been asked about again."""


@dataclass
class Run:
    team: Installation
    client: InstallationClient
    state: Checkpoint = field(default_factory=Checkpoint)
    deadline: datetime | None = None
    """When to pause, at the next point where no work is lost. The client's deadline is later."""
    progress: Progress = no_progress
    _in_hand: tuple[str, list[Change]] | None = None
    _has_advanced: bool = False

    @property
    def counts(self) -> SyncCounts:
        return self.state.counts

    @property
    def changes(self) -> QuerySet[Change]:
        """The pull requests that the team's installation can read."""
        return Change.objects.filter(
            repository__installation=self.team, repository__removed_at=None
        ).select_related("repository")

    def perform(self, operation: Callable[["Run"], None]) -> None:
        """Run the operation or its next step, and keep the batch sizes that it learns."""
        self.client.sizes = deepcopy(self.team.batch_sizes)
        try:
            operation(self)
        except OutOfTime:
            if self._in_hand:
                self._give_up_batch(*self._in_hand)
            elif not self._has_advanced:
                raise
            raise Postponed from None
        finally:
            if self.client.sizes != self.team.batch_sizes:
                Installation.objects.filter(pk=self.team.pk).update(batch_sizes=self.client.sizes)

    def pause_if_due(self) -> None:
        """Postpone the job if time is up. Call it after storing work, so each step advances."""
        self._has_advanced = True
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

        done, total, size = 0, remaining().count(), self._size_of(stage)
        while total and (rows := list(remaining()[: size.now])):
            # Read one that timed out before in a batch of its own, to save bisecting for it again.
            batch = list(takewhile(lambda change: not change.timed_out, rows)) or rows[:1]
            self._in_hand = stage, batch
            yield {
                PullRef(change.repository_id, change.repository.full_name, change.number): change
                for change in batch
            }
            self._in_hand, self.state.reached[stage] = None, batch[-1].pk
            size.succeeded_at(len(batch))
            done += len(batch)
            self.progress(done, max(done, total))
            self.pause_if_due()

    def _size_of(self, stage: str) -> BatchSize:
        return BatchSize(self.client.sizes, stage, BATCH_SIZE)

    def _give_up_batch(self, stage: str, batch: list[Change]) -> None:
        """Handle a batch that ran out of time: retry half of it, or skip it if it is one item."""
        changes = Change.objects.filter(pk__in=[change.pk for change in batch])
        if len(batch) > 1:
            self._size_of(stage).failed_at(len(batch))
            return
        changes.update(timed_out=True)
        # As after any failed read, it is a gap until a sync reads it.
        changes.exclude(read_due_at=None).update(updated_at=None, read_at=timezone.now())
        self._size_of(stage).forget()
        self.state.reached[stage] = batch[0].pk
        self.counts.skipped += 1
        name = f"{batch[0].repository}#{batch[0].number}"
        self.state.withheld.add(PULL_REQUEST, name, "GitHub took too long to answer")
