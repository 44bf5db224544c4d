"""Stored allow-lists. `pilots.allow_file` reads their text."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from django.db import transaction

from gate.models import AllowList, AllowListChange, AllowListEntry
from pilots import allow_file
from pilots.lib.errors import NotFound, UsageError
from pilots.lib.files import read_text
from pilots.models import Installation

MAX_USERS = 20_000
"""The limit for a file or a team's part. A file's ids are SQL parameters: SQLite allows 32,766."""


def parse_users(text: str, name: str) -> dict[int, str]:
    """Parse an allow-list into logins by user id. A login may be empty."""
    entries = allow_file.resolved_entries(allow_file.parse_allow_list(text, name), name)
    return {entry.user_id: entry.login for entry in entries if entry.user_id}


def read_users(path: Path) -> dict[int, str]:
    return parse_users(read_text(path, max_bytes=allow_file.MAX_BYTES), str(path))


def check_size(user_ids: Collection[int]) -> None:
    if len(user_ids) > MAX_USERS:
        raise UsageError(f"an allow-list takes at most {MAX_USERS:,} users")


def allow_list_named(name: str) -> AllowList:
    try:
        return AllowList.objects.get(name_key=name)
    except AllowList.DoesNotExist:
        raise NotFound(f"unknown allow-list {name[:200]!r}") from None


def allowed_users(allow_list: AllowList, teams: Iterable[Installation]) -> set[int]:
    return set(allow_list.entries.filter(installation__in=teams).values_list("user_id", flat=True))


def parts_of(allow_list: AllowList, teams: Iterable[Installation]) -> dict[int, list[int]]:
    """The user ids in each team's part of the list."""
    parts: dict[int, list[int]] = {team.pk: [] for team in teams}
    entries = allow_list.entries.filter(installation__in=parts)
    for team, user_id in entries.values_list("installation", "user_id"):
        parts[team].append(user_id)
    return parts


def fingerprint(user_ids: Iterable[int]) -> str:
    """The SHA-256 of the ids in rising order, one to a line."""
    return hashlib.sha256("\n".join(map(str, sorted(user_ids))).encode()).hexdigest()


def ensure_allow_list(name: str) -> AllowList:
    return AllowList.objects.get_or_create(name_key=name, defaults={"name": name})[0]


def save_allow_list(
    name: str, teams: Collection[Installation], logins: Mapping[int, str], *, by: str = ""
) -> AllowList:
    """Replace these teams' parts of the list with `logins` (by user id). Other parts stay.

    The additions and removals are logged in the list's history, under the name `by`.
    """
    check_size(logins)
    with transaction.atomic():
        allow_list = lock_allow_list(ensure_allow_list(name).pk)
        _log_changes(allow_list, teams, logins, by)
        allow_list.entries.filter(installation__in=teams).delete()
        AllowListEntry.objects.bulk_create(
            AllowListEntry(allow_list=allow_list, installation=team, user_id=user_id, login=login)
            for team in teams
            for user_id, login in logins.items()
        )
        # A purge finds a list through its entries, so an empty list would never be purged.
        if not allow_list.entries.exists():
            raise UsageError("the allow-list would name nobody")
    return allow_list


@transaction.atomic
def add_to_allow_list(
    name: str, teams: Iterable[Installation], user_id: int, login: str, *, by: str
) -> AllowList:
    """Add one person to these teams' parts of the list, which is made if there is none."""
    try:
        person = parse_users(f"{login}:{user_id}", name)
    except UsageError:  # drop a login that would not parse: a bot can report any text
        person = {}
    allow_list = lock_allow_list(ensure_allow_list(name).pk)
    for team in teams:
        part = allow_list.entries.filter(installation=team).order_by("pk")
        logins = dict(part.values_list("user_id", "login"))
        save_allow_list(name, [team], logins | {user_id: person.get(user_id, "")}, by=by)
    return allow_list


def lock_allow_list(pk: int) -> AllowList:
    """Serialise writes to a list, until the transaction ends."""
    if (found := AllowList.objects.select_for_update(no_key=True).filter(pk=pk).first()) is None:
        raise NotFound("the allow-list has just been deleted")
    return found


def _log_changes(
    allow_list: AllowList, teams: Collection[Installation], logins: Mapping[int, str], by: str
) -> None:
    parts: dict[int, dict[int, str]] = {team.pk: {} for team in teams}
    stored = allow_list.entries.filter(installation__in=teams)
    for team_id, user_id, login in stored.values_list("installation", "user_id", "login"):
        parts[team_id][user_id] = login
    AllowListChange.objects.bulk_create(
        AllowListChange(
            allow_list=allow_list,
            installation_id=team_id,
            added=user_lines(logins, without=before),
            removed=user_lines(before, without=logins),
            changed_by=by,
        )
        for team_id, before in parts.items()
        if before.keys() != logins.keys()
    )


def user_lines(logins: Mapping[int, str], without: Collection[int] = ()) -> list[str]:
    """Each user as a line of an allow-list's text."""
    return [
        f"{login}:{user_id}" if login else str(user_id)
        for user_id, login in logins.items()
        if user_id not in without
    ]


def allow_list_text(allow_list: AllowList, teams: Iterable[Installation] | None = None) -> str:
    """The list, or these teams' part of it, as a file that `--allow-file` takes."""
    entries = allow_list.entries.order_by("pk")
    if teams is not None:
        entries = entries.filter(installation__in=teams)
    return "".join({entry.user_id: f"{entry}\n" for entry in entries}.values())
