"""The jobs that a team's page can start, and the commands that they stand in for."""

import re
from typing import NamedTuple

from django.utils.text import capfirst

from pilots.doctor.registry import Action, Remark
from pilots.jobs.kinds import job_kinds
from pilots.jobs.schedules import has_github_app
from pilots.models import Installation
from pilots.models.teams import InstallationState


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
    Button("live", "Test GitHub", "Send each kind of query once.", "pilot doctor --live"),
]
_LABELS = {button.command: button.label for button in BUTTONS}
_IN_CONSOLE = {
    **{command: f"“{label}” on the team’s page" for command, label in _LABELS.items()},
    "pilot enrol": "“Enrol this team”",
    "pilot purge": "“Purge”, which takes a superuser",
    "pilot allow-list resolve": "“Look up logins”",
    "baseline": "“Baseline” on the team’s page",
    "incident add": "“Add incident”",
    "import FILE": "an operator’s import",
    "import": "the import",
    "policy check": "an operator",
}
"""By the start of a command. The longest match wins."""


def why_job_cannot_run(team: Installation, name: str) -> str:
    """Why this kind of job cannot run for the team, or an empty string if it can."""
    kind = job_kinds()[name]
    if not kind.may_run_for(team.pk):
        if team.made_up and not team.is_being_purged:
            return "A made-up team is never read from GitHub."
        if team.state == InstallationState.SUSPENDED:
            return "The App is suspended on GitHub. Once that is lifted, run “Sync”."
        return "This team is not taking part."
    if kind.needs_github and not has_github_app():
        return "The App’s credentials are not set."
    return ""


def with_buttons(remark: Remark) -> str:
    """A remark's text, naming buttons in place of commands: a coordinator has no shell."""
    return remark.render(name_button)


def without_commands(text: str) -> str:
    """Replace each `graft` command with the console's way to do the same.

    Reports and errors have one wording for the terminal, Markdown and pages.
    """

    def replace(match: re.Match[str]) -> str:
        name = max(filter(match[2].startswith, _IN_CONSOLE), key=len, default=None)
        if name is None:
            return match[0]
        return capfirst(_IN_CONSOLE[name]) if match[1] is not None else _IN_CONSOLE[name]

    return re.sub(r"(^|(?<=\. ))?`graft ([^`]+)`", replace, text)


def name_button(action: Action) -> str:
    return f"“{_LABELS[action.command]}”" if action.command in _LABELS else str(action)
