"""The ModelAdmin classes. They are here because the apps may not import the console."""

from django.contrib.admin import site

from graft.console.admin import (  # noqa: F401  (each registers its classes)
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
    saved,
    teams,
    tokens,
)

__all__ = ["site"]
