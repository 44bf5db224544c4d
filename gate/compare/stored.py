"""Compare bots from the findings that the console has collected or imported."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Case, Count, Exists, Max, Min, OuterRef, Q, Sum, Value, When

from gate.audit.report import audit_covering
from gate.compare.build import compare
from gate.compare.cost import Pricing, with_audit
from gate.compare.document import BotComparison, BotSpan
from gate.compare.scope import CompareScope
from pilots.completeness.catch_up import catch_up
from pilots.completeness.check import FINDINGS, check_completeness
from pilots.completeness.gaps import Gap
from pilots.completeness.github import is_collected
from pilots.findings.outcomes import PullState
from pilots.lib.database import IsoText, plan_for_full_scans, snapshot, stream
from pilots.models import Bot, Card, Spend, ThreadPoll
from pilots.models.cards import CardStatus
from pilots.models.spend import to_usd

_STATE = Case(
    When(merged_at__isnull=False, then=Value(PullState.MERGED.value)),
    When(closed_at__isnull=False, then=Value(PullState.ABANDONED.value)),
    default=Value(PullState.OPEN.value),
)


def compare_stored(scope: CompareScope) -> BotComparison:
    """Compare the scope's bots, from one state of the database.

    If data is missing, no bot is ranked, and the jobs that fetch it are queued.
    """
    with snapshot():
        plan_for_full_scans()
        gaps = check_completeness(
            scope.teams, scope.window, repositories=scope.repositories, finders=FINDINGS
        ).gaps
        bots = list(Bot.objects.filter(installation__in=scope.teams))
        active = [bot for bot in bots if _was_active(bot, scope)]
        # Leave out bots whose findings cannot be read: they would seem to have found nothing.
        unread = {bot.name for bot in active if _cannot_be_read(bot)}
        reasons = [_clause(gap, several_teams=len(scope.teams) > 1) for gap in gaps]
        reasons += [
            f"{name} has no account, so its threads cannot be told from others"
            for name in scope.bots
            if name in unread
        ]
        if not reasons and all(map(_cannot_be_read, bots)) and any(map(is_collected, scope.teams)):
            reasons.append("review threads are read only once a team has a bot with an account")
        comparison = compare(
            _pull_rows(scope, bots),
            scope.window,
            repositories=[each.full_name for each in scope.repositories if not each.removed_at],
            bots=scope.bots or {bot.name for bot in active} - unread,
            prices=_prices(active, scope),
            incomplete=reasons,
            made_up=any(team.made_up for team in scope.teams),
        )
        if audit := audit_covering(scope, comparison):
            comparison = with_audit(comparison, audit)
    catch_up((gap.team.pk, gap.job, gap.since) for gap in gaps)
    return comparison


def _was_active(bot: Bot, scope: CompareScope) -> bool:
    return any(rows.filter(_in_scope(scope)).exists() for rows in (bot.findings, bot.cards))


def _cannot_be_read(bot: Bot) -> bool:
    """Whether the bot's findings are unknowable: it has no account to watch, and no import."""
    return not bot.login and not bot.findings.exists()


def _in_scope(scope: CompareScope) -> Exists:
    """Filter a few rows to the scope. With `change__in`, SQLite would list every pull request."""
    return Exists(scope.pull_requests().filter(pk=OuterRef("change")))


def _clause(gap: Gap, *, several_teams: bool) -> str:
    fact = gap.fact[0].lower() + gap.fact[1:].removesuffix(".")
    remedy = gap.remedy_text
    team = f"for {gap.team.account}, " if several_teams else ""
    return f"{team}{fact} ({remedy[0].lower()}{remedy[1:].removesuffix('.')})"


def _pull_rows(scope: CompareScope, bots: Collection[Bot]) -> Iterator[Any]:
    """Yield each `PullRow` as a plain tuple, by merging three streams sorted by pull request."""
    names: dict[int | None, str | None] = {bot.pk: bot.name for bot in bots}
    names[None] = None  # the people
    repositories = {repository.pk: repository.full_name for repository in scope.repositories}
    pulls, time = scope.pull_requests(), datetime.fromisoformat
    polls = ThreadPoll.objects.filter(_in_scope(scope), skipped__gt=0)
    skipped = dict(polls.values_list("change", "skipped"))
    flags = ("severity", "lines_changed", "response", "resolved_by", "place")
    findings = scope.findings().values_list("change", "bot", IsoText("posted_at"), *flags)
    cards = Card.objects.filter(change__in=pulls).values_list(
        "change", "bot", IsoText("created_at"), "status"
    )
    findings_on = _grouped(stream(findings.order_by("change_id")))
    cards_on = _grouped(stream(cards.order_by("change_id")))
    unavailable = CardStatus.UNAVAILABLE.value
    rows = pulls.order_by("pk").values_list("pk", "repository", IsoText("opened_at"), _STATE)
    for pk, repository, opened_at, state in stream(rows):
        yield (
            repositories[repository],
            time(opened_at),
            state,
            [
                (names[bot], time(at), severity, changed, response, resolver, place)
                for _, bot, at, severity, changed, response, resolver, place in findings_on(pk)
            ],
            [(names[bot], time(at), status == unavailable) for _, bot, at, status in cards_on(pk)],
            skipped.get(pk, 0),
        )


def _grouped(rows: Iterable[tuple[Any, ...]]) -> Callable[[int], Sequence[tuple[Any, ...]]]:
    """Return a look-up of rows by their first column. Call it for every id, in the rows' order."""
    groups = groupby(rows, itemgetter(0))
    ahead = next(groups, None)

    def take(pk: int) -> Sequence[tuple[Any, ...]]:
        nonlocal ahead
        if ahead is None or ahead[0] != pk:
            return ()
        found = list(ahead[1])
        ahead = next(groups, None)
        return found

    return take


def _prices(bots: Collection[Bot], scope: CompareScope) -> dict[str, list[Pricing]]:
    """Map each bot's name to its pricing on each team."""
    names = {repository.pk: repository.full_name for repository in scope.repositories}
    calls = Spend.objects.filter(_in_scope(scope), bot__in=bots)
    totals = calls.values_list("bot", "change__repository").annotate(
        nanos=Sum("cost_nanos"),
        unpriced=Count("pk", filter=Q(cost_nanos=None)),
        first=Min("change__opened_at"),
        last=Max("change__opened_at"),
    )
    spent: Counter[int] = Counter()
    spent_over, unknown = defaultdict(list), set()
    for pk, repository, nanos, unpriced, first, last in totals:
        spent[pk] += nanos or 0
        spent_over[pk].append(BotSpan(repository=names[repository], first=first, last=last))
        if unpriced:
            unknown.add(pk)
    by_name = defaultdict(list)
    for bot in bots:
        plan = (bot.monthly_usd, bot.seat_usd, bot.seats, bot.review_usd)
        usd = to_usd(spent[bot.pk]) if bot.pk in spent and bot.pk not in unknown else None
        own = {r.full_name for r in scope.repositories if r.installation_id == bot.installation_id}
        by_name[bot.name].append(Pricing(*plan, usd, spent_over[bot.pk], own))
    return by_name
