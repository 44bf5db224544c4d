"""The votes behind the verdict."""

from collections.abc import Iterator

from gate import tables
from gate.document import Accuracy, Gate
from gate.eligibility import Eligibility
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
    if teams.left_out:
        yield f"The JSON has {counted(teams.left_out, 'more team')}, with no more votes than these."


def _accuracy(cell: Accuracy) -> list[str]:
    if cell.accuracy is None or cell.lower is None or cell.upper is None or cell.n < MIN_CELL:
        return [f"n<{MIN_CELL}", ""]
    return [percent(cell.accuracy), f"{percent(cell.lower)} to {percent(cell.upper)}"]


def _facts(report: Gate) -> Iterator[str]:
    confidence, cards, coverage = report.confidence, report.card_accuracy, report.coverage
    if report.accuracy.n >= MIN_CELL and confidence.lower is not None and confidence.upper:
        yield (
            f"Confidence: allowing for agreement within a pull request, accuracy is "
            f"{percent(confidence.lower)} to {percent(confidence.upper)}, as from "
            f"{confidence.effective_n:,.0f} independent votes."
        )
    if cards.accuracy is not None:
        yield (
            f"By card: most voters found {cards.accurate:,} of {counted(cards.cards, 'card')} "
            f"accurate ({percent(cards.accuracy)}), and were evenly split on {cards.tied:,}."
        )
    if (taking_part := report.participation).share is not None:
        yield (
            f"Participation: {taking_part.voted_on:,} of "
            f"{counted(taking_part.displayed, 'displayed card')} got an eligible vote "
            f"({percent(taking_part.share)})."
        )
    yield (
        f"Coverage: of {counted(coverage.prs, 'pull request')} opened, {coverage.cards:,} showed "
        f"a card and {coverage.provenance:,} have provenance."
    )
    reactions, buttons = report.votes_by_source.reaction, report.votes_by_source.button
    yield f"Sources: {counted(reactions, 'reaction')}, {counted(buttons, 'button vote')}."
    dropped = (
        f"{count:,} {Eligibility[cause.upper()].label}" for cause, count in report.dropped_votes
    )
    yield f"Dropped votes: {', '.join(dropped)}."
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
