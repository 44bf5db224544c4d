"""Records of pull requests and their reviewers."""

import builtins
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Annotated, Literal, Self

from django.conf import settings
from django.db import connection
from django.db.models import Case, Model, Q, When
from pydantic import StringConstraints, model_validator

from pilots.lib.database import batched
from pilots.lib.validation import Id, Name, Number, Time
from pilots.models import Change, Installation, Reviewer
from pilots.models.changes import NEEDS_READ, QUALIFIES, AuthorKind
from pilots.records.base import Ids, Key, Record, Ref, register, upsert
from pilots.records.teams import RepositoryPart

LowerName = Annotated[Name, StringConstraints(to_lower=True)]

# Raw SQL: the ORM cannot match a list of pairs.
_FIND_CHANGES = """
    SELECT repository_id, number, id FROM (VALUES {}) AS wanted
    JOIN pilots_change ON repository_id = column1 AND number = column2
"""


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
        found: dict[Key, int] = {}
        with connection.cursor() as cursor:
            for pairs in batched({key[:2] for key in keys}, 2000):
                values = ", ".join(["(%s, %s)"] * len(pairs))
                cursor.execute(_FIND_CHANGES.format(values), list(chain.from_iterable(pairs)))
                found |= {(repository, number): pk for repository, number, pk in cursor}
        return found

    @classmethod
    def describe(cls, key: Key) -> str:
        return f"pull request number {key[1]} of repository {key[0]}"

    def row(self, ids: Ids) -> Change:
        return self.to_row(Change, repository_id=self.repository, seen_at=self.opened_at)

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
    read_at: Time | None = None
    """With no `read_due_at`, it says that GitHub does not have the pull request."""

    def defines(self) -> Ref:
        return Ref(ChangeRecord, (self.repository, self.number))

    def row(self, ids: Ids) -> Change:
        return self.to_row(Change, repository_id=self.repository)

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
    role_unknown: bool | None = None
    """Whether their votes wait on a role check. If left out, the stored value stays."""

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        """Upsert, but never unverify: losing a role later does not undo a review."""
        verified: list[Reviewer] = []
        stated: list[Reviewer] = []
        others: list[Reviewer] = []
        for record in records:
            row = Reviewer(
                change_id=ids[record.change],
                user_id=record.user_id,
                verified=record.verified,
                role_unknown=bool(record.role_unknown and not record.verified),
            )
            if record.verified:
                verified.append(row)
            else:
                (others if record.role_unknown is None else stated).append(row)
        upsert(others, cls.unique)
        upsert(stated, cls.unique, ["role_unknown"])
        upsert(verified, cls.unique, ["verified", "role_unknown"])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        is_stated = Q(QUALIFIES, verified=False)
        reviewers = Reviewer.objects.filter(change__repository__installation=installation)
        return cls.from_rows(
            reviewers.annotate(unknown=Case(When(is_stated, then="role_unknown"))).order_by("pk"),
            repository="change__repository",
            number="change__number",
            role_unknown="unknown",
        )
