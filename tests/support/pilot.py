"""A small made-up pilot of two teams, whose verdict a test chooses by its votes."""

from datetime import UTC, date, datetime, timedelta

from tests.support import rows

SINCE, UNTIL = date(2026, 11, 1), date(2026, 11, 29)
FLAGS = ["--installation", 1, "--installation", 2, "--since", SINCE, "--until", UNTIL]
TWO_TEAMS = [
    rows.installation(1, "acme"),
    rows.installation(2, "globex"),
    rows.repository(10, 1, "acme/api"),
    rows.repository(20, 2, "globex/web"),
]


def voted_pull_requests(votes, wrong=0, *, voters=10, days=20, repositories=(10, 20), together=1):
    """`together` votes to a pull request. The first `wrong` votes are down."""
    for index in range(votes):
        number = index // together + 1
        pull = {"number": number, "repository": repositories[number % len(repositories)]}
        at = (datetime(2026, 11, 1, 12, tzinfo=UTC) + timedelta(number % days)).isoformat()
        if index % together == 0:
            yield rows.change(**pull, opened_at=at)
            yield rows.card(**pull, created_at=at)
            yield rows.display(**pull, shown_at=at)
        user = rows.REVIEWER + index % voters
        yield rows.reviewer(**pull, user_id=user)
        verdict = "down" if index < wrong else "up"
        yield rows.vote(
            **pull, user_id=user, user_login=f"voter{user}", verdict=verdict, voted_at=at
        )


def load_pilot(votes=200, wrong=4, **choices):
    rows.load(*TWO_TEAMS, *voted_pull_requests(votes, wrong, **choices))
