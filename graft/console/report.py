"""Template context for a report. It reads only the document, so saved reports use it too."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate import rule, thresholds
from gate.document import Accuracy, Gate, MissingData, Report
from gate.eligibility import Eligibility
from gate.rule import Step, Verdict
from gate.wording import figures, review_time, tables, verdict
from graft.console import charts
from graft.console.review_time import ReviewTimeView
from metrics.review_time.wording import TOO_FEW
from pilots.completeness.catch_up import is_automatic
from pilots.lib.stats import MIN_CELL

TARGET = f"{thresholds.TARGET_PERCENT}%"
QUEUED = "The console is collecting this."
TONES = {Verdict.PASS: "good", Verdict.FAIL: "bad", Verdict.INSUFFICIENT_DATA: "wait"}
STEPS = {
    Step.EARLY_FAIL: (
        "Not clearly bad",
        f"From {thresholds.EARLY_FAIL_VOTES} votes, {thresholds.MIN_VOTERS} voters and "
        f"{thresholds.MIN_TEAMS} teams, the interval must reach {TARGET}.",
    ),
    Step.MINIMUMS: ("Enough evidence", "All five minimums must be met."),
    Step.COVERAGE: (
        "Coverage",
        f"{thresholds.COVERAGE_PERCENT}% of pull requests need a card, "
        "and to be known as an agent’s or a person’s.",
    ),
    Step.ACCURACY: (
        "Accuracy",
        f"At least {TARGET}. Under {thresholds.POINT_ESTIMATE_VOTES} votes, the interval "
        f"must clear {thresholds.LOWER_BOUND_PERCENT}%.",
    ),
    Step.LEAVE_ONE_OUT: (
        "No single voice",
        "It must hold without the most active voter, and not rest on the bot's word.",
    ),
}


class RuleStep(NamedTuple):
    title: str
    test: str
    state: str
    """`passed`, `skipped`, `decided` or `unreached`."""
    why_skipped: str = ""


class GateView:
    def __init__(self, report: Gate) -> None:
        self.report = report
        self.tone = TONES[report.verdict]
        self.headline = verdict.headline(report)
        self.reported = verdict.reported_votes(report)
        self.notices = verdict.notices(report)
        self.warnings = verdict.warning_texts(report)
        self.forecast = verdict.forecast_texts(report)
        self.scale = _scale([report.accuracy])
        self.lacks_minimums = report.decided_by == Step.MINIMUMS

    @property
    def missing(self) -> list[tuple[MissingData, str]]:
        """Each gap with its remedy. Where the console has queued the job, it says that instead."""
        return [(gap, _remedy(gap)) for gap in self.report.missing]


class ReportView(GateView):
    report: Report
    thresholds, too_few, indicative = thresholds, TOO_FEW, review_time.INDICATIVE

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.trend = charts.trend(report.by_day)
        self.teams = tables.teams(report)
        self.team_scale = _scale([report.accuracy, *(team.sample for team in self.teams.shown)])
        self.breakdowns = tables.breakdowns(report)
        self.breakdown_scale = _scale([cell for each in self.breakdowns for cell in each.slices])
        times = report.review_time
        self.review_time = ReviewTimeView(review_time.groups(times), times.agent_standing)
        self.not_compared = list(review_time.not_compared(times))
        self.days_unread = review_time.days_unread(times)
        self.policy_outcomes = tables.policy_outcomes(report.policy)
        self.defect_rates = tables.defect_rates(report.escaped_defects)
        self.says = figures.about_figures(report)

    @property
    def steps(self) -> Iterator[RuleStep]:
        state = "unreached" if self.report.provisional else "passed"
        for step in STEPS:
            if step == self.report.decided_by:
                yield RuleStep(*STEPS[step], "decided")
                state = "unreached"
            elif state == "unreached":
                yield RuleStep(*STEPS[step], state)
            elif step == Step.EARLY_FAIL and (lack := self._early_fail_lacks()):
                yield RuleStep(*STEPS[step], "skipped", f"Too few {lack}")
            else:
                yield RuleStep(*STEPS[step], state)

    def _early_fail_lacks(self) -> str | None:
        votes = self.report.accuracy
        teams = sum(team.sample.n > 0 for team in self.teams.shown)
        # Count purged teams too: a saved report loses their rows, but keeps their votes.
        teams += self.report.teams_purged * (votes.n > sum(t.sample.n for t in self.teams.shown))
        return rule.early_fail_lacks(votes.n, votes.voters, teams)

    @property
    def dropped(self) -> list[tuple[str, str, int]]:
        counts = dict(self.report.dropped_votes)
        if self.report.votes_awaiting_sync:
            counts["awaiting_sync"] = self.report.votes_awaiting_sync
        return [(cause, Eligibility[cause.upper()].label, n) for cause, n in counts.items()]

    @property
    def gaps(self) -> dict[str, int]:
        covered = self.report.coverage
        return {"card": covered.prs - covered.cards, "provenance": covered.prs - covered.provenance}

    @property
    def defect_scale(self) -> charts.Scale:
        return charts.Scale(
            0, charts.round_up(max(r.upper or 0 for r in self.defect_rates.values()))
        )


def _remedy(gap: MissingData) -> str:
    if is_automatic(gap.job, gap.job_since):
        return QUEUED
    if gap.job_since:
        return f"Add a pilot that starts on {gap.job_since}, and the console reads back that far."
    return gap.remedy


def _scale(cells: Sequence[Accuracy]) -> charts.Scale:
    return charts.accuracy_scale(cell.lower for cell in cells if cell.n >= MIN_CELL)
