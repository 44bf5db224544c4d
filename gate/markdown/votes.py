"""The votes behind the verdict."""

from collections.abc import Iterator

from gate.document import UNKNOWN, Accuracy, Gate, Sample, Slice
from gate.eligibility import Standing
from graft.core.markdown import escape, table
from graft.core.stats import MIN_CELL
from graft.core.wording import counted, percent

MOST_SLICES = 8
SLICE_NAMES = {
    "source": "Source",
    "repository": "Repository",
    "model": "Model",
    "risk": "Risk",
    "author_kind": "Author",
    "week": "Week of",
}


def render(report: Gate) -> str:
    blocks = ["## Accuracy", _teams(report), "\n".join(f"- {line}" for line in _facts(report))]
    if report.accuracy.n:
        blocks += ["## Where accuracy is lost", *_slices(report)]
    return "\n\n".join(blocks)


def _teams(report: Gate) -> str:
    rows: list[tuple[str, Sample]] = [(escape(team.account), team) for team in report.installations]
    return table(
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


def _accuracy(cell: Accuracy) -> list[str]:
    if cell.accuracy is None or cell.lower is None or cell.upper is None or cell.n < MIN_CELL:
        return [f"n<{MIN_CELL}", ""]
    return [percent(cell.accuracy), f"{percent(cell.lower)} to {percent(cell.upper)}"]


def _facts(report: Gate) -> Iterator[str]:
    confidence, cards, coverage = report.confidence, report.card_accuracy, report.coverage
    if confidence.lower is not None and confidence.upper is not None:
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
        f"{count:,} {Standing[cause.upper()].label}" for cause, count in report.dropped_votes
    )
    yield f"Dropped votes: {', '.join(dropped)}."
    if allowed := report.allow_list:
        yield f"Allow-list: {counted(allowed.count, 'user id')}, SHA-256 `{allowed.sha256}`."


def _slices(report: Gate) -> list[str]:
    rows, left_out = [], 0
    for key, slices in report.breakdowns:
        if [cell.label for cell in slices] == [UNKNOWN]:
            continue
        shown = slices[-MOST_SLICES:] if key == "week" else sorted(slices, key=_loss)[:MOST_SLICES]
        left_out += len(slices) - len(shown)
        rows += [
            [SLICE_NAMES[key], escape(cell.label), f"{cell.n:,}", *_accuracy(cell)]
            for cell in shown
        ]
    blocks = [table(["By", "", "Votes", "Accuracy", "95% interval"], rows)]
    if left_out:
        blocks.append(f"The JSON has {counted(left_out, 'more row')}: older, or with fewer downs.")
    return blocks


def _loss(cell: Slice) -> int:
    return -cell.down
