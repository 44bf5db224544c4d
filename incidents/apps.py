from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

from pilots.signals import pull_request_read

if TYPE_CHECKING:
    from pilots.github.pulls import PullRequest
    from pilots.models import Change


class IncidentsConfig(AppConfig):
    name = "incidents"

    def ready(self) -> None:
        pull_request_read.connect(detect_incidents)


def detect_incidents(*, change: "Change", pull: "PullRequest", **kwargs: Any) -> None:
    from incidents.detection import has_incident_label, record_labelled  # needs the models loaded

    # Check the label first, because `change.repository` may cost a query.
    if has_incident_label(pull.labels):
        record_labelled(
            change.repository,
            number=change.number,
            labels=pull.labels,
            body=pull.body,
            opened_at=pull.created_at,
        )
