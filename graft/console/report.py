"""What the pages draw of a report. It works from the document alone, so a saved one draws too."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from gate import explanations, rule
from gate.document import UNKNOWN, Accuracy, Gate, Report, Slice
from gate.eligibility import Standing
from gate.markdown.votes import SLICE_NAMES
from gate.rule import Step, Verdict
from graft.console import charts
from graft.console.review_time import ReviewTimeView
from graft.core.stats import MIN_CELL
from metrics.escaped import DefectRate

MOST_SLICES = 8
TONES = {Verdict.PASS: "good", Verdict.FAIL: "bad", Verdict.INSUFFICIENT_DATA: "wait"}
HEADLINES = {
    (Verdict.PASS, Step.LEAVE_ONE_OUT): "The bot is accurate enough",
    (Verdict.FAIL, Step.EARLY_FAIL): "The bot is clearly not accurate enough",
    (Verdict.FAIL, Step.COVERAGE): "Too many pull requests were not covered",
    (Verdict.FAIL, Step.ACCURACY): "The bot is not accurate enough",
    (Verdict.INSUFFICIENT_DATA, Step.MINIMUMS): "Too early to say",
    (Verdict.INSUFFICIENT_DATA, Step.COVERAGE): "Coverage is not known yet",
    (Verdict.INSUFFICIENT_DATA, Step.ACCURACY): "Too close to call",
    (Verdict.INSUFFICIENT_DATA, Step.LEAVE_ONE_OUT): "Too much rests on one voter",
}
STEPS = {
    Step.EARLY_FAIL: (
        "Not clearly bad",
        f"From {rule.EARLY_FAIL_VOTES} votes, the interval must reach {rule.TARGET_PERCENT}%.",
    ),
    Step.MINIMUMS: ("Enough evidence", "All five minimums must be met."),
    Step.COVERAGE: (
        "Coverage",
        f"{rule.COVERAGE_PERCENT}% of pull requests need a card and provenance.",
    ),
    Step.ACCURACY: (
        "Accuracy",
        f"At least {rule.TARGET_PERCENT}%. Under {rule.POINT_ESTIMATE_VOTES} votes, the interval "
        f"must clear {rule.LOWER_BOUND_FLOOR:.0%}.",
    ),
    Step.LEAVE_ONE_OUT: ("No single voice", "It must hold without the most active voter."),
}


class RuleStep(NamedTuple):
    title: str
    test: str
    state: str
    """`passed`, `decided` or `unreached`."""


class Breakdown(NamedTuple):
    key: str
    title: str
    slices: Sequence[Slice]
    left_out: int


class GateView:
    def __init__(self, report: Gate) -> None:
        self.report = report
        self.tone = TONES[report.verdict]
        self.headline = HEADLINES.get((report.verdict, report.decided_by), "")
        self.notices = explanations.notices(report)
        self.warnings = explanations.warning_texts(report)
        self.forecast = explanations.forecast_texts(report)
        self.scale = _scale([report.accuracy])

    @property
    def last_day(self) -> date:
        return self.report.until - timedelta(1)

    @property
    def lacks_minimums(self) -> bool:
        return self.report.decided_by == Step.MINIMUMS


class ReportView(GateView):
    report: Report

    @property
    def steps(self) -> Iterator[RuleStep]:
        state = "passed"
        for step in Step:
            if step == self.report.decided_by:
                yield RuleStep(*STEPS[step], "decided")
                state = "unreached"
            else:
                yield RuleStep(*STEPS[step], state)

    @cached_property
    def trend(self) -> charts.Trend | None:
        return charts.trend(self.report.by_day)

    @cached_property
    def team_scale(self) -> charts.Scale:
        return _scale([self.report.accuracy, *self.report.installations])

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        """The latest weeks. Of the others, the slices with the most votes against."""
        found = []
        for key, slices in self.report.breakdowns:
            if any(cell.label != UNKNOWN for cell in slices):
                worst = sorted(slices, key=lambda cell: -cell.down)
                shown = slices[-MOST_SLICES:] if key == "week" else worst[:MOST_SLICES]
                found.append(Breakdown(key, SLICE_NAMES[key], shown, len(slices) - len(shown)))
        return found

    @cached_property
    def breakdown_scale(self) -> charts.Scale:
        return _scale([cell for breakdown in self.breakdowns for cell in breakdown.slices])

    @property
    def dropped(self) -> list[tuple[str, str, int]]:
        counts = dict(self.report.dropped_votes)
        if self.report.votes_awaiting_sync:
            counts["awaiting_sync"] = self.report.votes_awaiting_sync
        return [(cause, Standing[cause.upper()].label, n) for cause, n in counts.items()]

    @property
    def gaps(self) -> dict[str, int]:
        covered = self.report.coverage
        return {"card": covered.prs - covered.cards, "provenance": covered.prs - covered.provenance}

    @cached_property
    def review_time(self) -> ReviewTimeView:
        return ReviewTimeView.of(self.report.review_time)

    @property
    def policy_outcomes(self) -> dict[str, int]:
        policy = self.report.policy
        counts = {
            "Would approve": policy.would_approve,
            "Would require review": policy.would_require,
            "Would block": policy.would_block,
            "No policy": policy.no_policy,
            "Policy invalid": policy.policy_invalid,
            "No verdict yet": policy.no_verdict,
        }
        return {name: count for name, count in counts.items() if count}

    @cached_property
    def defect_rates(self) -> dict[str, DefectRate]:
        escaped = self.report.escaped_defects
        rates = {"Pilot": escaped.pilot}
        if escaped.pilot_where_baselined and escaped.pilot_where_baselined != escaped.pilot:
            rates["Pilot, where there is a baseline"] = escaped.pilot_where_baselined
        if escaped.baseline:
            rates["Baseline"] = escaped.baseline
        return rates

    @property
    def defect_scale(self) -> charts.Scale:
        return charts.Scale(
            0, charts.round_up(max(r.upper or 0 for r in self.defect_rates.values()))
        )


def _scale(cells: Sequence[Accuracy]) -> charts.Scale:
    return charts.accuracy_scale(cell.lower for cell in cells if cell.n >= MIN_CELL)
