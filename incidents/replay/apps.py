from django.apps import AppConfig


class ReplayConfig(AppConfig):
    name = "incidents.replay"
    label = "replay"
    verbose_name = "Incident replay"
