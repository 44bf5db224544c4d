"""How far back a team's sync must reach. Each app registers its need, in `sync_reach`."""

from collections.abc import Callable
from datetime import date, datetime

from django.utils.module_loading import autodiscover_modules

from pilots.lib.window import midnight
from pilots.models import Installation

_needs: list[Callable[[Installation], date | None]] = []
register = _needs.append


def required_reach(team: Installation) -> datetime | None:
    """The start of the earliest day that any app needs, if one needs any."""
    autodiscover_modules("sync_reach")
    return min((midnight(day) for need in _needs if (day := need(team))), default=None)
