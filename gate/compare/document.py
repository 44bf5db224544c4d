"""The comparison's JSON schema. The Markdown and the pages are rendered from it alone."""

from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

from django.db.models import TextChoices
from pydantic import AfterValidator, Field

from gate.audit.document import ComparedAudit
from gate.saved.wording import Saveable, SavedWording
from pilots.findings.outcomes import FindingOutcome, Severity
from pilots.lib.validation import Document

PROXY = (
    "“Acted on” is a proxy: a later commit changed the lines, or someone said that it was fixed. "
    "Lines also change for other reasons, so read each bot beside the people."
)
UNLABELLED = "unlabelled"
"""The `bySeverity` key for findings to which the bot gave no severity."""
COMPARISON_WORDING = SavedWording()


def _in_order(keys: Iterable[str]) -> AfterValidator:
    """Restore the order of a dict's keys, which PostgreSQL loses in a saved document."""
    order = list(keys)
    return AfterValidator(lambda found: {key: found[key] for key in order if key in found})


class PairVerdict(TextChoices):
    NOT_COMPARABLE = "not_comparable", "Not comparable"
    INCOMPLETE = "incomplete", "Not ranked"
    AHEAD = "ahead", "Ahead"
    TRADE_OFF = "trade_off", "Trade-off"
    TOO_CLOSE = "too_close", "Too close"


class ActedOnRate(Document):
    """The share of findings acted on, with its 95% interval. Null without a finding."""

    rate: float | None = None
    lower: float | None = None
    upper: float | None = None


class FindingCounts(Document):
    """Counts of findings on merged pull requests."""

    findings: int
    acted_on: int


class WeekOfFindings(FindingCounts):
    week: date
    """The Monday of the week in which the pull requests were opened."""


class OwnerFigures(Document):
    """What is reported for each bot, and for the people."""

    findings: int
    """On merged pull requests."""
    outcomes: Annotated[dict[FindingOutcome, int], _in_order(FindingOutcome)]
    acted_on: ActedOnRate
    weeks: list[WeekOfFindings]


class BotSpan(Document):
    repository: str
    first: datetime
    last: datetime


class BotCost(Document):
    basis: Literal["plan", "spend"]
    usd: Decimal
    per_acted_on: Decimal | None
    per_year: Decimal
    per_worth_fixing: Decimal | None = None
    """Null unless an audit covers the bot's findings, and found one worth fixing."""
    per_worth_fixing_lower: Decimal | None = None
    per_worth_fixing_upper: Decimal | None = None
    """Null also if the share worth fixing may be zero."""


class NamedBot(Document):
    name: str
    prs: int


class BotFigures(OwnerFigures, NamedBot):
    acted_on_per_100_prs: float | None
    by_severity: Annotated[dict[str, FindingCounts], _in_order([*Severity.values, UNLABELLED])]
    alone: int
    minutes_to_first_comment: float | None
    """The median, from a pull request's opening to the bot's first finding or review card."""
    unavailable: int
    """Its pull requests with a card that says that it could not review."""
    cost: BotCost | None
    spans: list[BotSpan]


class PairDifference(Document):
    """Bot a's figure minus bot b's. The interval is widened for the number of pairs."""

    difference: float | None = None
    lower: float | None = None
    upper: float | None = None

    @property
    def sign(self) -> int:
        """1 if a is better beyond chance, -1 if b is, and otherwise 0."""
        return ((self.lower or 0) > 0) - ((self.upper or 0) < 0)


class BotPair(Document):
    a: str
    b: str
    prs: int
    yield_: PairDifference = Field(alias="yield")
    rate: PairDifference
    verdict: PairVerdict
    ahead: str | None = None
    more_prs: int | None = None
    """If too close: how many more shared pull requests would settle a gap of the size seen."""


class BotComparison(Saveable):
    schema_version: Literal[1] = 1
    since: date
    until: date
    repositories: list[str]
    made_up: bool
    teams_purged: int = 0
    """How many teams have been purged from it since it was saved."""
    prs: int
    """Merged pull requests opened in the window."""
    incomplete: list[str]
    """Why collection is incomplete. Unless it is empty, no bot is ranked."""
    skipped: int
    """Threads that could not be read."""
    proxy: str = PROXY
    bots: list[BotFigures]
    people: OwnerFigures
    pairs: list[BotPair]
    audit: ComparedAudit | None = None
    """For the bots whose compared findings a graded audit covers."""

    def file_name(self, extension: str) -> str:
        return f"compare-{self.until}.{extension}"
