"""The ModelAdmin classes. They are here because the apps may not import the console."""

from django.contrib.admin import site

from graft.console.admin import (
    access,
    allow_lists,
    audits,
    baselines,
    incidents,
    jobs,
    pilots,
    prices,
    records,
    replays,
    saved_comparisons,
    saved_reports,
    teams,
    tokens,
)

__all__ = [
    "access",
    "allow_lists",
    "audits",
    "baselines",
    "incidents",
    "jobs",
    "pilots",
    "prices",
    "records",
    "replays",
    "saved_comparisons",
    "saved_reports",
    "site",
    "teams",
    "tokens",
]
