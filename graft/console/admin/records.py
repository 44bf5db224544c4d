"""Read-only lists of votes, cards and the other stored rows."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from gate.models import AllowListChange, AllowListEntry
from graft.console import tags
from graft.console.admin.base import OwnPageAdmin, ReadOnlyAdmin, by_team, is_autocomplete
from graft.console.pages import page
from incidents.replay.models import ReplayResult
from metrics.counts import Counts
from metrics.models import DailyCounts, ReviewTimePR, WorkingHours
from metrics.rollup import VERSION
from pilots import models
from pilots.lib.wording import counted
from pilots.purge.operations import Purge


class RecordAdmin(ReadOnlyAdmin):
    """Lists newest first by primary key. Any other order would sort the whole table."""

    ordering = ["-pk"]
    sortable_by = ()


class PilotDataAdmin(RecordAdmin):
    about = "Pilot data is read-only for everyone, so that nobody can edit their way to a PASS."
    when_empty = "No data yet. It comes from a sync, the bot’s events or an import."
    list_select_related = ["change__repository"]
    list_filter = [by_team("change__repository__installation")]


@admin.register(models.Vote)
class VoteAdmin(PilotDataAdmin):
    list_display = ["voted_at", "pull_request", "user_login", "verdict", "source"]
    list_select_related = ["card__change__repository"]
    list_filter = [by_team("card__change__repository__installation"), "verdict", "source"]

    def pull_request(self, vote: models.Vote) -> str:
        return str(vote.card.change)


@admin.register(models.Card)
class CardAdmin(PilotDataAdmin):
    list_display = ["created_at", "change", "status", "verifier", "risk", "model"]
    list_filter = [*PilotDataAdmin.list_filter, "status", "verifier"]


@admin.register(models.Display)
class DisplayAdmin(PilotDataAdmin):
    list_display = ["shown_at", "change", "status", "watched"]


@admin.register(models.Finding)
class FindingAdmin(PilotDataAdmin):
    list_display = ["posted_at", "change", "bot", "severity", "outcome"]
    list_select_related = ["bot", "change__repository"]

    def outcome(self, finding: models.Finding) -> str:
        return finding.explained.outcome.label


@admin.register(models.Reviewer)
class ReviewerAdmin(PilotDataAdmin):
    list_display = ["user_id", "change", "verified", "role_unknown"]


@admin.register(models.PolicyVerdict)
class PolicyVerdictAdmin(PilotDataAdmin):
    list_display = ["evaluated_at", "change", "verdict", "worked_out"]


@admin.register(models.Spend)
class SpendAdmin(PilotDataAdmin):
    list_display = ["spent_at", "change", "model", "input_tokens", "output_tokens", "cost"]

    def cost(self, call: models.Spend) -> str:
        return "unpriced" if call.cost_usd is None else tags.usd(call.cost_usd)


@admin.register(models.Change)
class ChangeAdmin(PilotDataAdmin):
    list_display = ["__str__", "author_login", "author_kind", "opened_at", "merged_at"]
    list_select_related = ["repository"]
    list_filter = [by_team("repository__installation"), "author_kind"]


@admin.register(models.Repository)
class RepositoryAdmin(ReadOnlyAdmin):
    list_display = ["full_name", "installation", "default_branch", "synced_through", "removed_at"]
    list_select_related = ["installation"]
    list_filter = [by_team("installation")]
    search_fields = ["full_name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[models.Repository]:
        rows = super().get_queryset(request)
        if is_autocomplete(request):
            return rows.filter(installation__in=models.Installation.objects.enrolled())
        return rows


@admin.register(DailyCounts)
class DailyCountsAdmin(RecordAdmin):
    about = "What the rollup counted, for each repository and day. A team’s charts add them up."
    list_display = ["day", "repository", "counted"]
    list_select_related = ["repository"]
    list_filter = [by_team("repository__installation")]

    def counted(self, row: DailyCounts) -> str:
        if row.rollup_version != VERSION:
            return "Counted by an older version. Choose “Roll up” on the team’s page."
        counts = Counts.model_validate(row.counts)
        cards = counted(counts.cards_ok + counts.cards_unavailable, "card")
        return f"{counts.prs_opened:,} opened, {counts.prs_merged:,} merged, {cards}"


@admin.register(models.PurgeReceipt)
class PurgeReceiptAdmin(OwnPageAdmin):
    about = "All that is left of a purged team: its id, how many rows were deleted, and when."
    when_empty = "No team has been purged."
    list_display = ["__str__", "purged_at"]

    def show(self, request: HttpRequest, row: models.PurgeReceipt) -> HttpResponse:
        return page(request, "receipt", "Purge receipt", receipt=Purge.of_receipt(row))


for model, columns, related in [
    (models.FormerName, "full_name repository", "repository"),
    (models.Bot, "name installation login marker removed_at", "installation"),
    (models.AppActivity, "login change comments last_posted_at", "change__repository"),
    (models.OtherThumbs, "comment_id bot change up down", "bot change__repository"),
    (models.ThreadPoll, "change polled_at skipped", "change__repository"),
    (models.UnfinishedPurge, "installation", "installation"),
    (models.UnfinishedImport, "installation started_at", "installation"),
    (models.ExportedDays, "installation since until", "installation"),
    (models.Delivery, "received_at installation event number", "installation"),
    (models.Heartbeat, "cluster beat_at", ""),
    (WorkingHours, "installation days hours time_zone", "installation"),
    (ReviewTimePR, "number run author_kind state review_rounds", "run__repository"),
    (ReplayResult, "name run status", "run"),
    (AllowListChange, "changed_at allow_list installation changed_by", "allow_list installation"),
    (AllowListEntry, "user_id login allow_list installation", "allow_list installation"),
]:
    admin.site.register(
        model, RecordAdmin, list_display=columns.split(), list_select_related=related.split()
    )
