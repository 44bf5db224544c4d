"""The decision memo: the figures, how sure they are and the cost, for a reader outside the team."""

from gate.audit import wording
from gate.audit.document import ComparedAudit
from gate.compare import answer as words
from gate.compare.document import COMPARISON_WORDING, BotComparison, BotCost
from gate.compare.formats import dollars, whole_percent
from pilots.lib.wording import counted


@COMPARISON_WORDING.keep("memo")
def memo(comparison: BotComparison) -> list[list[str]]:
    """The memo's sections, each as a heading and a short text. They follow the answer."""
    if not any(bot.findings for bot in comparison.bots):
        return []
    return [
        ["The evidence", _main_figures(comparison)],
        ["How sure", _certainty(comparison)],
        ["The cost", cost_sentences(comparison)],
        ["What it cannot say", _limits(comparison)],
    ]


@COMPARISON_WORDING.keep("audit")
def audit_answer(comparison: BotComparison) -> str:
    """A sentence on the audit's result. A conflict with the ranking takes precedence."""
    if (audit := comparison.audit) is None:
        return ""
    ahead = {frozenset((pair.a, pair.b)): pair.ahead for pair in comparison.pairs}
    wins: list[str] = []
    against: list[str] = []
    for pair in audit.pairs:
        if pair.higher:
            lower = pair.b if pair.higher == pair.a else pair.a
            clause = f"{pair.higher} has a higher share worth fixing than {lower}"
            disagrees = ahead.get(frozenset((pair.a, pair.b))) == lower
            (against if disagrees else wins).append(clause)
    if against:
        return f"But the audit points the other way: {'; '.join(against)}."
    if len(wins) > words.MOST_PAIRS_NAMED:
        return f"The audit separates {len(wins)} of {counted(len(audit.pairs), 'pair')} of bots."
    if wins:
        return f"In the audit, {'; '.join(wins)}."
    is_tested = any(pair.comparable for pair in audit.pairs)
    return "The audit does not separate the bots." if is_tested else ""


def cost_sentences(comparison: BotComparison) -> str:
    if not any(bot.cost for bot in comparison.bots):
        return "Unknown: no bot has a price, or a priced report of its spend."
    return "\n".join(_cost(bot.name, bot.cost) for bot in comparison.bots)


def _main_figures(comparison: BotComparison) -> str:
    acted = ", ".join(
        f"{bot.name} {whole_percent(bot.acted_on.rate)} of {bot.findings:,}"
        for bot in comparison.bots
        if bot.findings
    )
    if comparison.people.findings:
        acted += f", and people {whole_percent(comparison.people.acted_on.rate)}"
    text = f"On {counted(comparison.prs, 'merged pull request')}, findings acted on: {acted}."
    if not (audit := comparison.audit):
        return text
    worth = ", ".join(f"{bot.name} {wording.share_text(bot.worth_fixing)}" for bot in audit.bots)
    graded = counted(sum(bot.graded for bot in audit.bots), "finding")
    return f"{text}\nWorth fixing, from {graded} graded in {_audit_names(audit)}: {worth}."


def _audit_names(audit: ComparedAudit) -> str:
    return f"the audit{'s' if len(audit.names) > 1 else ''} {', '.join(audit.names)}".strip()


def _certainty(comparison: BotComparison) -> str:
    if comparison.incomplete:
        return "Not at all, until collection is complete."
    ranges = "Each bot’s range is a 95% interval."
    if any(pair.ahead for pair in comparison.pairs):
        return f"Among equal bots, under 1 report in 20 would name any as ahead. {ranges}"
    if words.comparable_pairs(comparison):
        return f"No bot is clearly better on balance, which does not make them equal. {ranges}"
    return ranges if len(comparison.bots) == 1 else f"The bots share too little to rank. {ranges}"


def _cost(name: str, cost: BotCost | None) -> str:
    if cost is None:
        return f"{name}: no price, or only part of one."
    parts = [f"{dollars(cost.per_year)} a year"]
    if cost.per_acted_on is not None:
        parts.append(f"{dollars(cost.per_acted_on)} for each finding acted on")
    if cost.per_worth_fixing is not None:
        least, most = cost.per_worth_fixing_lower, cost.per_worth_fixing_upper
        limits = f"{dollars(least)} to {dollars(most)}" if most else f"at least {dollars(least)}"
        exact = least == most or not cost.usd
        each = f"{dollars(cost.per_worth_fixing)} for each worth fixing"
        parts.append(each if exact else f"{each} ({limits})")
    return f"{name}: {', '.join(parts)}."


def _limits(comparison: BotComparison) -> str:
    audited = {bot.name for bot in comparison.audit.bots} if comparison.audit else set()
    others = [bot.name for bot in comparison.bots if bot.findings and bot.name not in audited]
    limits = (
        "What the bots missed, whether their summaries helped, or how they would do on other "
        "repositories or with other settings."
    )
    if not others:
        return f"{limits} “Worth fixing” is the graders’ opinion."
    whose = f"the findings of {', '.join(others)}" if audited else "these findings"
    return f"Whether {whose} were right or worth fixing: no graded audit covers them. {limits}"
