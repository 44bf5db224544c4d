"""What a purge must do beside the cascade. Each app registers its own, in `purge_steps`."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.module_loading import autodiscover_modules

from pilots.models import Installation


@dataclass(frozen=True)
class PurgeStep:
    """Removes a team from rows that do not cascade from it, such as those that span teams.

    `count` says how many rows `run` would delete or rewrite, and changes nothing. `run` is called
    in a transaction, first while all the team's rows are still there, and again just before the
    team's own row goes, so it must be safe to repeat.
    """

    name: str
    """Its key in the receipt's counts, such as `saved_reports`."""
    count: Callable[[Installation], int]
    run: Callable[[Installation], object]
    covers: tuple[str, ...] = ()
    """The labels of the models that it answers for, such as `gate.SavedReport`."""


_steps: dict[str, PurgeStep] = {}


def register(step: PurgeStep) -> None:
    _steps[step.name] = step


def purge_steps() -> list[PurgeStep]:
    autodiscover_modules("purge_steps")
    return list(_steps.values())
