"""Look up the user id of each login in an allow-list."""

import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pilots.allow_file import MAX_BYTES, parse_allow_list, with_entries
from pilots.github.accounts import find_account
from pilots.github.auth import installation_client
from pilots.github.client import Client
from pilots.github.errors import OutOfTime, Unavailable
from pilots.github.limits import PATIENT, Limits
from pilots.lib.errors import Aborted
from pilots.lib.files import read_text, write_files
from pilots.sync.teams import live_team

MAX_LOOK_UPS = 100
"""The limit for a page or a route: each login costs a request while the caller waits."""


class Resolved(NamedTuple):
    text: str
    looked_up: int
    """How many lines were given an id."""


def resolve_logins(
    text: str, name: str, installation_id: int, limits: Limits = PATIENT
) -> Resolved:
    """Rewrite each bare login as `login:id`. Raise `Aborted` if any login is unknown.

    At the limits' cut-off, the logins that are left stay bare, and the rest are kept.
    """
    entries = [entry for entry in parse_allow_list(text, name) if entry.user_id is None]
    if not entries:
        return Resolved(text, 0)
    with installation_client(live_team(installation_id).pk, limits) as client:
        ids = _look_up(client, dict.fromkeys(entry.login.lower() for entry in entries))
    entries = [entry for entry in entries if entry.login.lower() in ids]
    if unknown := [str(entry.line) for entry in entries if not ids[entry.login.lower()]]:
        lines = f"line{'s' * (len(unknown) > 1)} {', '.join(unknown)}"
        raise Aborted(f"{name}: {lines}: GitHub has no such login; nothing was changed")
    found = [entry._replace(user_id=ids[entry.login.lower()]) for entry in entries]
    return Resolved(with_entries(text, found), len(found))


def _look_up(client: Client, logins: Iterable[str]) -> dict[str, int | None]:
    """Each login's user id, or None if GitHub has no such login."""
    ids: dict[str, int | None] = {}
    try:
        for login in logins:
            user = find_account(client, login)
            ids[login] = user.id if user else None
    except (OutOfTime, Unavailable):
        if not (ids and client.limits.cut_off):
            raise
    return ids


def resolve_file(path: Path, installation_id: int, limits: Limits = PATIENT) -> int:
    """Rewrite the file atomically, keeping its mode. Return how many lines changed."""
    text = read_text(path, max_bytes=MAX_BYTES)
    resolved = resolve_logins(text, str(path), installation_id, limits)
    if resolved.looked_up:
        if read_text(path, max_bytes=MAX_BYTES) != text:
            raise Aborted(f"{path} was edited during the look-up, and is left as it is")
        write_files({path.resolve(): resolved.text}, mode=stat.S_IMODE(path.stat().st_mode))
    return resolved.looked_up
