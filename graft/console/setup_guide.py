"""The set-up guide. Whether a step is done is derived from the settings and the database."""

from dataclasses import dataclass
from typing import NamedTuple

from django import forms
from django.conf import settings
from django.http import HttpRequest

from gate.models import Pilot
from graft.console.github_links import registration_url, site_url
from metrics.models import ReviewTimeRun
from pilots.jobs.schedules import has_github_app
from pilots.models import Bot, Installation


class SetupStep(NamedTuple):
    key: str
    title: str
    done: bool


class OwnerForm(forms.Form):
    organisation = forms.SlugField(
        max_length=39,
        required=False,
        label="Organisation that will own the App",
        help_text="Its name on GitHub. Left empty, the App belongs to your own account.",
        error_messages={"invalid": "Give the name as it is in the organisation’s address."},
    )


@dataclass(frozen=True)
class Guide:
    steps: list[SetupStep]
    registration_url: str
    github_url: str
    owner: OwnerForm

    @property
    def done(self) -> int:
        return sum(step.done for step in self.steps)

    @property
    def next_step(self) -> SetupStep | None:
        return next((step for step in self.steps if not step.done), None)


def setup_guide(request: HttpRequest) -> Guide:
    real = Installation.objects.real()
    enrolled = real.enrolled()
    unnamed = enrolled.exclude(pk__in=Bot.objects.current().values("installation"))
    runs = ReviewTimeRun.objects.finished().filter(repository__installation__in=real)
    steps = [
        SetupStep("register", "Register the GitHub App", bool(settings.GITHUB_APP_ID)),
        SetupStep("credentials", "Set its credentials", has_github_app()),
        SetupStep("install", "Install it", real.exists()),
        SetupStep("enrol", "Enrol the team", enrolled.exists()),
        SetupStep("bot", "Name the bot", enrolled.exists() and not unnamed.exists()),
        SetupStep("baseline", "Take a baseline", runs.exists()),
        SetupStep("pilot", "Start the pilot", Pilot.objects.filter(teams__in=real).exists()),
    ]
    owner = OwnerForm(request.GET)
    organisation = owner.cleaned_data["organisation"] if owner.is_valid() else ""
    link = registration_url(request.build_absolute_uri("/"), organisation)
    return Guide(steps, link, site_url(), owner)
