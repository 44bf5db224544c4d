"""Read the App's installations, their repositories, and users' permissions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, Field

from pilots.github.client import Client, Variables
from pilots.github.errors import Missing, TimedOut, Unreadable
from pilots.github.paging import ask_repositories, in_batches
from pilots.github.values import Account, Value

_REVIEWING_ROLES = {"triage", "write", "push", "maintain", "admin"}
_COLLABORATOR = """
    databaseId collaborators(login: $login, first: 1) { edges { permission node { databaseId } } }
"""


class RepositoryUser(NamedTuple):
    """Someone whose role in a repository is wanted."""

    repository_id: int
    full_name: str
    user: Account


class AppInstallation(Value):
    id: int
    account: str = Field(
        "",
        # An enterprise has a slug in place of a login.
        validation_alias=AliasChoices(AliasPath("account", "login"), AliasPath("account", "slug")),
    )
    repository_selection: str = ""
    permissions: dict[str, str] = {}
    suspended_at: datetime | None = None


class InstalledRepository(Value):
    id: int
    full_name: str
    default_branch: str | None = None


class _Access(Value):
    user_id: int | None = Field(None, validation_alias=AliasPath("user", "id"))
    flags: dict[str, bool] | None = Field(None, validation_alias=AliasPath("user", "permissions"))
    role_name: str | None = None
    permission: str = "none"

    @property
    def is_triage_or_higher(self) -> bool:
        # Prefer the flags and the role, because `permission` reports triage as "read".
        if self.flags:
            return any(self.flags.get(role) for role in _REVIEWING_ROLES)
        return bool({self.role_name, self.permission} & _REVIEWING_ROLES)


def list_installations(app: Client) -> list[AppInstallation]:
    return [AppInstallation.parse(item) for item in app.pages("/app/installations")]


def find_installation(app: Client, installation_id: int) -> AppInstallation | None:
    with suppress(Missing):
        return AppInstallation.parse(app.get(f"/app/installations/{installation_id}"))
    return None


def list_repositories(client: Client) -> Iterator[InstalledRepository]:
    listed = client.pages("/installation/repositories", key="repositories")
    return map(InstalledRepository.parse, listed)


def find_account(client: Client, login: str) -> Account | None:
    with suppress(Missing):
        return Account.parse(client.get(f"/users/{quote(login, safe='')}"))
    return None


def current_login(client: Client, user_id: int) -> str:
    return Account.parse(client.get(f"/user/{user_id:d}")).login


def can_triage(client: Client, full_name: str, user: Account) -> bool:
    """Whether the user now has the triage role or higher. Raises `Unreadable` if it is unknown."""

    def ask(login: str) -> _Access | None:
        path = f"/repos/{quote(full_name)}/collaborators/{quote(login, safe='')}/permission"
        with suppress(Missing):
            access = _Access.parse(client.get(path))
            return access if access.user_id == user.id else None
        return None

    # The endpoint takes a login. If the user has been renamed, look up the new one by id.
    if (access := ask(user.login)) is None:
        with suppress(Missing):
            login = current_login(client, user.id)
            access = ask(login) if login != user.login else None
    if access is None:
        client.get(f"/repos/{quote(full_name)}")  # A 404 for the repository is not a no.
    return access is not None and access.is_triage_or_higher


def known_to_triage(client: Client, people: Sequence[RepositoryUser]) -> Iterator[RepositoryUser]:
    """Yield those whom one GraphQL query shows to have the triage role or higher.

    It proves nothing about the others, who may be renamed or hidden from the App: ask `can_triage`.
    Raises `Unreadable` after a time-out, or if GitHub answers for nobody.
    """

    def ask(batch: Sequence[RepositoryUser]) -> tuple[str, Variables]:
        logins = [(person.full_name, {"login": person.user.login}) for person in batch]
        return ask_repositories(logins, _COLLABORATOR)

    refused = 0
    for person, repository in in_batches(client, people, ask, len(people)):
        if isinstance(repository, Unreadable):
            refused += 1
            if isinstance(repository, TimedOut) or refused == len(people):
                raise repository
            continue
        edges = (repository["collaborators"] or {}).get("edges") or ()
        roles = {edge["node"]["databaseId"]: edge["permission"].lower() for edge in edges if edge}
        is_same = repository["databaseId"] == person.repository_id
        if is_same and roles.get(person.user.id) in _REVIEWING_ROLES:
            yield person
