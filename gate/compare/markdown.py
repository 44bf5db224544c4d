"""The comparison as Markdown: the answer, one table, and short notes."""

from gate.audit.wording import figures_markdown
from gate.compare import answer as words
from gate.compare import formats, memo
from gate.compare.document import (
    COMPARISON_WORDING,
    BotComparison,
    BotFigures,
    BotPair,
    OwnerFigures,
)
from pilots.findings.outcomes import FindingOutcome
from pilots.lib.markdown import escape, escape_around_commands, table
from pilots.lib.wording import money


@COMPARISON_WORDING.keep("markdown")
def render_markdown(comparison: BotComparison) -> str:
    headline, detail = words.answer(comparison)
    detail = f"{detail} {memo.audit_answer(comparison)}".strip()
    blocks = [f"**{escape(headline)}** {escape_around_commands(detail)}".strip()]
    if comparison.bots or comparison.people.findings:
        blocks.append(_table(comparison))
    pairs = words.comparable_pairs(comparison)
    if len(pairs) == 1:  # the answer already states this pair's verdict
        blocks.append(_gaps(pairs[0]))
    elif pairs:
        items = (f"- {escape(words.pair_clause(pair))}.\n  {_gaps(pair)}" for pair in pairs)
        blocks.append("\n".join(items))
    if comparison.audit:
        blocks += figures_markdown(comparison.audit)
    if any(bot.cost for bot in comparison.bots):
        costs = memo.cost_sentences(comparison).splitlines()
        blocks.append("\n".join(f"- {escape(line)}" for line in costs))
    blocks.append(escape(words.scope_line(comparison)))
    blocks += map(escape, words.caveats(comparison))
    return "\n\n".join(blocks) + "\n"


def _table(comparison: BotComparison) -> str:
    header = ["Reviewer", "PRs", "Findings", "Acted on (95%)", "Per 100 PRs", "Rejected", "Ignored"]
    rows = [_row(escape(bot.name), bot.prs, bot) for bot in comparison.bots]
    rows.append(_row("People", comparison.prs, comparison.people))
    if any(bot.cost for bot in comparison.bots):
        header.append("USD per acted on")
        for row, cost in zip(rows, [*map(_cost, comparison.bots), "–"], strict=True):
            row.append(cost)
    return table(header, rows)


def _row(name: str, prs: int, owner: OwnerFigures) -> list[str]:
    rate = formats.whole_percent(owner.acted_on.rate)
    return [
        name,
        f"{prs:,}",
        f"{owner.findings:,}",
        f"{rate} ({formats.interval_text(owner)})" if owner.findings else rate,
        formats.per_100_text(owner.outcomes[FindingOutcome.ACTED_ON], prs),
        f"{owner.outcomes[FindingOutcome.REJECTED]:,}",
        f"{owner.outcomes[FindingOutcome.IGNORED]:,}",
    ]


def _cost(bot: BotFigures) -> str:
    each = bot.cost.per_acted_on if bot.cost else None
    return "–" if each is None else money(each)


def _gaps(pair: BotPair) -> str:
    gaps = [f"{formats.gap_text(pair.yield_)} acted on per 100 PRs"]
    if pair.rate.difference is not None:
        gaps.append(f"{formats.gap_text(pair.rate, 100)} points of share")
    names = f"{escape(pair.a)} minus {escape(pair.b)}"
    return f"On {pair.prs:,} shared PRs, {names}: {', '.join(gaps)}."
