from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig


class GraftConfig(AppConfig):
    name = "graft"
    default = True


class ConsoleConfig(SimpleAdminConfig):
    default = False
