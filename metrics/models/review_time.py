"""Measurements of review time. They hold numbers, and no title, login or commit."""

from collections.abc import Callable
from datetime import timedelta
from typing import Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from metrics.review_time import schedule as schedules
from metrics.review_time.timing import StartBasis, TimedState, Timing
from pilots.lib.database import Choice, one_of
from pilots.lib.errors import UsageError
from pilots.lib.window import Window
from pilots.lib.wording import counted
from pilots.models import Installation, Repository
from pilots.models.changes import AuthorKind


class WorkingHours(models.Model):
    """A team's working hours. New runs use them to measure working time as well as elapsed time."""

    installation = models.OneToOneField(
        Installation, models.CASCADE, related_name="working_hours", verbose_name="team"
    )
    days = models.CharField(
        max_length=100, default="Mon-Fri", help_text="Such as Mon-Fri, Sun-Thu or Mon-Wed,Fri."
    )
    hours = models.CharField(
        max_length=20, default="09:00-18:00", help_text="On the 24-hour clock, in the time zone."
    )
    time_zone = models.CharField(max_length=100, help_text="Such as Europe/Berlin.")
    holidays = models.TextField(
        blank=True, help_text="Dates such as 2026-12-25, with spaces or new lines between them."
    )

    class Meta:
        verbose_name = verbose_name_plural = "working hours"

    def __str__(self) -> str:
        return f"{self.days} {self.hours} {self.time_zone}"

    @property
    def schedule(self) -> schedules.Schedule:
        return schedules.Schedule(
            schedules.parse_days(self.days),
            *schedules.parse_hours(self.hours),
            schedules.parse_zone(self.time_zone),
            schedules.parse_holidays(self.holidays),
        )

    def clean(self) -> None:
        parsers: dict[str, Callable[[str], object]] = {
            "days": schedules.parse_days,
            "hours": schedules.parse_hours,
            "time_zone": schedules.parse_zone,
            "holidays": schedules.parse_holidays,
        }
        errors = {}
        for field, parse in parsers.items():
            try:
                if text := getattr(self, field):
                    parse(text)
            except UsageError as error:
                errors[field] = str(error)
        if errors:
            raise ValidationError(errors)


class Period(Choice):
    BASELINE = "baseline", "Baseline, before the pilot"
    SHADOW = "shadow", "Shadow, during the pilot"


class ReviewTimeRunQuerySet(models.QuerySet["ReviewTimeRun"]):
    def finished(self) -> Self:
        return self.filter(finished_at__isnull=False)

    def usable(self) -> Self:
        """Finished runs, except empty ones that would displace a run with pull requests."""
        has_prs = Q(aggregates__all__prs__gt=0)
        real = ReviewTimeRun.objects.filter(
            has_prs, repository=OuterRef("repository"), period=OuterRef("period")
        )
        return self.finished().filter(has_prs | ~Exists(real))


class ReviewTimeRun(models.Model):
    """A measurement of the pull requests opened in a period. Reports use only finished runs."""

    repository = models.ForeignKey(
        Repository, models.CASCADE, related_name="review_time_runs", db_index=False
    )
    key = models.CharField(max_length=200, help_text="Names the run in an export.")
    period = models.CharField(max_length=8, choices=Period)
    since = models.DateField("from")
    until = models.DateField("to", help_text="The first day that is left out.")
    base = models.CharField("base branch", max_length=255, blank=True, help_text="Empty for all.")
    schedule = models.TextField(
        "working hours", blank=True, help_text="The team's, as they were when the run started."
    )
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    cursor = models.TextField(blank=True, help_text="Where an unfinished run goes on.")
    requests = models.PositiveIntegerField("requests to GitHub", default=0)
    skipped = models.PositiveIntegerField(
        "skipped pull requests",
        default=0,
        help_text="GitHub listed them but could not return them.",
    )
    merged = models.PositiveIntegerField(
        "merged pull requests", default=0, help_text="Of those opened in the period."
    )
    aggregates = models.JSONField(default=dict, blank=True)

    objects = ReviewTimeRunQuerySet.as_manager()

    class Meta:
        verbose_name = "review-time run"
        ordering = ["-started_at", "-key"]
        constraints = [
            models.UniqueConstraint(fields=["repository", "key"], name="review_time_run_is_unique"),
            models.CheckConstraint(condition=Q(since__lt=F("until")), name="review_time_has_days"),
            one_of("period", Period),
        ]

    def __str__(self) -> str:
        return f"{self.repository}: {self.period} from {self.since} to {self.until}"

    @property
    def window(self) -> Window:
        return Window(self.since, self.until)

    @property
    def hours_text(self) -> str:
        """The working hours for a list, with the holidays as a count."""
        week, _, holidays = self.schedule.partition(" except ")
        return f"{week}, less {counted(len(holidays.split()), 'holiday')}" if holidays else week

    def days_read(self, window: Window) -> int:
        """Count the window's days that the run covers, up to the day on which it was taken."""
        until = min(self.until, window.until, self.started_at.date() + timedelta(days=1))
        return max((until - max(self.since, window.since)).days, 0)


class ReviewTimePRQuerySet(models.QuerySet["ReviewTimePR"]):
    def timings(self) -> list[Timing]:
        return [Timing(*row) for row in self.values_list(*Timing._fields)]


class ReviewTimePR(models.Model):
    """One pull request's review time, as it stood when the run read it."""

    run = models.ForeignKey(ReviewTimeRun, models.CASCADE, related_name="prs", db_index=False)
    number = models.PositiveIntegerField()
    author_kind = models.CharField("provenance", max_length=5, choices=AuthorKind)
    opened_at = models.DateTimeField()
    state = models.CharField(max_length=6, choices=TimedState)
    start_basis = models.CharField("clock started by", max_length=16, choices=StartBasis)
    minutes_to_first_approval = models.FloatField(null=True, blank=True)
    minutes_to_merge = models.FloatField(null=True, blank=True)
    working_minutes_to_first_approval = models.FloatField(null=True, blank=True)
    working_minutes_to_merge = models.FloatField(null=True, blank=True)
    review_rounds = models.PositiveIntegerField(default=0)
    self_approvals = models.PositiveIntegerField(default=0, help_text="The clock ignores them.")
    bot_approvals = models.PositiveIntegerField(
        "approvals by bots and agents", default=0, help_text="The clock ignores them."
    )
    approved_before_start = models.BooleanField(default=False, help_text="Counted as 0 minutes.")
    never_ready = models.BooleanField(default=False, help_text="It was only ever a draft.")

    objects = ReviewTimePRQuerySet.as_manager()

    class Meta:
        verbose_name = "measured pull request"
        constraints = [
            models.UniqueConstraint(fields=["run", "number"], name="review_time_pr_is_unique"),
            models.CheckConstraint(
                condition=Q(
                    minutes_to_first_approval__gte=0,
                    minutes_to_merge__gte=0,
                    working_minutes_to_first_approval__gte=0,
                    working_minutes_to_merge__gte=0,
                ),
                name="review_time_is_not_negative",
            ),
            one_of("author_kind", AuthorKind),
            one_of("state", TimedState),
            one_of("start_basis", StartBasis),
        ]

    def __str__(self) -> str:
        return f"#{self.number}"
