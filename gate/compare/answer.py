"""The comparison in words, as plain text. The Markdown and the pages share these sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from gate.compare.document import (
    COMPARISON_WORDING,
    BotComparison,
    BotPair,
    OwnerFigures,
    PairVerdict,
)
from gate.compare.formats import day_text, per_100_text, whole_percent
from gate.compare.pairs import MIN_SHARED_PRS
from pilots.lib.wording import counted

MOST_PAIRS_NAMED = 2
OUT_OF_REACH = 100_000
"""Above this many more pull requests, say that the gap is tiny and give no forecast."""


class ComparisonAnswer(NamedTuple):
    headline: str
    detail: str = ""


def answer(comparison: BotComparison) -> ComparisonAnswer:
    """Say which bot is ahead, in one sentence or two."""
    return ComparisonAnswer(*_answer(comparison))  # a saved answer comes back as a list


@COMPARISON_WORDING.keep("answer")
def _answer(comparison: BotComparison) -> ComparisonAnswer:
    bots = comparison.bots
    if comparison.incomplete:
        return ComparisonAnswer(
            "No bot is ranked, because collection is incomplete.",
            _sentence(comparison.incomplete, capital=True),
        )
    if not any(any(bot.outcomes.values()) for bot in bots):
        nobody = "No compared bot" if bots else "No bot"
        return ComparisonAnswer(
            f"{nobody} has commented on the code in these pull requests.",
            "Try an earlier start, or a repository where a review bot is switched on.",
        )
    if len(bots) == 1:
        return ComparisonAnswer(
            f"There is only one bot, {bots[0].name}, so none is ranked.",
            _against_people(bots[0], comparison.people),
        )
    if not (pairs := comparable_pairs(comparison)):
        return ComparisonAnswer(
            f"No bot is ranked, because no two share {MIN_SHARED_PRS} merged pull requests.",
            f"The most that two share is {max(pair.prs for pair in comparison.pairs):,}.",
        )
    return _ranking(comparison, pairs)


def comparable_pairs(comparison: BotComparison) -> list[BotPair]:
    return [pair for pair in comparison.pairs if pair.verdict != PairVerdict.NOT_COMPARABLE]


def _ranking(comparison: BotComparison, pairs: Sequence[BotPair]) -> ComparisonAnswer:
    names = [bot.name for bot in comparison.bots]
    own = {name: [pair for pair in pairs if name in (pair.a, pair.b)] for name in names}
    beaten = {name: [_rival(p, name) for p in own[name] if p.ahead == name] for name in names}
    behind = {loser for losers in beaten.values() for loser in losers}
    # Report only the unbeaten bots, since the reader is choosing among those.
    leaders = [name for name in names if beaten[name] and name not in behind]
    undecided = [pair for pair in pairs if not {pair.a, pair.b} & behind]

    winners: defaultdict[str, list[str]] = defaultdict(list)
    for name in leaders:
        winners[_joined(beaten[name])].append(name)
    wins = [
        f"{_joined(group)} {'is' if len(group) == 1 else 'are'} ahead of {losers}"
        for losers, group in winners.items()
    ]
    if len(undecided) > MOST_PAIRS_NAMED:
        level = sorted({name for pair in undecided for name in (pair.a, pair.b)})
        clauses = [f"none of {_joined(level)} is ahead of another"]
    elif undecided:
        clauses = [pair_clause(pair) for pair in undecided]
    elif len(leaders) == 1 and len(own[leaders[0]]) == 1:
        clauses = [_winning_margins(own[leaders[0]][0])]
    else:
        clauses = []
    if apart := [name for name in names if not own[name]]:
        verb = "shares" if len(apart) == 1 else "share"
        clauses.append(f"{_joined(apart)} {verb} too few pull requests with the rest to be ranked")
    nobody = "No bot is ahead of all the others." if behind else "No bot is ahead."
    return ComparisonAnswer(
        _sentence(wins) or nobody,
        _sentence(clauses, capital=bool(clauses) and clauses[0].startswith(("none of ", "on "))),
    )


def pair_clause(pair: BotPair) -> str:
    """A comparable pair's verdict, as a clause that names both bots."""
    both = f"{pair.a} and {pair.b}"
    if pair.ahead:
        return f"{pair.ahead} is ahead of {_rival(pair, pair.ahead)}"
    if pair.verdict == PairVerdict.TRADE_OFF:
        return f"{both} are a trade-off: {pair_note(pair)}"
    if pair.verdict == PairVerdict.TOO_CLOSE:
        return f"{both} are too close to call: {pair_note(pair)}"
    return f"{both} are not ranked"


