"""Records of teams, their repositories and their watched bot."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Literal, Self

from django.utils import timezone
from pydantic import Field

from pilots.lib.validation import Id, Name, Time
from pilots.models import CardSource, FormerName, Installation, Repository
from pilots.models.teams import InstallationState, RepositorySelection
from pilots.records.base import Ids, Key, Record, Ref, register

Markers = Annotated[list[Name], Field(max_length=20)]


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
        return Installation(
            id=self.id,
            account=self.account,
            state=self.state or InstallationState.ACTIVE,
            repository_selection=self.repository_selection or "",
            made_up=bool(self.made_up),
        )

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        super().store(records, ids)
        listed = Installation.objects.filter(pk__in=[record.id for record in records])
        listed.filter(enrolled_at=None).update(enrolled_at=timezone.now())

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
        return Repository(
            id=self.id,
            installation_id=self.installation,
            full_name=self.full_name,
            default_branch=self.default_branch or "",
            removed_at=self.removed_at,
        )

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        names = {record.id: record.full_name.lower() for record in records}
        renamed = [
            FormerNameRecord(repository=pk, full_name=name)
            for pk, name in Repository.objects.filter(pk__in=names).values_list("pk", "full_name")
            if name.lower() != names[pk]
        ]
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


@register
class CardSourceRecord(TeamRecord):
    unique = ["installation_id"]
    replaced = ["login", "marker", "pending_markers", "unavailable_markers"]

    type: Literal["card_source"] = "card_source"
    login: Name
    marker: Name
    pending_markers: Markers | None = None
    unavailable_markers: Markers | None = None

    def row(self, ids: Ids) -> CardSource:
        return CardSource(
            installation_id=self.installation,
            login=self.login,
            marker=self.marker,
            pending_markers=self.pending_markers or [],
            unavailable_markers=self.unavailable_markers or [],
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_rows(CardSource.objects.filter(installation=installation))
