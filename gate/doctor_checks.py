"""Check each of a team's bots: that it posts cards, and on enough pull requests for the gate."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Count, Q

from gate.bot_on_trial import Trial
from gate.eligibility import opened_pull_requests
from gate.scope import Scope
from gate.thresholds import COVERAGE_PERCENT
from pilots.doctor.data_checks import WEEK
from pilots.doctor.registry import DoctorCheck, LeaveOut, Remark, fail, ok, register, warn
from pilots.lib.database import snapshot
from pilots.lib.stats import MIN_CELL
from pilots.lib.window import Window
from pilots.lib.wording import counted, listed
from pilots.models import Bot, Change, Installation, Repository
from pilots.models.cards import CardStatus
from pilots.models.changes import NEEDS_READ, by_counted_author

MOST_UNAVAILABLE_PERCENT = 20
TIME_TO_POST = timedelta(hours=1)
"""How long a pull request may lack a card before it counts against coverage."""


def check_cards(team: Installation, now: datetime) -> list[Remark]:
    opened = Change.objects.filter(
        by_counted_author(),
        repository__installation=team,
        opened_at__gte=now - WEEK,
        never_ready=False,
    )
    if bots := list(team.bots.current().prefetch_related("repositories")):
        return [
            remark._replace(fact=f"{bot}: {remark.fact}")
            for bot in bots
            for remark in _check_bot(
                bot, opened.filter(repository__in=bot.switched_on_in()).count(), now
            )
        ]
    if count := opened.count():
        fact = f"{counted(count, 'pull request')} but no card in 7 days."
        return [fail(fact, "Add the team's bot, or have it post its events.")]
    return [ok("No pull request and no card in 7 days.")]


def _check_bot(bot: Bot, opened: int, now: datetime) -> Iterator[Remark]:
    total, unavailable = (
        bot.cards.filter(created_at__gte=now - WEEK)
        .aggregate(
            total=Count("*"), unavailable=Count("pk", filter=Q(status=CardStatus.UNAVAILABLE))
        )
        .values()
    )
    if total:
        fact = f"{counted(total, 'card')} in 7 days, {unavailable:,} unavailable"
        if unavailable * 100 > total * MOST_UNAVAILABLE_PERCENT:
            remedy = "Look in the bot's own logs for the cause."
            yield warn(f"{fact}: over {MOST_UNAVAILABLE_PERCENT}%.", remedy)
        else:
            yield ok(f"{fact}.")
        yield from _check_coverage(bot, now)
    elif not opened:
        yield ok("No pull request and no card in 7 days.")
    elif not bot.marker and not bot.cards.exists() and bot.findings.exists():
        findings = bot.findings.filter(posted_at__gte=now - WEEK).count()
        yield ok(f"{counted(findings, 'finding')} in 7 days. It has no cards to vote on.")
    elif not bot.marker and bot.login and not bot.cards.exists():
        remedy = "If it posts a summary, give it a marker. Otherwise check its account."
        yield warn("No card or finding has been read yet.", remedy)
    else:
        remedy = "Check that it is running, and that it posts its events or matches its marker."
        yield fail(f"{counted(opened, 'pull request')} but no card in 7 days.", remedy)


@snapshot()
def _check_coverage(bot: Bot, now: datetime) -> list[Remark]:
    """Warn if the week's coverage would fail the gate, and name where the bot has never posted."""
    teams = (bot.installation,)
    window = Window((now - WEEK).date(), now.date() + timedelta(1))
    pulls = opened_pull_requests(Scope(teams, window, Trial(bot.name, (bot,), teams))).filter(
        ~NEEDS_READ, opened_at__range=(now - WEEK, now - TIME_TO_POST)
    )
    rows = pulls.values_list("repository").annotate(
        prs=Count("pk"), cards=Count("pk", filter=Q(has_card=True))
    )
    counts = list(rows.order_by())
    prs, covered = sum(row[1] for row in counts), sum(row[2] for row in counts)
    if prs < MIN_CELL or covered * 100 >= prs * COVERAGE_PERCENT:
        return []
    fact = f"Only {covered:,} of {prs:,} pull requests showed a card"
    fact += f", and the gate needs {COVERAGE_PERCENT}%."
    silent = Repository.objects.filter(pk__in=[pk for pk, _, cards in counts if not cards])
    for posts in (bot.cards, bot.findings):
        theirs = posts.filter(change__repository__in=silent).values("change__repository")
        silent = silent.exclude(pk__in=theirs)
    if names := dict(silent.order_by("full_name").values_list("pk", "full_name")):
        fact += f" It has never posted in {listed(list(names.values()))}."
        remedy = "Switch it on there, or leave those out of its repositories on the team's page."
        return [warn(fact, remedy, offer=LeaveOut(bot.name, list(names)))]
    return [warn(fact, "The report's coverage lists the others. Find why it skipped them.")]


register(DoctorCheck(5, "cards", check_cards))
