"""Made-up trials of review bots, as the comparison's rows, with a known truth behind them."""

import random
from datetime import date, timedelta
from typing import NamedTuple

from gate.compare.build import compare
from gate.compare.rows import CardRow, PullRow
from pilots.findings.outcomes import FindingRow
from pilots.lib.window import Window
from tests.support import rows

WINDOW = Window(date(2026, 9, 1), date(2026, 11, 1))


class Habit(NamedTuple):
    """A bot's mean findings on a pull request, and the share of them that is acted on."""

    findings: float
    rate: float

    @property
    def acted_on_per_100(self):
        return 100 * self.findings * self.rate


def poisson(rng, mean):
    count, clock = 0, rng.expovariate(1)
    while clock < mean:
        count, clock = count + 1, clock + rng.expovariate(1)
    return count


def trial(rng, habits, prs, *, agreement=0.6, shared=True, repository="acme/api"):
    """Yield merged pull requests, each with a card from every bot. The habit of None is people's.

    Pull requests vary widely in size. With the chance `agreement`, a finding takes its pull
    request's luck instead of its own. That luck is one for all bots if `shared`.
    """
    for n in range(prs):
        opened = WINDOW.start + (WINDOW.end - WINDOW.start) * n / prs
        size, luck, findings = rng.expovariate(1), rng.random(), []
        for bot, habit in habits.items():
            luck = luck if shared else rng.random()
            for _ in range(poisson(rng, habit.findings * size)):
                acted_on = (luck if rng.random() < agreement else rng.random()) < habit.rate
                findings.append(
                    FindingRow(
                        bot,
                        opened + timedelta(minutes=rng.randint(2, 20)),
                        severity=bot and rng.choice(["high", "medium", "low", "low", None]),
                        lines_changed=acted_on,
                        response=None
                        if acted_on
                        else rng.choice([None, None, None, "acknowledged", "disputed"]),
                        place=rng.randint(1, 12),
                    )
                )
        cards = [CardRow(bot, opened + timedelta(minutes=30)) for bot in habits if bot]
        yield PullRow(repository, opened, "merged", findings, cards)


def records_of(pulls, repository=rows.REPOSITORY):
    """Yield the same pull requests, cards and findings as records. Their bots must be stored."""
    for number, pull in enumerate(pulls, start=1):
        here = {"repository": repository, "number": number}
        end = {"merged": "merged_at", "abandoned": "closed_at"}.get(pull.state)
        ended = {end: pull.opened_at + timedelta(days=1)} if end else {}
        yield rows.change(**here, opened_at=pull.opened_at, **ended)
        for card in pull.cards:
            yield rows.card(**here, bot=card.bot, created_at=card.posted_at)
        for key, finding in enumerate(pull.findings, start=1):
            yield rows.finding(**here, key=str(key), **finding._asdict())


def reports(habits, prs, runs, **options):
    rng = random.Random(f"{habits} {prs} {options}")
    return [compare(trial(rng, habits, prs, **options), WINDOW, bots=habits) for _ in range(runs)]


def coverage(habits, prs, runs, **options):
    """How often each kind of interval holds the truth, for two bots."""
    one, two = (habits[name] for name in sorted(habits))
    held = {"rate": [], "yield gap": [], "rate gap": []}
    for report in reports(habits, prs, runs, **options):
        [pair] = report.pairs
        for kind, interval, truth in [
            ("rate", report.bots[0].acted_on, one.rate),
            ("rate", report.bots[1].acted_on, two.rate),
            ("yield gap", pair.yield_, one.acted_on_per_100 - two.acted_on_per_100),
            ("rate gap", pair.rate, one.rate - two.rate),
        ]:
            if interval.lower is not None:
                held[kind].append(interval.lower <= truth <= interval.upper)
    return {kind: sum(results) / len(results) for kind, results in held.items()}


def false_alarms(bots, habit, prs, runs, **options):
    """The share of whole reports on equal bots that name any as ahead."""
    habits = {f"bot{n}": habit for n in range(bots)}
    found = reports(habits, prs, runs, **options)
    return sum(any(pair.ahead for pair in report.pairs) for report in found) / runs
