"""The console's pages for recorded replays: the list, one run, and a comparison."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import DELETION
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from graft.console import charts
from graft.console.admin.base import ListButton, OwnPageAdmin
from graft.console.fields import is_id
from graft.console.pages import errors_as_messages, page, record, require, url_of
from incidents.replay.comparison import MAX_RUNS, compare_runs
from incidents.replay.models import ReplayRun
from incidents.replay.status import NO_SANDBOX

LATEST_RUNS = 4


@admin.register(ReplayRun)
class ReplayRunAdmin(OwnPageAdmin):
    heading = "Replays"
    about = "How incident investigators scored on incidents that were already solved."
    when_empty = "No replay is recorded. An operator records one with `graft pilot run --record`."
    list_display = ["started_at", "label", "investigator", "pack", "score"]
    actions = ["compare_chosen"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"compare/": self.compare}

    def tools(self, request: HttpRequest) -> list[ListButton]:
        latest = ReplayRun.objects.filter(pack=ReplayRun.objects.values("pack")[:1])
        runs = list(latest.values_list("pk", flat=True)[:LATEST_RUNS])
        url = self.url("compare", query={"run": runs})
        return [ListButton("Compare the latest", url)] if len(runs) > 1 else []

    @admin.display(description="matched (95% interval)")
    def score(self, run: ReplayRun) -> str:
        lower, upper = run.interval
        warning = ", no sandbox" if run.sandboxed is False else ""
        return f"{run.matched:,} of {run.total:,} ({lower:.0%} to {upper:.0%}){warning}"

    @admin.action(description="Compare the chosen runs", permissions=["view"])
    def compare_chosen(self, request: HttpRequest, chosen: QuerySet[ReplayRun]) -> HttpResponse:
        runs = list(chosen.values_list("pk", flat=True)[: MAX_RUNS + 1])
        return redirect(self.url("compare", query={"run": runs}))

    def get_action_choices(self, request: HttpRequest, default_choices: Any = None) -> Any:
        return super().get_action_choices(request, [])

    def show(self, request: HttpRequest, row: ReplayRun) -> HttpResponse:
        return _comparison(request, row.label or row.investigator, [row])

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        require(request, "replay.delete_replayrun")
        run = self.row(request, object_id)
        if request.method == "POST":
            record(request, run, "Deleted the run.", DELETION)
            run.delete()
            messages.success(request, "The run is deleted.")
            return redirect(self.url("changelist"))
        lead = "Its full results stay on the machine that ran it."
        context = {"lead": lead, "facts": {"Run": run}, "submit": "Delete", "danger": True}
        return page(request, "form", "Delete this run", back=url_of(run), **context)

    def compare(self, request: HttpRequest) -> HttpResponse:
        require(request, "replay.view_replayrun")
        runs = list(filter(is_id, request.GET.getlist("run")))[: MAX_RUNS + 1]
        with errors_as_messages(request):
            return _comparison(
                request, "Replays compared", list(ReplayRun.objects.filter(pk__in=runs))
            )
        return redirect(self.url("changelist"))


def _comparison(request: HttpRequest, title: str, runs: Sequence[ReplayRun]) -> HttpResponse:
    return page(
        request,
        "replays",
        title,
        comparison=compare_runs(runs),
        scale=charts.Scale(0, 1),
        no_sandbox=NO_SANDBOX,
    )
