"""How a higher app adds to a lower one: through a module with an agreed name."""

from functools import cache

from django.utils.module_loading import autodiscover_modules


@cache  # Python searches the disk again for each app that lacks the module.
def load_registrations(module_name: str) -> None:
    """Import the module of this name from each app that has one."""
    autodiscover_modules(module_name)
