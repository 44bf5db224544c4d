"""Authenticate API tokens, and limit what each can see.

Routes reach rows only through `Caller`. A token tied to a team gets 404 for any row that holds
another team's data, exactly as if the row did not exist.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja.errors import AuthorizationError
from ninja.security import HttpBearer

from gate.audit.models import Audit, AuditQuerySet
from gate.models import AllowList, AllowListEntry, Pilot, SavedComparison, SavedReport
from graft.models import Token, TokenScope
from graft.tokens import recognise_token
from incidents.models import Incident, IncidentQuerySet
from metrics.models import ReviewTimeRun
from pilots.lib.errors import NotFound
from pilots.models import Installation, Job, Repository
from pilots.models.teams import InstallationQuerySet, RepositoryQuerySet

M = TypeVar("M", bound=Model)
Rows = TypeVar("Rows", bound=QuerySet[Any])


@dataclass(frozen=True)
class Caller:
    token: Token

    @property
    def name(self) -> str:
        """How the caller is recorded as the author of a change."""
        return f"API token {self.token.name}"

    @property
    def tied_to(self) -> int | None:
        return self.token.installation_id

    def teams(self) -> InstallationQuerySet:
        return self._own(Installation.objects.all(), "pk")

    def team(self, installation_id: int) -> Installation:
        return self.teams().by_id(installation_id)

    def repositories(self) -> RepositoryQuerySet:
        return self._own(Repository.objects.all(), "installation")

    def incidents(self) -> IncidentQuerySet:
        return self._own(Incident.objects.counted(), "repository__installation")

    def runs(self) -> QuerySet[ReviewTimeRun]:
        return self._own(ReviewTimeRun.objects.finished(), "repository__installation")

    def jobs(self) -> QuerySet[Job]:
        return self._own(Job.objects.all(), "installation")

    def allow_list_entries(self) -> QuerySet[AllowListEntry]:
        return self._own(AllowListEntry.objects.all(), "installation")

    def allow_lists(self) -> QuerySet[AllowList]:
        lists = AllowList.objects.all()
        own = self.allow_list_entries().values("allow_list")
        return lists.filter(pk__in=own) if self.tied_to else lists

    def audits(self) -> AuditQuerySet:
        audits, team = Audit.objects.all(), self.tied_to
        return audits.of_team(team).of_no_other_team(team) if team else audits

    def pilots(self) -> QuerySet[Pilot]:
        # Hide shared pilots: narrowed to one team, the same name would give another verdict.
        return self._unshared(Pilot.objects.all())

    def saved_reports(self) -> QuerySet[SavedReport]:
        return self._saved(SavedReport.objects.all())

    def saved_comparisons(self) -> QuerySet[SavedComparison]:
        return self._saved(SavedComparison.objects.all())

    def _saved(self, rows: Rows) -> Rows:
        # Hide trimmed ones too: a purged team has left `teams`, but is in the totals.
        return self._unshared(rows).filter(document__teamsPurged=0) if self.tied_to else rows

    def _own(self, rows: Rows, team_field: str) -> Rows:
        return rows.filter(**{team_field: self.tied_to}) if self.tied_to else rows

    def _unshared(self, rows: Rows) -> Rows:
        if not self.tied_to:
            return rows
        others = Installation.objects.exclude(pk=self.tied_to)
        return rows.filter(teams=self.tied_to).exclude(teams__in=others)


def one(rows: QuerySet[M], name: str) -> M:
    if (row := rows.first()) is None:
        raise NotFound(f"unknown {name}")
    return row


class Request(HttpRequest):
    """An authenticated request."""

    auth: Caller


class BearerToken(HttpBearer):
    def __init__(self, needs: str, *scopes: TokenScope, untied: bool = False) -> None:
        super().__init__()
        self.needs = needs
        self.scopes = scopes
        self.untied = untied

    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        if (found := recognise_token(token.strip())) is None:
            return None
        if found.scope not in self.scopes or (self.untied and found.installation_id):
            raise AuthorizationError(message=f"this needs {self.needs}")
        return Caller(found)


READ = BearerToken("a read or write token", TokenScope.READ, TokenScope.WRITE)
WRITE = BearerToken("a write token", TokenScope.WRITE)
UNTIED_WRITE = BearerToken(
    "a write token that is not tied to an installation", TokenScope.WRITE, untied=True
)
INGEST = BearerToken("an ingest token", TokenScope.INGEST)
