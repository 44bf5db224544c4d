"""Records of teams and their repositories."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, Self

from pilots.lib.validation import Id, Name, Time
from pilots.models import FormerName, Installation, Repository
from pilots.models.teams import InstallationState, RepositorySelection
from pilots.records.base import Ids, Key, Record, Ref, register
from pilots.records.moves import move_bot_data


@register
class InstallationRecord(Record):
    """A team. Loading this record enrols it."""

    unique = ["id"]
    replaced = ["account", "state", "repository_selection"]

    type: Literal["installation"] = "installation"
    id: Id
    account: Name
    state: InstallationState | None = None
    repository_selection: RepositorySelection | None = None
    made_up: bool | None = None

    def defines(self) -> Ref:
        return Ref(InstallationRecord, (self.id,))

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        stored = Installation.objects.enrolled().filter(pk__in=[key[0] for key in keys])
        return {(pk,): pk for pk in stored.values_list("pk", flat=True)}

    def row(self, ids: Ids) -> Installation:
        return self.to_row(Installation)

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        super().store(records, ids)
        Installation.objects.filter(pk__in=[record.id for record in records]).enrol()

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_rows(Installation.objects.filter(pk=installation.pk))


class TeamRecord(Record):
    installation: Id

    def needs(self) -> Sequence[Ref]:
        return [Ref(InstallationRecord, (self.installation,))]


@register
class RepositoryRecord(TeamRecord):
    unique = ["id"]
    replaced = ["installation", "full_name", "default_branch", "removed_at"]

    type: Literal["repository"] = "repository"
    id: Id
    full_name: Name
    default_branch: Name | None = None
    removed_at: Time | None = None

    def defines(self) -> Ref:
        return Ref(RepositoryRecord, (self.id,))

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        stored = Repository.objects.filter(
            pk__in=[key[0] for key in keys], installation__in=Installation.objects.enrolled()
        )
        return {(pk,): pk for pk in stored.values_list("pk", flat=True)}

    def row(self, ids: Ids) -> Repository:
        return self.to_row(Repository, installation_id=self.installation)

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        names = {record.id: record.full_name.lower() for record in records}
        teams = {record.id: record.installation for record in records}
        stored = list(Repository.objects.filter(pk__in=names))
        renamed = [
            FormerNameRecord(repository=old.pk, full_name=old.full_name)
            for old in stored
            if old.full_name.lower() != names[old.pk]
        ]
        for old in stored:
            if old.installation_id != teams[old.pk]:
                move_bot_data(old, teams[old.pk])
        super().store(records, ids)
        FormerNameRecord.store(renamed, ids)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_rows(installation.repositories.all())


class RepositoryPart(Record):
    repository: Id

    def needs(self) -> Sequence[Ref]:
        return [Ref(RepositoryRecord, (self.repository,))]


@register
class FormerNameRecord(RepositoryPart):
    unique = ["repository_id", "full_name"]

    type: Literal["former_name"] = "former_name"
    full_name: Name

    def row(self, ids: Ids) -> FormerName:
        return FormerName(repository_id=self.repository, full_name=self.full_name.lower())

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        names = FormerName.objects.filter(repository__installation=installation)
        return cls.from_rows(names.order_by("pk"))
