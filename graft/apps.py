from typing import Any

from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from graft.database import check_connection


class GraftConfig(AppConfig):
    name = "graft"
    default = True

    def ready(self) -> None:
        connection_created.connect(check_connection)


class ConsoleConfig(SimpleAdminConfig):
    default = False
    default_site = "graft.console.site.ConsoleSite"

    def ready(self) -> None:
        super().ready()
        # The admin migrates after Graft's apps, so their permissions exist by then.
        post_migrate.connect(_set_up_groups, sender=self)


def _set_up_groups(*, apps: Any = None, **kwargs: Any) -> None:
    from graft.console.groups import ensure_groups  # needs the models loaded

    # `flush` passes no models, and a partial `migrate` may not have made the tables yet.
    if apps is None or apps.all_models["auth"]:
        ensure_groups()
