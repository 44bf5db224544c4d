"""The jobs that a team's page can start, and the commands that they stand in for."""

from typing import NamedTuple

from pilots.doctor.checks import Action, Remark
from pilots.jobs.kinds import job_kinds
from pilots.jobs.schedules import has_github_app
from pilots.models import Installation


class Button(NamedTuple):
    kind: str
    label: str
    does: str
    command: str


BUTTONS = [
    Button("sync", "Sync", "Read changed pull requests.", "pilot sync"),
    Button("sweep", "Sweep", "Read the thumbs on all cards.", "pilot sweep-feedback"),
    Button("reviewers", "Reviewers", "Check again who reviewed.", "pilot sync-reviewers"),
    Button("rollup", "Roll up", "Count the charts’ days afresh.", "metrics rollup"),
]
_LABELS = {button.command: button.label for button in BUTTONS}


def job_obstacle(team: Installation, name: str) -> str:
    """Why this kind of job cannot run for the team."""
    kind = job_kinds()[name]
    if not kind.teams().filter(pk=team.pk).exists():
        if team.made_up and not team.purge_started_at:
            return "A made-up team is never read from GitHub."
        return "This team is not taking part."
    if kind.needs_github and not has_github_app():
        return "The App’s credentials are not set."
    return ""


def with_buttons(remark: Remark) -> str:
    """A remark's text, naming buttons in place of commands: a coordinator has no shell."""
    return remark.render(name_button)


def name_button(action: Action) -> str:
    return f"“{_LABELS[action.command]}”" if action.command in _LABELS else str(action)
