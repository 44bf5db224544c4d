"""Made-up merged pull requests, as records."""

from tests.support import rows


def merged(number=1, at=rows.NOON, **keys):
    """Its head is the one that `rows.verdict` judges."""
    times = {"opened_at": "2026-10-01T00:00:00Z", "merged_at": at, "closed_at": at}
    return rows.change(number, **{"head_sha": "abc"} | times | keys)


def judged(**counts):
    """So many with each verdict: `judged(would_approve=3, none=1)`."""
    verdicts = [verdict for verdict, count in counts.items() for _ in range(count)]
    for number, verdict in enumerate(verdicts, 1):
        yield merged(number)
        if verdict != "none":
            yield rows.verdict(number, verdict=verdict)
