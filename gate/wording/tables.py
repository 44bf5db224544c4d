"""The rows of the report's tables, shared by the Markdown and the console."""

from collections.abc import Sequence
from typing import NamedTuple

from gate.document import DIMENSIONS, UNKNOWN, Gate, Sample, Slice
from gate.models import TeamBy
from metrics.escaped_defects import DefectRate, EscapedDefects
from metrics.side_metrics import PolicyMetrics
from pilots.models.cards import PolicyOutcome

MOST_REPOSITORIES = 20
MOST_SLICES = 8


class TeamRow(NamedTuple):
    name: str
    sample: Sample
    installation: int
    repository: int | None = None


class Teams(NamedTuple):
    shown: list[TeamRow]
    left_out: int = 0


class Breakdown(NamedTuple):
    key: str
    title: str
    slices: Sequence[Slice]
    left_out: int


def teams(report: Gate) -> Teams:
    """A row for each team. If repositories count as teams, only those with the most votes."""
    if report.team_by == TeamBy.INSTALLATION:
        return Teams([TeamRow(team.account, team, team.id) for team in report.installations])
    busiest = sorted(report.repositories, key=lambda row: -row.n)[:MOST_REPOSITORIES]
    shown = [TeamRow(row.full_name, row, row.installation, row.id) for row in busiest]
    return Teams(shown, len(report.repositories) - len(shown))


def breakdowns(report: Gate) -> list[Breakdown]:
    """The slices to show: the latest weeks, and otherwise those with the most down votes."""
    found = []
    for key, slices in report.breakdowns:
        if any(cell.label != UNKNOWN for cell in slices):
            worst = sorted(slices, key=lambda cell: -cell.down)
            shown = slices[-MOST_SLICES:] if key == "week" else worst[:MOST_SLICES]
            found.append(Breakdown(key, DIMENSIONS[key].title, shown, len(slices) - len(shown)))
    return found


def policy_outcomes(policy: PolicyMetrics) -> dict[str, int]:
    counts = {outcome.label: getattr(policy, outcome) for outcome in PolicyOutcome}
    counts["No verdict yet"] = policy.no_verdict
    return {name: count for name, count in counts.items() if count}


def defect_rates(escaped: EscapedDefects) -> dict[str, DefectRate]:
    rates = {"Pilot": escaped.pilot}
    if escaped.pilot_where_baselined and escaped.pilot_where_baselined != escaped.pilot:
        rates["Pilot, repositories with a baseline"] = escaped.pilot_where_baselined
    if escaped.baseline:
        rates["Baseline"] = escaped.baseline
    return rates
