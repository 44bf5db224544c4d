"""The demo's made-up bots, and the findings that they and the reviewers post."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

Keys = dict[str, Any]


class DemoReviewer(NamedTuple):
    bot: str | None
    """None for the people."""
    catches: float
    """The chance that it flags a real fault."""
    most_noise: int
    """The most findings that it posts on a pull request's sound lines."""
    minutes: int
    """About how long it takes to comment."""
    prices: Keys


PRECISE = DemoReviewer("example-precise", 0.62, 1, 3, {"seat_usd": "24", "seats": 8})
NOISY = DemoReviewer("example-noisy", 0.8, 7, 7, {"monthly_usd": "150"})
ELSEWHERE = DemoReviewer("example-elsewhere", 0.55, 2, 5, {"review_usd": "0.75"})
PEOPLE = DemoReviewer(None, 0.45, 1, 110, {})

# Keyed by whether the fault is real. The first is a chance, and the others are weights.
LINES_CHANGE = {True: 0.82, False: 0.08}
SEVERITIES = {True: {"high": 3, "medium": 5, "low": 2}, False: {"high": 1, "medium": 6, "low": 13}}
RESPONSES = {
    True: {None: 60, "fixed": 24, "acknowledged": 14, "disputed": 2},
    False: {None: 72, "acknowledged": 13, "disputed": 15},
}


def finding_records(
    bots: list[DemoReviewer], opened: datetime, draw: random.Random
) -> Iterator[Keys]:
    """One pull request's findings. Reviewers who catch the same fault flag the same place."""
    faults = draw.choices(range(5), weights=[30, 32, 21, 11, 6])[0]
    changed = [draw.random() < LINES_CHANGE[True] for _ in range(faults)]
    for reviewer in (*bots, PEOPLE):
        places = [place for place in range(faults) if draw.random() < reviewer.catches]
        for _ in range(draw.randint(0, reviewer.most_noise)):
            places.append(len(changed))
            changed.append(draw.random() < LINES_CHANGE[False])
        posted = opened + timedelta(minutes=reviewer.minutes * draw.uniform(0.5, 2))
        for place in places:
            response = _weighted(RESPONSES[place < faults], draw)
            yield {
                "type": "finding",
                "key": f"{reviewer.bot or 'person'}-{place}",
                "bot": reviewer.bot,
                "posted_at": posted,
                "severity": reviewer.bot and _weighted(SEVERITIES[place < faults], draw),
                "lines_changed": changed[place],
                "response": response,
                "resolved_by": "person" if response else None,
                "place": place,
            }


def _weighted(weights: dict[Any, int], draw: random.Random) -> Any:
    return draw.choices(list(weights), list(weights.values()))[0]
