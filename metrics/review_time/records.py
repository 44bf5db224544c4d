"""Records of working hours and of review-time runs.

A run is an opening record, one for each pull request, and a closing one. An import that stops
part-way thus leaves an unfinished run, which no report uses.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Literal, Self

from django.db.models import QuerySet
from pydantic import AfterValidator, Field, model_validator

from metrics.models import ReviewTimePR, ReviewTimeRun, WorkingHours
from metrics.models.review_time import Period
from metrics.review_time.runs import finish_run
from metrics.review_time.schedule import parse_schedule
from metrics.review_time.timing import StartBasis, TimedState
from pilots.lib.errors import UsageError
from pilots.lib.validation import Count, Day, Id, Name, Number, OwnId, Time
from pilots.models import Installation
from pilots.models.changes import AuthorKind
from pilots.records.base import Ids, Key, Record, Ref, register
from pilots.records.teams import RepositoryPart, TeamRecord

MAX_MINUTES = 100 * 366 * 24 * 60


def _normalise_schedule(text: str) -> str:
    try:
        return str(parse_schedule(text))
    except UsageError as error:
        raise ValueError(f"is not valid: {error}") from None


ScheduleText = Annotated[str, AfterValidator(_normalise_schedule)]
Minutes = Annotated[float, Field(ge=0, le=MAX_MINUTES)]


@register
class WorkingHoursRecord(TeamRecord):
    unique = ["installation_id"]
    replaced = ["days", "hours", "time_zone", "holidays"]

    type: Literal["working_hours"] = "working_hours"
    schedule: ScheduleText

    def row(self, ids: Ids) -> WorkingHours:
        schedule = parse_schedule(self.schedule)
        return WorkingHours(
            installation_id=self.installation,
            days=schedule.days_text,
            hours=schedule.hours_text,
            time_zone=schedule.zone.key,
            holidays=schedule.holidays_text,
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        for hours in WorkingHours.objects.filter(installation=installation):
            yield cls(installation=installation.pk, schedule=str(hours.schedule))


@register
class RunRecord(RepositoryPart):
    unique = ["repository_id", "key"]

    type: Literal["review_time_run"] = "review_time_run"
    key: OwnId
    period: Period
    since: Day
    until: Day
    base: Name | None = None
    schedule: ScheduleText | None = None
    started_at: Time

    @model_validator(mode="after")
    def _has_days(self) -> Self:
        if self.until <= self.since:
            raise ValueError("until is not after since")
        return self

    def defines(self) -> Ref:
        return Ref(RunRecord, (self.repository, self.key))

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        runs = ReviewTimeRun.objects.filter(
            repository__in={key[0] for key in keys}, key__in={key[1] for key in keys}
        )
        return {row[:2]: row[2] for row in runs.values_list("repository", "key", "pk")}

    @classmethod
    def describe(cls, key: Key) -> str:
        return f"review-time run {key[1]} of repository {key[0]}"

    def row(self, ids: Ids) -> ReviewTimeRun:
        return self.to_row(ReviewTimeRun, repository_id=self.repository)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_rows(_finished_runs(installation))


class RunPart(Record):
    repository: Id
    run: OwnId

    @property
    def of_run(self) -> Ref:
        return Ref(RunRecord, (self.repository, self.run))

    def needs(self) -> Sequence[Ref]:
        return [self.of_run]


@register
class TimingRecord(RunPart):
    unique = ["run_id", "number"]

    type: Literal["review_time_pr"] = "review_time_pr"
    number: Number
    author_kind: AuthorKind
    opened_at: Time
    state: TimedState
    start_basis: StartBasis
    minutes_to_first_approval: Minutes | None = None
    minutes_to_merge: Minutes | None = None
    working_minutes_to_first_approval: Minutes | None = None
    working_minutes_to_merge: Minutes | None = None
    review_rounds: Count = 0
    self_approvals: Count = 0
    bot_approvals: Count = 0
    approved_before_start: bool = False
    never_ready: bool = False

    def row(self, ids: Ids) -> ReviewTimePR:
        return self.to_row(ReviewTimePR, run_id=ids[self.of_run])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        prs = ReviewTimePR.objects.filter(run__in=_finished_runs(installation))
        return cls.from_rows(
            prs.order_by("run__repository_id", "run__key", "number"),
            repository="run__repository",
            run="run__key",
        )


@register
class RunEndRecord(RunPart):
    """Finishes a run, and recomputes its aggregates from its pull requests."""

    type: Literal["review_time_run_end"] = "review_time_run_end"
    finished_at: Time
    requests: Count = 0
    skipped: Count = 0

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        for record in records:
            run = ReviewTimeRun.objects.get(pk=ids[record.of_run])
            run.requests, run.skipped = record.requests, record.skipped
            finish_run(run, record.finished_at)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_rows(_finished_runs(installation), run="key")


def _finished_runs(installation: Installation) -> QuerySet[ReviewTimeRun]:
    return ReviewTimeRun.objects.finished().filter(repository__installation=installation)
