"""Fill a database with the made-up pilot and replays, or refresh them to end today."""

import random
from datetime import timedelta
from pathlib import Path

from django.db import transaction

from graft.demo.pilot import TEAMS, pilot_records
from graft.demo.replay import record_replay_demo, write_replay_demo
from metrics.demo import review_time_records
from metrics.rollup import roll_up
from pilots.lib.errors import UsageError
from pilots.lib.window import Window, today
from pilots.models import Bot, Installation, Repository
from pilots.records.base import record_types
from pilots.records.store import store_records

SEED = 3
PILOT_WEEKS = 4
BASELINE_WEEKS = 8


def fill_pilot() -> None:
    window = Window(today() - timedelta(weeks=PILOT_WEEKS), today())
    baseline = Window(window.since - timedelta(weeks=BASELINE_WEEKS), window.since)
    draw, types = random.Random(SEED), record_types()
    teams = [team.id for team in TEAMS]
    repositories = [pk for team in TEAMS for pk in team.repositories]
    with transaction.atomic():
        if Installation.objects.real().exists():
            raise UsageError(
                "this database holds real teams: give the demo its own, with GRAFT_DATA_DIR"
            )
        Repository.objects.filter(pk__in=repositories).delete()
        Bot.objects.filter(installation__in=teams).delete()
        store_records(types[keys["type"]](**keys) for keys in pilot_records(window, baseline, draw))
        store_records(review_time_records(repositories, baseline, window, draw))
        roll_up(list(Installation.objects.filter(pk__in=teams)), window)


def fill_replays(folder: Path) -> Path:
    """Write the made-up pack and repository, record two runs, and return the pack."""
    pack = write_replay_demo(folder)
    record_replay_demo(folder)
    return pack
