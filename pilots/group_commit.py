"""Lets a web worker's threads share a commit. SQLite waits for the disk at each, one at a time."""

from collections.abc import Callable
from threading import Lock

from django.db import connection, transaction

Write = Callable[[], bool]

_turn = Lock()
_waiting: list[Write] = []
_committed: dict[Write, bool] = {}


def commit_with_others(write: Write) -> bool:
    """Run `write` in a transaction, perhaps on another thread, and return once it is committed.

    If the transaction fails on another thread, `write` is run again on this one.
    """
    if connection.vendor != "sqlite":
        # PostgreSQL shares commits by itself, and two groups could deadlock over its row locks.
        with transaction.atomic():
            return write()
    _waiting.append(write)
    with _turn:
        if write not in _committed:
            group = [_waiting.pop(0) for _ in range(len(_waiting))]
            with transaction.atomic():
                results = {each: each() for each in dict.fromkeys([*group, write])}
            _committed.update(results)
        return _committed.pop(write)
