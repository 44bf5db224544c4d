"""Made-up review-time runs, as records. The pilot is November 2026, and the baseline October."""

from datetime import date, timedelta
from itertools import count

from pilots.lib.window import Window
from tests.support import rows
from tests.support.github.world import moment

PILOT = Window(date(2026, 11, 1), date(2026, 12, 1))
DAYS = {"baseline": ("2026-10-01", "2026-11-01"), "shadow": ("2026-11-01", "2026-12-01")}
_keys = count(1)


def approved(*minutes, **keys):
    """A merged pull request for each time to first approval."""
    merged = {"state": "merged", "review_rounds": 1}
    return [
        {**merged, "minutes_to_first_approval": n, "minutes_to_merge": n + 10, **keys}
        for n in minutes
    ]


def unapproved(how_many, state="open", **keys):
    return [{"state": state, **keys}] * how_many


def run(period, prs=(), *, repository=rows.REPOSITORY, finished=True, **keys):
    """The records of one run. Of two with the same `started_at`, the one made later is later."""
    key = f"run-{next(_keys):06}"
    since, until = DAYS[period]
    head = {"since": since, "until": until, "started_at": "2026-12-02T00:00:00Z", **keys}
    of_run = {"repository": repository, "run": key}
    usual = {
        "author_kind": "human",
        "start_basis": "opened",
        "opened_at": f"{head['since']}T09:00Z",
    }
    return [
        {"type": "review_time_run", "repository": repository, "key": key, "period": period, **head},
        *(
            {"type": "review_time_pr", **of_run, "number": n, **usual, **pr}
            for n, pr in enumerate(prs, 1)
        ),
        *[{"type": "review_time_run_end", **of_run, "finished_at": head["started_at"]}] * finished,
    ]


def reviewed_pulls(repository, how_many, first="2026-10-05T09:00:00Z", apart=timedelta(hours=1)):
    """Pull requests on the stand-in, each approved in two hours and merged in three."""
    ann, hour = repository.member("ann"), timedelta(hours=1)
    pulls = [repository.pull(at=moment(first) + n * apart) for n in range(how_many)]
    for pull in pulls:
        pull.request_review(ann, pull.created_at)
        pull.review(ann, at=pull.created_at + 2 * hour)
        pull.merge(pull.created_at + 3 * hour)
    return pulls
