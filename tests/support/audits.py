"""Made-up findings to audit: imported ones, and ones whose comments the stand-in has."""

import random

from gate.audit.draw import draw_audit
from gate.audit.grading import store_grade
from gate.audit.models import GradeValue
from gate.compare.scope import resolve_compare_scope
from tests.support import rows
from tests.support.github.review_threads import start_thread
from tests.support.pilot import SINCE, TWO_TEAMS, UNTIL

MERGED = {"merged_at": "2026-11-28T00:00:00Z"}


def scope(*teams, since=SINCE, until=UNTIL, **choices):
    return resolve_compare_scope(installations=teams or [1], since=since, until=until, **choices)


def pull(number, repository=10):
    opened = f"2026-11-{number % 20 + 1:02}T09:00:00Z"
    return rows.change(number, repository=repository, opened_at=opened, **MERGED)


def load_trial(prs=40, team=1):
    """A finding by each bot on each. Three in four of sharp's are acted on, and one of noisy's."""
    at = {"repository": team * 10}
    records = [
        rows.bot("sharp", team, seat_usd="30", seats=10),
        rows.bot("noisy", team, review_usd="0.5"),
    ]
    for n in range(1, prs + 1):
        records += [
            pull(n, **at),
            rows.finding(n, key="s", bot="sharp", lines_changed=n % 4 != 0, **at),
            rows.finding(n, key="n", bot="noisy", lines_changed=n % 4 == 0, **at),
            rows.finding(n, key="person", **at),
        ]
    rows.load(*TWO_TEAMS, *records)


def load_from_github(github, comments):
    """Each comment is a bot's name, whether it was acted on, and a body. Returns the threads."""
    api = github.team(1, "acme").repository()
    names = sorted({name for name, _, _ in comments})
    records = [*TWO_TEAMS, *(rows.bot(name, seat_usd="30", seats=10) for name in names)]
    threads = []
    for n, (name, acted_on, body) in enumerate(comments, 1):
        threads.append(start_thread(api.pull(), github.bot(name), body))
        key = str(threads[-1].first.full_database_id)
        found = rows.finding(n, key=key, bot=name, lines_changed=acted_on, watched=True)
        records += [pull(n), found]
    rows.load(*records)
    return threads


def draw(name="autumn", size=10, *teams, **choices):
    return draw_audit(name, scope(*teams, **choices), size, random.Random(name))


def grade_all(audit, grader="ann", first=None):
    """Worth fixing if it was acted on, and otherwise wrong."""
    for item in audit.items()[:first]:
        grade = GradeValue.WORTH_FIXING if item.stratum.acted_on else GradeValue.WRONG
        store_grade(item, grader, grade)


def furnish(name, repository, window):
    """Give a stored team an audit, with a graded finding on pull request 9001."""
    team, at = repository.installation, {"repository": repository.pk}
    rows.load(
        rows.change(9001, opened_at=window.start, merged_at=window.start, **at),
        rows.finding(9001, key="f", bot=team.bots.first().name, **at),
    )
    grade_all(draw(name, 2, team.pk, since=window.since, until=window.until))
