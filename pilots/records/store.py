"""Store and export records. Imports, the events API and the sync all write through here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from django.db import transaction

from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.lib.errors import NotFound
from pilots.models import Bot, Installation
from pilots.models.bots import UNNAMED
from pilots.records.base import Key, Record, Ref, record_types
from pilots.records.roster import Roster

BATCH_SIZE = 2000
"""Records in one transaction: few enough that a webhook never waits long for the lock."""


def store_records(records: Iterable[Record]) -> None:
    """Store a batch in one transaction. Bots must come first; the other records in any order."""
    records, roster = list(records), Roster()
    by_type = defaultdict(list)
    ids: dict[Ref, Any] = {}
    with transaction.atomic():
        roster.look_up(records)
        for record in chain.from_iterable(map(roster.resolve, records)):
            by_type[record.type].append(record)
        for name, record_type in record_types().items():
            if batch := by_type.get(name):
                needed = {ref for record in batch for ref in record.needs()} - ids.keys()
                ids |= find_rows(needed)
                if missing := needed - ids.keys():
                    raise NotFound(f"unknown {missing.pop()}")
                record_type.store(batch, ids)
        for team, name in roster.renamed.items():
            Bot.objects.filter(installation=team, name=UNNAMED).update(name=name)


def find_rows(refs: Iterable[Ref]) -> dict[Ref, Any]:
    """Look up the primary keys of those of these rows that are stored."""
    keys: dict[type[Record], set[Key]] = defaultdict(set)
    for ref in refs:
        keys[ref.kind].add(ref.key)
    return {Ref(kind, key): pk for kind in keys for key, pk in kind.find(keys[kind]).items()}


def export_records(installation: Installation) -> Iterator[Record]:
    """Yield all of a team's records, in dependency order."""
    with snapshot():
        plan_for_full_scans()
        for record_type in record_types().values():
            yield from record_type.export(installation)
