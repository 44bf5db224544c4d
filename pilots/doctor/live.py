"""Send each kind of query to GitHub once, read-only, and report its time, points and refusals."""

import time
from datetime import timedelta
from importlib.metadata import version
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F, Max
from django.utils import timezone

from pilots.doctor.live_queries import QUERIES, LiveQuery, LiveTarget, NothingToAsk
from pilots.doctor.live_report import LiveReport, QueryResult, QueryStatus
from pilots.github import errors
from pilots.github.accounts import InstalledRepository
from pilots.github.auth import InstallationClient, app_client, installation_auth
from pilots.github.client import Answer, Variables
from pilots.github.limits import Limits
from pilots.jobs.causes import LiveTestFailed
from pilots.lib.errors import GraftError
from pilots.lib.wording import listed
from pilots.models import Installation, Job

LONGEST = timedelta(minutes=3)
"""The limit on all the queries together, which keeps the job within one step."""
_STOPS_ALL = (
    errors.AddressBlocked,
    errors.BadCredentials,
    errors.InstallationGone,
    errors.OutOfTime,
    errors.RateLimited,
)


class _MeteredClient(InstallationClient):
    """Asks GitHub for each GraphQL query's cost. Asking is free."""

    costs: list[int]

    def query(
        self, query: str, variables: Variables | None = None, *, can_shrink: bool = False
    ) -> Answer:
        metered = query.replace("{", "{ rateLimit { cost }", 1)
        answer = super().query(metered, variables, can_shrink=can_shrink)
        if limit := answer.data.get("rateLimit"):
            self.costs.append(limit["cost"])
        return answer


def check_live(team: Installation, repository_name: str = "") -> LiveReport:
    """Test against the named repository, or else the team's one with the newest pull request."""
    team.require_real()  # A suspension is left for GitHub to report.
    repository = _choose(team, repository_name)
    limits = Limits(max_wait=timedelta(0), cut_off=timezone.now() + LONGEST, may_retry=False)
    results, is_stopped = [], False
    with (
        app_client(limits) as app,
        _MeteredClient(settings.GITHUB_API_URL, installation_auth(team.pk), limits) as client,
    ):
        sample = LiveTarget(app, client, team.pk, repository)
        for query in QUERIES:
            result = QueryResult(id=query.id, status="SKIP", detail="not sent")
            if not is_stopped:
                result, is_stopped = _send(query, sample, client)
            results.append(result)
    return LiveReport(version=version("graft-console"), server=_kind_of_server(), queries=results)


def run_live_job(job: Job) -> str:
    """Run the live test as a job. The report is stored as its result even if a query failed."""
    assert job.installation is not None
    report = check_live(job.installation)
    job.result = report.model_dump(mode="json")
    if report.failed:
        raise LiveTestFailed(f"these kinds of query failed: {listed(report.failed)}")
    answered = sum(query.status == "OK" for query in report.queries)
    return f"GitHub answered {answered} of {len(report.queries)} kinds of query, and refused none"


def _choose(team: Installation, name: str) -> InstalledRepository | None:
    """The repository to test. None before the first sync: one is then taken from GitHub."""
    stored = team.repositories.active()
    busiest = stored.alias(newest=Max("changes__seen_at")).order_by(
        F("newest").desc(nulls_last=True), "pk"
    )
    found = stored.by_name(name) if name else busiest.first()
    if found is None:
        return None
    return InstalledRepository(
        id=found.pk, full_name=found.full_name, default_branch=found.default_branch
    )


def _send(query: LiveQuery, sample: LiveTarget, client: _MeteredClient) -> tuple[QueryResult, bool]:
    """Return the query's result, and whether it failed in a way that all later queries would."""
    client.costs, client.requests, sample.app.requests = [], 0, 0
    status: QueryStatus = "OK"
    detail, stops_all = "", False
    began = time.monotonic()
    try:
        query.send(sample)
    except NothingToAsk as kind:
        status, detail = "SKIP", f"found no {kind} to ask about"
    except GraftError as error:
        # Remove the host, so that the report is safe to share. Messages quote nothing else.
        host = urlsplit(settings.GITHUB_API_URL).netloc
        status, detail = "FAIL", str(error).replace(host, "GitHub")
        stops_all = isinstance(error, _STOPS_ALL)
        if query.fallback and isinstance(error, errors.QueryRejected | errors.Unreadable):
            status, detail = "SKIP", f"{detail}, so {query.fallback}"
    except Exception as error:
        # The answer had an unexpected shape. Leave out the message, which may quote it.
        status, detail = "FAIL", f"unexpected {type(error).__name__}"
    result = QueryResult(
        id=query.id,
        status=status,
        requests=client.requests + sample.app.requests,
        milliseconds=round((time.monotonic() - began) * 1000),
        points=sum(client.costs) if client.costs else None,
        detail=detail,
    )
    return result, stops_all


def _kind_of_server() -> str:
    api = urlsplit(settings.GITHUB_API_URL)
    if api.netloc == "api.github.com":
        return "github.com"
    return "GitHub Enterprise Server" if api.path else "a host other than github.com"
