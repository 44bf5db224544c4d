"""Check that the pilot is gathering what the gate will need."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Exists, Min, OuterRef, Sum
from django.db.models.functions import Coalesce

from pilots.completeness.check import check_completeness
from pilots.doctor.registry import Action, Remark, fail, ok, warn
from pilots.lib.window import Window, midnight
from pilots.lib.wording import counted, listed
from pilots.models import Card, Change, Installation, Reviewer, Spend, Vote
from pilots.models.cards import CardStatus
from pilots.policy.faults import policy_faults
from pilots.sync.reach import required_reach

WEEK = timedelta(days=7)
TIME_TO_COLLECT = timedelta(hours=2)
"""How long after midnight the previous day may still be incomplete without a warning."""
BUDGET_WARNS_PERCENT = 80


def check_feedback(team: Installation, now: datetime) -> list[Remark]:
    """Check that votes are being cast, and that all are collected for the team's pilots."""
    as_of = (now - TIME_TO_COLLECT).date()
    reach = required_reach(team)
    window = Window(min(reach.date(), as_of) if reach else as_of - WEEK, as_of + timedelta(1))
    gaps = check_completeness([team], window, as_of=as_of).gaps
    return [_check_votes(team, now), *(gap.remark for gap in gaps)]


def _check_votes(team: Installation, now: datetime) -> Remark:
    changes = Change.objects.filter(repository__installation=team)
    cards = Card.objects.filter(change__in=changes)
    votes = Vote.objects.filter(card__in=cards, voted_at__gte=now - WEEK)
    total = votes.count()
    if not total:
        if not cards.filter(status=CardStatus.OK, created_at__gte=now - WEEK).exists():
            return ok("No card to vote on in 7 days.")
        sweep = Action("pilot sweep-feedback", team.pk)
        return warn("Cards but no vote in 7 days.", "Run {}, and ask reviewers to vote.", sweep)

    # A pull request that has been read from GitHub may simply have no reviewer.
    unsynced = changes.filter(
        ~Exists(Reviewer.objects.filter(change=OuterRef("pk"))),
        read_at=None,
        cards__votes__voted_at__gte=now - WEEK,
    )
    stranded, since = unsynced.aggregate(
        stranded=Count("*"), since=Min(Coalesce("opened_at", "seen_at"))
    ).values()
    fact = f"{counted(total, 'vote')} in 7 days"
    if stranded and not team.made_up:
        sync = Action("pilot sync-reviewers", team.pk, f"--since {since:%Y-%m-%d}")
        fact = f"{fact}, {stranded:,} on pull requests whose reviewers are not synced."
        return warn(fact, "Run {}.", sync)
    return ok(f"{fact}.")


def check_policy(team: Installation, now: datetime) -> list[Remark]:
    faults = policy_faults(team)
    if faults.is_unused:
        return [ok("The team has no policy, which is optional.")]
    found, sync = [], Action("pilot sync", team.pk)
    if names := list(faults.missing):
        remedy = "Add a policy file to the default branch, then run {}."
        found.append(warn(f"No policy in {listed(names)}.", remedy, sync))
    if names := list(faults.invalid):
        remedy = (
            "Mend it on the default branch, then run {}. "
            "`graft policy check FILE` can name the lines at fault."
        )
        found.append(warn(f"The policy is invalid in {listed(names)}.", remedy, sync))
    valid = faults.valid
    fact = f"Repositories with a valid policy: {valid:,}." if valid else "No policy verdict yet."
    return found or [ok(fact)]


def check_budget(team: Installation, now: datetime) -> list[Remark]:
    budget: int = settings.GRAFT_LLM_DAILY_TOKEN_BUDGET
    if not budget:
        return [ok("The daily token budget is unlimited.")]
    day = midnight(now.date())
    calls = Spend.objects.filter(
        change__repository__installation=team, spent_at__gte=day, spent_at__lt=day + timedelta(1)
    )
    # Sum each column separately: adding them within a row could overflow PostgreSQL's integer.
    used = list(
        calls.values_list("change__repository", "change__repository__full_name")
        .annotate(tokens=Sum("input_tokens") + Sum("output_tokens"))
        .order_by("-tokens")
    )
    most = used[0][2] if used else 0
    near = [
        f"{name} ({tokens * 100 // budget:,}%)"
        for _, name, tokens in used
        if tokens * 100 >= budget * BUDGET_WARNS_PERCENT
    ]
    if not near:
        return [ok(f"The busiest repository has used {most:,} of today's {budget:,} tokens.")]
    fact = f"Near or over today's budget of {budget:,} tokens: {listed(near)}."
    remedy = "Find what spends them, or raise the bot's budget and GRAFT_LLM_DAILY_TOKEN_BUDGET."
    return [(fail if most >= budget else warn)(fact, remedy)]
