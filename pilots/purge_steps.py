"""django-q2's rows name a team only by the group of a message."""

from django_q.models import OrmQ, Task

from pilots.jobs.queue import message_group
from pilots.lib.database import batched
from pilots.models import Installation
from pilots.purge.graph import PARENTS_A_BATCH
from pilots.purge.steps import PurgeStep, register


def _queued(team: Installation) -> list[int]:
    # The group is inside the signed payload, out of SQL's reach.
    group = message_group(team.pk)
    return [message.pk for message in OrmQ.objects.iterator() if message.group() == group]


def _count(team: Installation) -> int:
    return len(_queued(team)) + int(Task.objects.filter(group=message_group(team.pk)).count())


def _delete(team: Installation) -> None:
    for batch in batched(_queued(team), PARENTS_A_BATCH):
        OrmQ.objects.filter(pk__in=batch).delete()
    Task.objects.filter(group=message_group(team.pk)).delete()


register(PurgeStep("queue_messages", _count, _delete, covers=("django_q.OrmQ", "django_q.Task")))
