"""Purge steps for rows outside the cascade. Each app registers its own, in `purge_steps`."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Model

from pilots.lib.registries import load_registrations
from pilots.models import Installation


@dataclass(frozen=True)
class PurgeStep:
    """Removes a team from rows that do not cascade from it, such as those that span teams.

    `run` returns how many rows it deleted. It must be idempotent: it is called in a
    transaction before any of the team's rows are deleted, and again before the last one is.
    """

    name: str
    """Its key in the receipt's counts, such as `saved_reports`."""
    run: Callable[[Installation], int]
    covers: tuple[str, ...] = ()
    """The labels of the models that it handles, such as `gate.SavedReport`."""
    trim: Callable[[Installation], int] | None = None
    """Runs next. It removes the team's part from the rows that stay, and returns how many."""
    notes_on: type[Model] | None = None
    """A model with `teams` and a free-text `note`, which the purge shows and can clear."""


_steps: dict[str, PurgeStep] = {}


def register(step: PurgeStep) -> None:
    _steps[step.name] = step


def purge_steps() -> list[PurgeStep]:
    load_registrations("purge_steps")
    return list(_steps.values())
