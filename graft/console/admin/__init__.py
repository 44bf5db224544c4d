"""The models' pages. They live here because an app may not import the console."""

from django.contrib.admin import site

from graft.console.admin import (
    access,
    allow_lists,
    baselines,
    incidents,
    jobs,
    pilots,
    records,
    replays,
    teams,
)

__all__ = [
    "access",
    "allow_lists",
    "baselines",
    "incidents",
    "jobs",
    "pilots",
    "records",
    "replays",
    "site",
    "teams",
]
