"""Records of audits and grades. An import can restore a draw, but never change one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gate.audit.draw import MAX_SIZE
from gate.audit.grading import grader_key
from gate.audit.models import Audit, AuditItem, AuditStratum, Grade, GradeValue
from pilots.lib.names import fold
from pilots.lib.validation import Count, Day, Name, Number, OwnId, Time
from pilots.models import Installation
from pilots.records.base import Ids, Key, Record, Ref, register
from pilots.records.bots import BotName, BotRecord
from pilots.records.changes import ChangePart
from pilots.records.teams import RepositoryPart


def _audit(name: str) -> Ref:
    return Ref(AuditRecord, (fold(name),))


@register
class AuditRecord(Record):
    unique = ["name_key"]

    type: Literal["audit"] = "audit"
    name: Name
    since: Day
    until: Day
    size: Annotated[Number, Field(le=MAX_SIZE)]
    drawn_at: Time
    incomplete: bool | None = None
    closed: bool | None = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.until <= self.since:
            raise ValueError("until must be after since")
        return self

    def defines(self) -> Ref:
        return _audit(self.name)

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        audits = Audit.objects.filter(name_key__in=[name for (name,) in keys])
        return {(name,): pk for name, pk in audits.values_list("name_key", "pk")}

    def conflict(self) -> str | None:
        same = self.model_dump(include={"since", "until", "size", "drawn_at"})
        if Audit.objects.filter(name_key=self.name).exclude(**same).exists():
            return f"another audit named {self.name!r} exists already"
        return None

    def row(self, ids: Ids) -> Audit:
        return self.to_row(Audit)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_rows(Audit.objects.of_team(installation.pk).reverse())


@register
class AuditStratumRecord(RepositoryPart):
    unique = ["audit_id", "repository_id", "bot_id", "acted_on"]

    type: Literal["audit_stratum"] = "audit_stratum"
    audit: Name
    bot: BotName
    acted_on: bool
    findings: Count

    def needs(self) -> Sequence[Ref]:
        return [*super().needs(), _audit(self.audit), Ref(BotRecord, (self.repository, self.bot))]

    def defines(self) -> Ref:
        return Ref(AuditStratumRecord, (fold(self.audit), self.repository, self.bot, self.acted_on))

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        strata = AuditStratum.objects.filter(audit__name_key__in={key[0] for key in keys})
        rows = strata.values_list("audit__name_key", "repository", "bot__name", "acted_on", "pk")
        return {row[:-1]: row[-1] for row in rows}

    @classmethod
    def describe(cls, key: Key) -> str:
        return f"stratum of the bot {key[2]!r} in repository {key[1]}, in the audit {key[0]!r}"

    def row(self, ids: Ids) -> AuditStratum:
        return AuditStratum(
            audit_id=ids[_audit(self.audit)],
            repository_id=self.repository,
            bot_id=ids[Ref(BotRecord, (self.repository, self.bot))],
            acted_on=self.acted_on,
            findings=self.findings,
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        strata = AuditStratum.objects.filter(repository__installation=installation)
        return cls.from_rows(strata.order_by("pk"), audit="audit__name", bot="bot__name")


class _AboutAnItem(ChangePart):
    audit: Name
    finding: OwnId

    @property
    def item(self) -> Ref:
        return Ref(AuditItemRecord, (fold(self.audit), self.repository, self.number, self.finding))


@register
class AuditItemRecord(_AboutAnItem):
    unique = ["stratum_id", "change_id", "key"]
    replaced = ["gone"]

    type: Literal["audit_item"] = "audit_item"
    bot: BotName
    acted_on: bool
    position: Number
    gone: bool | None = None

    @property
    def stratum(self) -> Ref:
        return Ref(AuditStratumRecord, (fold(self.audit), self.repository, self.bot, self.acted_on))

    def needs(self) -> Sequence[Ref]:
        return [self.change, self.stratum]

    def defines(self) -> Ref:
        return self.item

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        items = AuditItem.objects.filter(stratum__audit__name_key__in={key[0] for key in keys})
        rows = items.values_list(
            "stratum__audit__name_key", "change__repository", "change__number", "key", "pk"
        )
        return {row[:-1]: row[-1] for row in rows}

    @classmethod
    def describe(cls, key: Key) -> str:
        audit, repository, number, finding = key
        return (
            f"item of the audit {audit!r}, finding {finding!r} "
            f"on pull request number {number} of repository {repository}"
        )

    def row(self, ids: Ids) -> AuditItem:
        return self.to_row(
            AuditItem, stratum_id=ids[self.stratum], change_id=ids[self.change], key=self.finding
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(
            AuditItem,
            installation,
            audit="stratum__audit__name",
            finding="key",
            bot="stratum__bot__name",
            acted_on="stratum__acted_on",
        )


@register
class GradeRecord(_AboutAnItem):
    unique = ["item_id", "grader"]
    replaced = ["grade", "graded_at"]

    type: Literal["grade"] = "grade"
    grader: OwnId
    grade: GradeValue
    graded_at: Time

    def needs(self) -> Sequence[Ref]:
        return [_audit(self.audit), self.item]

    def row(self, ids: Ids) -> Grade:
        return self.to_row(Grade, item_id=ids[self.item], grader=grader_key(self.grader))

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(
            Grade,
            installation,
            via="item__change",
            audit="item__stratum__audit__name",
            finding="item__key",
        )
