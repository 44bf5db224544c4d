"""Records of pull requests and their reviewers."""

import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from django.conf import settings
from django.db.models import Model
from pydantic import StringConstraints, model_validator

from pilots.lib.validation import Id, Name, Number, Time
from pilots.models import Change, Installation, Reviewer
from pilots.models.changes import NEEDS_READ, AuthorKind
from pilots.records.base import Ids, Key, Record, Ref, register, upsert
from pilots.records.teams import RepositoryPart

LowerName = Annotated[Name, StringConstraints(to_lower=True)]


@register
class ChangeRecord(RepositoryPart):
    unique = ["repository_id", "number"]
    replaced = [
        "author_id",
        "author_login",
        "author_kind",
        "head_sha",
        "opened_at",
        "merged_at",
        "closed_at",
        "never_ready",
    ]

    type: Literal["change"] = "change"
    number: Number
    author_id: Id
    author_login: Name
    opened_at: Time
    merged_at: Time | None = None
    closed_at: Time | None = None
    head_sha: LowerName | None = None
    author_kind: AuthorKind | None = None
    never_ready: bool | None = None

    @model_validator(mode="after")
    def _ends_after_it_opens(self) -> Self:
        for key, end in (("merged_at", self.merged_at), ("closed_at", self.closed_at)):
            if end and end < self.opened_at:
                raise ValueError(f"{key} is before opened_at")
        return self

    def defines(self) -> Ref:
        return Ref(ChangeRecord, (self.repository, self.number))

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        wanted = defaultdict(set)
        for repository, number, *_ in keys:
            wanted[repository].add(number)
        return {
            (repository, number): pk
            for repository, numbers in wanted.items()
            for number, pk in Change.objects.filter(
                repository=repository, number__in=numbers
            ).values_list("number", "pk")
        }

    @classmethod
    def describe(cls, key: Key) -> str:
        return f"pull request number {key[1]} of repository {key[0]}"

    def row(self, ids: Ids) -> Change:
        return Change(
            repository_id=self.repository,
            number=self.number,
            author_id=self.author_id,
            author_login=self.author_login,
            author_kind=self.author_kind or "",
            head_sha=self.head_sha or "",
            opened_at=self.opened_at,
            merged_at=self.merged_at,
            closed_at=self.closed_at,
            never_ready=bool(self.never_ready),
            seen_at=self.opened_at,
        )

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        # With no App, no sync will ever read the pull request, so take it off the read queue.
        settled = [] if settings.GITHUB_APP_ID else ["read_due_at"]
        upsert([record.row(ids) for record in records], cls.unique, [*cls.replaced, *settled])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        changes = Change.objects.filter(repository__installation=installation)
        return cls.from_rows(changes.exclude(author_id=None).order_by("repository_id", "number"))


@register
class UnreadChangeRecord(RepositoryPart):
    """A pull request that is queued to be read from GitHub."""

    unique = ["repository_id", "number"]
    replaced = ["read_due_at"]

    type: Literal["unread_change"] = "unread_change"
    number: Number
    seen_at: Time
    opened_at: Time | None = None
    read_due_at: Time | None = None

    def defines(self) -> Ref:
        return Ref(ChangeRecord, (self.repository, self.number))

    def row(self, ids: Ids) -> Change:
        return Change(
            repository_id=self.repository,
            number=self.number,
            seen_at=self.seen_at,
            opened_at=self.opened_at,
            read_due_at=self.read_due_at,
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        changes = Change.objects.filter(NEEDS_READ, repository__installation=installation)
        return cls.from_rows(changes.order_by("repository_id", "number"))


class ChangePart(Record):
    """A record about one pull request."""

    repository: Id
    number: Number

    @property
    def change(self) -> Ref:
        return Ref(ChangeRecord, (self.repository, self.number))

    def needs(self) -> Sequence[Ref]:
        return [self.change]

    @classmethod
    def from_table(
        cls,
        model: builtins.type[Model],
        installation: Installation,
        via: str = "change",
        **columns: str,
    ) -> Iterator[Self]:
        """A record for each of the team's rows. `via` leads from the model to its pull request."""
        rows = model._default_manager.filter(**{f"{via}__repository__installation": installation})
        return cls.from_rows(
            rows.order_by("pk"), repository=f"{via}__repository", number=f"{via}__number", **columns
        )


@register
class ReviewerRecord(ChangePart):
    unique = ["change_id", "user_id"]

    type: Literal["reviewer"] = "reviewer"
    user_id: Id
    verified: bool

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        """Upsert, but never unverify: losing a role later does not undo a review."""
        rows = [
            Reviewer(change_id=ids[record.change], user_id=record.user_id, verified=record.verified)
            for record in records
        ]
        upsert([row for row in rows if row.verified], cls.unique, ["verified"])
        upsert([row for row in rows if not row.verified], cls.unique)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(Reviewer, installation)
