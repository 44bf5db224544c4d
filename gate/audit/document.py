"""The JSON schemas of an audit's draw and report."""

from datetime import date, datetime
from typing import Self

from gate.audit.estimate import Share
from pilots.lib.validation import Document


class DrawnFinding(Document):
    repository: int
    number: int
    key: str


class AuditSummary(Document):
    name: str
    since: date
    until: date
    size: int
    drawn_at: datetime


class AuditDraw(AuditSummary):
    installations: list[int]
    items: list[DrawnFinding]
    """In the order of grading. It shows no bot and no outcome, so graders may see it."""


class AuditedShare(Document):
    """A share of all findings, with its 95% interval. The rate is null until grades give one."""

    rate: float | None
    lower: float
    upper: float

    @classmethod
    def of(cls, share: Share) -> Self:
        return cls(**share._asdict())


class ProxyCheck(Document):
    """How well "acted on" predicted "worth fixing". A side is null if it has no finding."""

    acted_on: AuditedShare | None
    """The share worth fixing among findings that were acted on."""
    not_acted_on: AuditedShare | None


class AuditedBot(Document):
    name: str
    findings: int
    """On merged pull requests, at the draw."""
    drawn: int
    graded: int
    """Findings with a grade other than `unsure`. The estimates rest on these."""
    unsure: int
    gone: int
    worth_fixing: AuditedShare
    wrong: AuditedShare
    proxy: ProxyCheck


class AuditedGap(Document):
    """Bot a's share minus bot b's. The interval is widened for the number of pairs."""

    difference: float | None
    lower: float
    upper: float


class AuditedPair(Document):
    a: str
    b: str
    worth_fixing: AuditedGap
    wrong: AuditedGap
    comparable: bool
    """False if a gap could come from different code, or from missing findings."""
    higher: str | None
    """The bot whose share worth fixing is higher beyond chance, if they are comparable."""


class GraderAgreement(Document):
    findings: int
    """Those that two or more people graded other than `unsure`."""
    agreed: int
    """Those to which they all gave the same grade."""
    rate: float | None


class AuditFigures(Document):
    bots: list[AuditedBot]
    pairs: list[AuditedPair]
    proxy: ProxyCheck
    graders: int
    agreement: GraderAgreement


class AuditReport(AuditFigures, AuditSummary):
    installations: list[int]
    made_up: bool
    incomplete: bool
    """Whether collection was incomplete at the draw. If so, no bot is ranked."""
    overlapping: list[str]
    """Other audits of the same bots and repositories, whose windows overlap this one's."""


class ComparedAudit(AuditFigures):
    """The grades that apply to a comparison's findings."""

    names: list[str]
