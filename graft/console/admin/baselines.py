"""Review-time runs: start one as a job, compare shadow with baseline, and delete one."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from gate.wording.review_time import WHY_NOT_COMPARED
from graft.console.admin.base import OwnPageAdmin, by_team
from graft.console.fields import DayField, OneRow, is_id
from graft.console.pages import errors_on, page, posted, record, require, url_of
from graft.console.review_time import ReviewTimeView
from metrics.models import ReviewTimePR, ReviewTimeRun
from metrics.models.review_time import Period
from metrics.review_time import summary
from metrics.review_time.aggregates import Aggregates, by_author
from metrics.review_time.baseline import queue_run
from metrics.review_time.comparison import compare, target_status
from metrics.review_time.plan import BaselinePlan
from metrics.review_time.runs import delete_run
from metrics.review_time.selection import Runs, first_comparable
from metrics.review_time.wording import caveats, cell
from pilots.lib.window import Window, today
from pilots.models import Repository

SUGGESTED_DAYS = 90


class RunForm(forms.Form):
    repository = OneRow(Repository.objects.all(), (ReviewTimeRun, "repository"))
    period = forms.ChoiceField(choices=Period.choices)
    since = DayField(label="Pull requests opened from")
    until = DayField(label="Up to, not including")
    base = forms.CharField(
        label="Base branch", max_length=200, required=False, help_text="Empty means every branch."
    )


@admin.register(ReviewTimeRun)
class RunAdmin(OwnPageAdmin):
    heading = "Baselines"
    about = "Review time before the pilot (baseline) and during it (shadow), by repository."
    when_empty = "No run yet. Take a baseline of each repository, and a shadow run later."
    add_label = "Measure review time"
    list_display = [
        "repository",
        "kind",
        "since",
        "before",
        "branch",
        "hours",
        "prs",
        "median",
        "taken",
    ]
    list_filter = [by_team("repository__installation"), "period"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("metrics.add_reviewtimerun")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ReviewTimeRun]:
        return ReviewTimeRun.objects.finished().select_related("repository__installation")

    @admin.display(description="period", ordering="period")
    def kind(self, run: ReviewTimeRun) -> str:
        return run.period.title()

    @admin.display(ordering="until")
    def before(self, run: ReviewTimeRun) -> date:
        return run.until

    @admin.display(ordering="base")
    def branch(self, run: ReviewTimeRun) -> str:
        return run.base or "All"

    @admin.display(ordering="schedule")
    def hours(self, run: ReviewTimeRun) -> str:
        return run.hours_text or "Not set"

    @admin.display(ordering="started_at")
    def taken(self, run: ReviewTimeRun) -> date:
        return run.started_at.date()

    @admin.display(description="pull requests")
    def prs(self, run: ReviewTimeRun) -> str:
        skipped = f" ({run.skipped:,} skipped)" if run.skipped else ""
        return f"{Aggregates.model_validate(run.aggregates).all.prs:,}{skipped}"

    @admin.display(description="to approval")
    def median(self, run: ReviewTimeRun) -> str:
        spread = Aggregates.model_validate(run.aggregates).all.minutes_to_first_approval
        return cell(spread.median, spread.n)

    def show(self, request: HttpRequest, row: ReviewTimeRun) -> HttpResponse:
        pair = _pair(row)
        aggregates = Aggregates.model_validate(row.aggregates)
        figures = summary.rows(aggregates, working=bool(row.schedule))
        return page(
            request,
            "run",
            f"{row.repository}: {row.period}",
            run=row,
            caveats=list(caveats(row.skipped, aggregates.all)),
            pair=pair,
            not_compared=pair.not_compared
            and WHY_NOT_COMPARED[pair.not_compared].replace(" in this window", ""),
            times=None if pair.not_compared else _compare(pair),
            header=summary.HEADER,
            figures=[(label.startswith(" "), label, cells) for label, *cells in figures],
        )

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        require(request, "metrics.add_reviewtimerun")
        initial: dict[str, Any] = {"since": today() - timedelta(SUGGESTED_DAYS), "until": today()}
        if is_id(repository := request.GET.get("repository")):
            initial["repository"] = repository
        form = RunForm(posted(request), initial=initial)
        if form.is_valid():
            chosen = form.cleaned_data
            with errors_on(form):
                window = Window(chosen["since"], chosen["until"])
                plan = BaselinePlan(window, Period(chosen["period"]), chosen["base"])
                job = queue_run(chosen["repository"], plan)
                record(request, chosen["repository"].installation, f"Started a job: {job.kind}.")
                return redirect(url_of(job))
        return page(
            request,
            "form",
            self.add_label,
            form=form,
            lead="End the baseline on the pilot’s first day, and start the shadow run on it.",
            submit="Start",
            back=self.url("changelist"),
        )

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        require(request, "metrics.delete_reviewtimerun")
        run, form = self.row(request, object_id), forms.Form(posted(request))
        if form.is_valid():
            with errors_on(form):
                delete_run(run.pk)
                record(request, run.repository.installation, f"Deleted {run.period} run {run.pk}.")
                messages.success(request, "The run is deleted.")
                return redirect(self.url("changelist"))
        return page(
            request,
            "form",
            "Delete this run",
            form=form,
            lead="Reports will use the repository’s other runs. Saved reports keep their figures.",
            facts={"Run": run, "Branch": self.branch(run), "Pull requests": self.prs(run)},
            submit="Delete",
            danger=True,
            back=url_of(run),
        )


def _pair(run: ReviewTimeRun) -> Runs:
    """Pair the run with the latest comparable run of the other period."""
    others = ReviewTimeRun.objects.usable().filter(repository=run.repository_id)
    others = others.exclude(period=run.period)
    return first_comparable(
        Runs(run.repository, *((run, other) if run.period == Period.BASELINE else (other, run)))
        for other in [*others.defer("aggregates"), None]
    )


def _compare(pair: Runs) -> ReviewTimeView:
    before, after = (
        by_author(ReviewTimePR.objects.filter(run=run).timings())
        for run in (pair.baseline, pair.shadow)
    )
    groups = {name: compare(before[name], after[name]) for name in before}
    return ReviewTimeView(groups, target_status(groups["agent"]))