def pair_note(pair: BotPair) -> str:
    """Why a pair has its verdict, or what would settle it."""
    if pair.ahead:
        if pair.yield_.sign and pair.rate.sign:
            return "on both measures"
        return "more findings acted on" if pair.yield_.sign else "a higher share acted on"
    if pair.verdict == PairVerdict.TRADE_OFF:
        more = pair.a if pair.yield_.sign > 0 else pair.b
        return f"{more} has more findings acted on, and {_rival(pair, more)} a higher share"
    if pair.verdict != PairVerdict.TOO_CLOSE:
        return ""
    if pair.more_prs is None or pair.more_prs > OUT_OF_REACH:
        return "there is next to no gap to settle"
    return (
        f"about {counted(_two_figures(pair.more_prs), 'more shared pull request')} would settle it"
    )


def _winning_margins(pair: BotPair) -> str:
    gains = []
    if pair.yield_.sign:
        more = per_100_text(abs(pair.yield_.difference or 0), 100)
        gains.append(f"{more} more findings acted on for each 100")
    if pair.rate.sign:
        gains.append(
            f"an acted-on share {abs(100 * (pair.rate.difference or 0)):.0f} points higher"
        )
    return f"on {pair.prs:,} shared pull requests, it had {', and '.join(gains)}"


def _against_people(bot: OwnerFigures, people: OwnerFigures) -> str:
    if not bot.findings:
        return "It has no finding on a merged pull request."
    theirs = (
        f", against {whole_percent(people.acted_on.rate)} of people’s" if people.findings else ""
    )
    share = whole_percent(bot.acted_on.rate)
    return f"It had {share} of {counted(bot.findings, 'finding')} acted on{theirs}."


def scope_line(comparison: BotComparison) -> str:
    """A sentence that says which pull requests were compared."""
    repositories = comparison.repositories
    where = (
        _joined(repositories) if 0 < len(repositories) <= 3 else f"{len(repositories)} repositories"
    )
    last = comparison.until - timedelta(days=1)
    days = f"{day_text(comparison.since)} to {day_text(last)}"
    return f"{counted(comparison.prs, 'merged pull request')} in {where}, opened from {days}."


@COMPARISON_WORDING.keep("caveats")
def caveats(comparison: BotComparison) -> list[str]:
    """The notes on the data's limits that follow every report."""
    notes = [comparison.proxy]
    if comparison.skipped:
        notes.append(f"Skipped as unreadable: {counted(comparison.skipped, 'thread')}.")
    if purged := comparison.teams_purged:
        notes.append(
            f"Purged since this was saved: {counted(purged, 'team')}. Their repositories and own "
            "bots are left out, and the other figures still count their pull requests."
        )
    if comparison.made_up:
        notes.append("This data is made up.")
    return notes


def _rival(pair: BotPair, name: str) -> str:
    return pair.b if name == pair.a else pair.a


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _sentence(clauses: Iterable[str], *, capital: bool = False) -> str:
    """Join clauses. A sentence that starts with a bot's name keeps that name's case."""
    text = "; ".join(clauses)
    return text and f"{text[0].upper() if capital else text[0]}{text[1:]}."


def _two_figures(count: int) -> int:
    unit: int = 10 ** max(len(str(count)) - 2, 0)
    return ceil(count / unit) * unit
