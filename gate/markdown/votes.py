"""The votes behind the verdict."""

from collections.abc import Iterator

from gate.document import Accuracy, Gate
from gate.eligibility import Eligibility
from gate.wording import figures, tables
from metrics.review_time.wording import TOO_FEW
from pilots.lib.markdown import escape, table
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import counted, percent


def render(report: Gate) -> str:
    blocks = ["## Accuracy", *_teams(report), "\n".join(f"- {line}" for line in _facts(report))]
    if report.accuracy.n:
        blocks += ["## Where accuracy is lost", *_slices(report)]
    return "\n\n".join(blocks)


def _teams(report: Gate) -> Iterator[str]:
    teams = tables.teams(report)
    rows = [(escape(team.name), team.sample) for team in teams.shown]
    yield table(
        ["Team", "Up", "Down", "Accuracy", "95% interval", "Pull requests", "Voters", "Days"],
        (
            [
                name,
                f"{row.up:,}",
                f"{row.down:,}",
                *_accuracy(row),
                f"{row.prs:,}",
                row.voters,
                row.days,
            ]
            for name, row in [*rows, ("**All**", report.accuracy)]
        ),
    )
    if left_out := figures.about_votes(report)["teams_left_out"]:
        yield left_out


def _accuracy(cell: Accuracy) -> list[str]:
    if cell.accuracy is None or cell.lower is None or cell.upper is None or cell.n < MIN_CELL:
        return [TOO_FEW, ""]
    return [percent(cell.accuracy), f"{percent(cell.lower)} to {percent(cell.upper)}"]


def _facts(report: Gate) -> Iterator[str]:
    says, coverage = figures.about_votes(report), report.coverage
    for name in ("confidence", "by_card", "participation"):
        if says[name]:
            yield f"{name.replace('_', ' ').capitalize()}: {says[name]}"
    yield (
        f"Coverage: of {counted(coverage.prs, 'pull request')} opened, {coverage.cards:,} showed "
        f"a card and {coverage.provenance:,} have provenance."
    )
    if says["repositories_left_out"]:
        yield escape(says["repositories_left_out"])
    reactions, buttons = report.votes_by_source.reaction, report.votes_by_source.button
    yield f"Sources: {counted(reactions, 'reaction')}, {counted(buttons, 'button vote')}."
    dropped = (
        f"{count:,} {Eligibility[cause.upper()].label}" for cause, count in report.dropped_votes
    )
    yield f"Dropped votes: {', '.join(dropped)}."
    if says["other_thumbs"]:
        yield says["other_thumbs"]
    if allowed := report.allow_list:
        yield f"Allow-list: {counted(allowed.count, 'user id')}, SHA-256 `{allowed.sha256}`."


def _slices(report: Gate) -> Iterator[str]:
    breakdowns = tables.breakdowns(report)
    yield table(
        ["By", "", "Votes", "Accuracy", "95% interval"],
        (
            [breakdown.title, escape(cell.label), f"{cell.n:,}", *_accuracy(cell)]
            for breakdown in breakdowns
            for cell in breakdown.slices
        ),
    )
    if left_out := sum(breakdown.left_out for breakdown in breakdowns):
        yield f"The JSON has {counted(left_out, 'more row')}: older, or with fewer downs."
