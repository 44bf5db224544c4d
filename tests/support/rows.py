"""Made-up records for tests. Each function gives a record's keys, with those that matter changed.

The cast: team 1 is `acme`, with repository 10; user 100 writes the pull requests.
"""

import json

from pilots.models import Repository
from pilots.records.base import record_types
from pilots.records.store import store_records

TEAM, REPOSITORY, AUTHOR, REVIEWER = 1, 10, 100, 200
NOON = "2026-11-10T12:00:00Z"


def load(*records):
    types = record_types()
    store_records(types[record["type"]].model_validate(record) for record in records)


def as_file(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def installation(id=TEAM, account="acme", **keys):
    return {"type": "installation", "id": id, "account": account, **keys}


def repository(id=REPOSITORY, installation=TEAM, full_name="acme/api", **keys):
    named = {"id": id, "installation": installation, "full_name": full_name}
    return {"type": "repository", **named, **keys}


def bot(name="lint", installation=TEAM, **keys):
    return {"type": "bot", "installation": installation, "name": name, **keys}


def _about(type, number, defaults, keys):
    return {"type": type, "repository": REPOSITORY, "number": number, **defaults, **keys}


def change(number=1, **keys):
    author = {"author_id": AUTHOR, "author_login": "author", "author_kind": "human"}
    return _about("change", number, {**author, "opened_at": "2026-11-10T09:00:00Z"}, keys)


def reviewer(number=1, **keys):
    return _about("reviewer", number, {"user_id": REVIEWER, "verified": True}, keys)


def card(number=1, **keys):
    return _about("card", number, {"key": "a", "status": "ok", "created_at": NOON}, keys)


def display(number=1, **keys):
    return _about("display", number, {"card": "a", "status": "ok", "shown_at": NOON}, keys)


def vote(number=1, **keys):
    voter = {"user_id": REVIEWER, "user_login": "reviewer"}
    thumb = {"card": "a", "verdict": "up", "source": "reaction", "voted_at": NOON}
    return _about("vote", number, voter | thumb, keys)


def spend(number=1, **keys):
    call = {"key": "call", "model": "small", "input_tokens": 1000, "output_tokens": 100}
    return _about("spend", number, {**call, "spent_at": NOON}, keys)


def finding(number=1, **keys):
    return _about("finding", number, {"key": "1", "posted_at": NOON}, keys)


def verdict(number=1, **keys):
    outcome = {"head_sha": "abc", "verdict": "would_approve", "evaluated_at": NOON}
    return _about("verdict", number, outcome, keys)


def incident(**keys):
    return {"type": "incident", "repository": REPOSITORY, "occurred_at": NOON, **keys}


def repository_ids(**where):
    return list(Repository.objects.filter(**where).values_list("pk", flat=True))
