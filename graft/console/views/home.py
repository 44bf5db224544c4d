"""The home page: each pilot's verdict, and what needs attention."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, QueryDict
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode

from gate.bot_on_trial import SeveralBots
from gate.models import Pilot
from gate.report import judge_complete_days
from gate.scope import resolve_scope
from graft.console import navigation
from graft.console.buttons import with_buttons
from graft.console.pages import page, require, sentence, url_of
from graft.console.report import GateView
from graft.console.setup_guide import setup_guide
from incidents.models import Incident
from pilots.doctor.diagnosis import Diagnosis, diagnose
from pilots.doctor.registry import CheckStatus
from pilots.lib.errors import GraftError
from pilots.lib.wording import counted, listed
from pilots.models import Installation, Job

MAX_TEAMS = 20
MAX_PILOTS = 12
PERMISSIONS = ("gate.view_pilot", "pilots.view_installation")


class PilotSummary(NamedTuple):
    pilot: Pilot
    view: GateView | None = None
    query: QueryDict | None = None
    problem: str = ""
    """Why there is no report."""
    days_behind: int = 0
    """How many days of the pilot have ended since its last complete one."""


class Concern(NamedTuple):
    status: CheckStatus
    subject: str
    text: str
    url: str


def home(request: HttpRequest) -> TemplateResponse:
    if not request.user.has_perms(PERMISSIONS):
        return page(request, "no_role", "Home")
    pilots = list(Pilot.objects.all()[: MAX_PILOTS + 1])
    if not pilots:
        return setup(request)
    teams = list(Installation.objects.enrolled_or_leaving()[: MAX_TEAMS + 1])
    health = {team: diagnose(team) for team in teams[:MAX_TEAMS]}
    return page(
        request,
        "home",
        "Home",
        summaries=[summary for pilot in pilots[:MAX_PILOTS] for summary in _summarise(pilot)],
        more_pilots=len(pilots) > MAX_PILOTS,
        health=health,
        more_teams=len(teams) > MAX_TEAMS,
        concerns=[*_failing_checks(health), *_unfinished_tasks(request, teams)],
    )


def setup(request: HttpRequest) -> TemplateResponse:
    require(request, *PERMISSIONS)
    return page(request, "setup", "Set up your first pilot", guide=setup_guide(request))


def records(request: HttpRequest) -> TemplateResponse:
    if not (groups := navigation.record_groups(request)):
        raise PermissionDenied
    return page(request, "records", "All records", groups=groups)


def _summarise(pilot: Pilot, bot: str | None = None) -> Iterator[PilotSummary]:
    """The pilot's verdict. If it names no bot and several have cards, one verdict for each."""
    try:
        scope = resolve_scope(pilot=pilot.name, bot=bot)
        gate = judge_complete_days(scope)
        behind = (scope.window.until - gate.until).days
        query = {"pilot": pilot.name} | ({"until": str(gate.until)} if behind else {})
        query |= {"bot": bot} if bot else {}
        yield PilotSummary(pilot, GateView(gate), QueryDict(urlencode(query)), days_behind=behind)
    except SeveralBots as several:
        for name in several.names:
            yield from _summarise(pilot, name)
    except GraftError as error:
        yield PilotSummary(pilot, problem=sentence(error))


def _failing_checks(health: Mapping[Installation, Diagnosis]) -> list[Concern]:
    """List failing checks, worst first. One that several teams share is listed once."""
    teams = defaultdict(list)
    for team, diagnosis in health.items():
        for check in diagnosis.checks:
            if faults := [each for each in check.remarks if each.status != CheckStatus.OK]:
                text = " ".join(map(with_buttons, faults))
                teams[check.status, text, faults[0].job].append(team)
    concerns = [
        Concern(
            status,
            listed([team.account for team in found]),
            text,
            url_of(Job(pk=job) if job else found[0]),
        )
        for (status, text, job), found in teams.items()
    ]
    return sorted(concerns, key=lambda concern: concern.status != CheckStatus.FAIL)


def _unfinished_tasks(request: HttpRequest, teams: Sequence[Installation]) -> Iterator[Concern]:
    if unlinked := Incident.objects.counted().filter(culprit_pr=None).count():
        yield Concern(
            CheckStatus.WARN,
            f"{counted(unlinked, 'incident')} with no culprit",
            "Link the pull request that was at fault.",
            f"{reverse('admin:incidents_incident_changelist')}?culprit=unlinked",
        )
    if not all(team.made_up for team in teams) and (step := setup_guide(request).next_step):
        yield Concern(
            CheckStatus.WARN,
            "Set-up is not finished",
            f"Next: {step.title}.",
            reverse("admin:setup"),
        )
