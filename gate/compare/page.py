"""The comparison as HTML. The console includes `compare/body.html` with the same context."""

from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from gate.audit import wording
from gate.audit.document import AuditFigures
from gate.compare import answer as words
from gate.compare import charts, formats, memo
from gate.compare.document import (
    ActedOnRate,
    BotComparison,
    BotFigures,
    BotPair,
    OwnerFigures,
    PairVerdict,
)
from gate.compare.pairs import MIN_SHARED_PRS
from gate.saved.details import SaveDetails
from pilots.findings.outcomes import FindingOutcome

STYLESHEET = "console/compare.css"

FindingsLink = Callable[[str | None, Mapping[str, str]], str]
"""Gives the URL of the findings behind a count, from a bot's name (None for people) and filters.

The filters are `outcome`, `severity`, `week` and `alone`. Without `outcome`, it means all the
findings on merged pull requests.
"""


class LinkedCount(NamedTuple):
    text: str
    url: str = ""


def render_page(comparison: BotComparison, details: SaveDetails | None = None) -> str:
    """One self-contained page, which loads nothing."""
    styles = Path(str(finders.find(STYLESHEET))).read_text(encoding="utf-8")
    return render_to_string(
        "compare/page.html", {"view": page_view(comparison), "styles": styles, "details": details}
    )


def page_view(comparison: BotComparison, link: FindingsLink | None = None) -> dict[str, Any]:
    """The `view` context for the templates in `compare/`. With `link`, counts become links."""
    owners: list[OwnerFigures] = [*comparison.bots, comparison.people]
    mondays = sorted(week.week for owner in owners for week in owner.weeks) or [comparison.since]
    rows = [_owner_row(owner, link, mondays[0], mondays[-1]) for owner in owners]
    pairs = words.comparable_pairs(comparison)
    yields = charts.gap_whiskers([pair.yield_ for pair in pairs])
    rates = charts.gap_whiskers([pair.rate for pair in pairs])
    return {
        "comparison": comparison,
        "answer": words.answer(comparison),
        "audit_answer": memo.audit_answer(comparison),
        "memo": memo.memo(comparison),
        "audit": comparison.audit and audit_view(comparison.audit),
        "scope": words.scope_line(comparison),
        "caveats": words.caveats(comparison),
        "owners": rows,
        "bots": rows[:-1],
        "people": rows[-1],
        "outcomes": charts.RATED_OUTCOMES,
        "has_cost": any(bot.cost for bot in comparison.bots),
        "first_week": formats.day_text(mondays[0]),
        "last_week": formats.day_text(mondays[-1]) if mondays[-1] > mondays[0] else "",
        "has_findings": any(owner.findings for owner in owners),
        "pairs": list(map(_pair_row, pairs, yields, rates)),
        "not_comparable": [p for p in comparison.pairs if p.verdict == PairVerdict.NOT_COMPARABLE],
        "min_shared_prs": MIN_SHARED_PRS,
    }


def _owner_row(
    owner: OwnerFigures, link: FindingsLink | None, first: date, last: date
) -> dict[str, Any]:
    name = owner.name if isinstance(owner, BotFigures) else None

    def count(number: int, **filters: str) -> LinkedCount:
        return LinkedCount(f"{number:,}", link(name, filters) if link and number else "")

    columns = charts.week_columns(owner, first, last)
    row = {
        "name": name or "People",
        "is_people": name is None,
        "findings": count(owner.findings),
        "rate": formats.whole_percent(owner.acted_on.rate),
        "interval": formats.interval_text(owner),
        "whisker": charts.rate_whisker(owner.acted_on),
        "segments": charts.outcome_segments(owner),
        "outcomes": [
            (outcome.label, count(owner.outcomes[outcome], outcome=outcome))
            for outcome in (*charts.RATED_OUTCOMES, FindingOutcome.OPEN, FindingOutcome.ABANDONED)
        ],
        "weeks": [
            (column, count(week.findings, week=str(week.week)).url)
            for column, week in zip(columns, owner.weeks, strict=True)
        ],
    }
    return row | _bot_cells(owner, count) if isinstance(owner, BotFigures) else row


def _bot_cells(bot: BotFigures, count: Callable[..., LinkedCount]) -> dict[str, Any]:
    cost = bot.cost
    amounts = (
        (cost.usd, cost.per_acted_on, cost.per_year, cost.per_worth_fixing) if cost else [None] * 4
    )
    return {
        "prs": f"{bot.prs:,}",
        "per_100": formats.per_100_text(bot.outcomes[FindingOutcome.ACTED_ON], bot.prs),
        "alone": count(bot.alone, outcome=FindingOutcome.ACTED_ON, alone="1"),
        "first_comment": formats.minutes_text(bot.minutes_to_first_comment),
        "unavailable": f"{bot.unavailable:,}",
        "costs": [formats.dollars(usd) for usd in amounts],
        "severities": [
            {
                "findings": count(counts.findings, severity=level),
                "acted_on": count(counts.acted_on, severity=level, outcome=FindingOutcome.ACTED_ON),
                "share": round(100 * counts.acted_on / counts.findings, 2),
            }
            if counts.findings
            else None
            for level, counts in bot.by_severity.items()
        ],
    }


def _pair_row(
    pair: BotPair, by_yield: charts.Whisker | None, by_rate: charts.Whisker | None
) -> dict[str, Any]:
    note = words.pair_note(pair)
    return {
        "pair": pair,
        "prs": f"{pair.prs:,}",
        "verdict": f"{pair.ahead} is ahead" if pair.ahead else pair.verdict.label,
        "note": note,
        "measures": [
            ("Acted on per 100 PRs", by_yield, formats.gap_text(pair.yield_), pair.yield_.sign),
            ("Share acted on, points", by_rate, formats.gap_text(pair.rate, 100), pair.rate.sign),
        ],
    }


def audit_view(figures: AuditFigures) -> dict[str, Any]:
    """The context for `compare/audit.html`."""
    return {
        "progress": wording.progress_sentence(figures),
        "bots": [
            {
                "name": bot.name,
                "graded": f"{bot.graded:,} of {bot.findings:,}",
                "worth_fixing": wording.share_text(bot.worth_fixing),
                "wrong": wording.share_text(bot.wrong),
                "whisker": charts.rate_whisker(ActedOnRate(**dict(bot.worth_fixing))),
            }
            for bot in figures.bots
        ],
        "notes": [*map(wording.pair_sentence, figures.pairs), *wording.audit_notes(figures)],
    }
