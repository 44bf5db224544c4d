"""Make each team's sync reach back to the start of its earliest pilot."""

from django.db.models import Min

from pilots.sync.reach import register

register(lambda team: team.pilots.aggregate(day=Min("since"))["day"])
