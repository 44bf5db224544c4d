"""Purge a team's messages from the job queue."""

from pilots.jobs import broker
from pilots.purge.steps import PurgeStep, register

register(PurgeStep("queue_messages", lambda team: broker.delete_messages(team.pk), broker.TABLES))
