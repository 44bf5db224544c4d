"""The report's JSON schema. The Markdown and the console render this document and nothing else.

A list item about one team must have its id in `installation`, or a purge will not remove it.
"""

from datetime import date, timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self

from gate.forecast import Forecast
from gate.models import TeamBy
from gate.reasons import Minimum, Reason
from gate.rule import Score, Step, Verdict
from gate.saved.wording import Saveable, SavedWording
from metrics.review_time.comparison import ReviewTime
from metrics.side_metrics import SideMetrics
from pilots.lib.validation import Document

UNKNOWN = "unknown"
"""The label of a slice whose column is empty."""

REPORT_WORDING = SavedWording()

# Keep retired codes in this list, because saved reports still hold them.
WarningCode = Literal[
    "low_coverage",
    "empty_allow_list",
    "unnamed_bot",
    "dominant_voter",
    "fragile_pass",
    "sources_disagree",
    "watched_votes",
    "votes_awaiting_sync",
    "sync_behind",
    "sync_too_recent",
]


class Accuracy(Document):
    """Eligible votes, and their Wilson interval at 95%."""

    up: int
    down: int
    n: int
    accuracy: float | None
    lower: float | None
    upper: float | None

    @classmethod
    def of(cls, score: Score, **more: Any) -> Self:
        accuracy, lower, upper = (score.accuracy, *score.interval) if score.n else [None] * 3
        return cls(
            **score._asdict(), n=score.n, accuracy=accuracy, lower=lower, upper=upper, **more
        )


class Sample(Accuracy):
    prs: int
    voters: int
    days: int


class TeamSample(Sample):
    id: int
    installation: int
    account: str


class RepositorySample(Sample):
    id: int
    installation: int
    full_name: str


class Slice(Accuracy):
    label: str
    installation: int | None = None
    """The team's id, if all of the slice's votes are from one team."""


class Dimension(NamedTuple):
    title: str
    column: str | None = None
    """A text column, as a lookup from `Vote`. With none, `breakdowns()` derives the labels."""


class Breakdowns(Document):
    # One line here adds a breakdown to the tally, JSON, Markdown, page and drill-down.
    # Add its key to `REPORT_UPGRADES` too, so that saved reports still open.
    source: Annotated[list[Slice], Dimension("Source", "source")]
    repository: Annotated[list[Slice], Dimension("Repository")]
    model: Annotated[list[Slice], Dimension("Model", "card__model")]
    risk: Annotated[list[Slice], Dimension("Risk", "card__risk")]
    author_kind: Annotated[list[Slice], Dimension("Author", "card__change__author_kind")]
    week: Annotated[list[Slice], Dimension("Week of")]


DIMENSIONS: dict[str, Dimension] = {
    name: field.metadata[0] for name, field in Breakdowns.model_fields.items()
}


class DayOfVotes(Document):
    day: date
    up: int
    down: int


class VotesBySource(Document):
    reaction: int
    button: int


class DroppedVotes(Document):
    card_not_ok: int
    author: int
    bot_or_agent: int
    not_reviewer: int


class Thumbs(Document):
    up: int
    down: int


class NamedRepository(Document):
    id: int
    installation: int
    full_name: str


class CoverageCounts(Document):
    prs: int
    cards: int
    provenance: int


class CardAccuracy(Document):
    """Cards with an eligible vote, by what most of their votes said."""

    cards: int
    accurate: int
    inaccurate: int
    tied: int
    accuracy: float | None


class Participation(Document):
    """Of the cards made and displayed in the window, those with an eligible vote."""

    displayed: int
    voted_on: int
    share: float | None


class Confidence(Document):
    """The interval with pull requests as clusters."""

    lower: float | None
    upper: float | None
    effective_n: float | None


class Fingerprint(Document):
    count: int
    sha256: str


class TeamFingerprint(Fingerprint):
    installation: int


class AllowListUsed(Fingerprint):
    """The ids of all the teams' parts together."""

    parts: list[TeamFingerprint] | None
    """Each team's part of a stored list. Null where all the ids apply to every team."""


class MissingData(Document):
    """One kind of data that one team lacks, and how to collect it."""

    code: str
    installation: int
    account: str
    message: str
    remedy: str
    job: str | None
    """The kind of job that fetches it, if one can."""
    job_since: date | None
    """The day that the job must go back to, if it needs one."""


class Heading(Saveable):
    """What the report is about, and its answer."""

    schema_version: Literal[1] = 1
    since: date
    until: date
    requested_until: date | None
    """Set if `until` was asked for in the future. `until` is then the day after the report's."""
    pilot: str | None
    bot: str | None
    """The name of the bot that is judged. Null if none has a card, or the report predates names."""
    repositories_left_out: list[NamedRepository]
    """The teams' repositories in which the bot is not switched on. They are in no figure."""
    made_up: bool
    team_by: TeamBy
    verdict: Verdict
    decided_by: Step
    reasons: list[Reason]
    lacks_votes: bool
    """There is no verdict, and too few votes. `graft compare` needs none."""
    provisional: bool
    """Whether data is missing. The verdict is then INSUFFICIENT DATA."""
    missing: list[MissingData]
    complete_until: date | None
    """The latest `until` for which no data is missing, if there is one."""
    warnings: list[WarningCode]
    forecast: Forecast | None
    minimums: list[Minimum]
    teams_purged: int = 0
    """How many teams were purged since the report was saved. The totals still include them."""

    @property
    def last_day(self) -> date:
        return self.until - timedelta(1)


class Votes(Document):
    accuracy: Sample
    confidence: Confidence
    installations: list[TeamSample]
    repositories: list[RepositorySample]
    """Empty unless each repository counts as a team."""
    votes_by_source: VotesBySource
    votes_reported: Thumbs | None
    """The eligible votes that the bot reported itself. Null if the report predates the count."""
    dropped_votes: DroppedVotes
    votes_awaiting_sync: int
    thumbs_not_on_a_card: Thumbs | None
    """People's thumbs on the bot's other comments. They are not votes."""
    top_voter_share: float | None
    card_accuracy: CardAccuracy
    participation: Participation
    coverage: CoverageCounts
    allow_list: AllowListUsed | None
    breakdowns: Breakdowns
    by_day: list[DayOfVotes]


class Gate(Votes, Heading):
    """The verdict and the votes behind it, without the side metrics."""


class Report(SideMetrics, Gate):
    review_time: ReviewTime
    shared_repositories: list[NamedRepository]
    """Another bot also ran in these, so review time and defects cannot be credited to this one."""

    def file_name(self, extension: str, *, with_bot: bool = False) -> str:
        bot = f"-{self.bot}" if with_bot else ""
        return f"gate-{self.requested_until or self.until}{bot}.{extension}"
