"""A pilot is judged on its whole window, so its teams' syncs must reach back to its start."""

from django.db.models import Min

from pilots.sync.reach import register

register(lambda team: team.pilots.aggregate(day=Min("since"))["day"])
