"""The queries for which votes and pull requests count, shared by the report and its drill-down."""

from typing import Any

from django.conf import settings
from django.db.models import (
    Case,
    Exists,
    F,
    FilteredRelation,
    IntegerChoices,
    OuterRef,
    Q,
    QuerySet,
    When,
)
from django.db.models.functions import Coalesce, Lower
from django.db.models.lookups import Exact, In

from gate.scope import Scope
from pilots.completeness.github import NOT_ON_GITHUB
from pilots.lib.database import SecondsBetween
from pilots.models import Bot, Card, Change, Display, OtherThumbs, Vote
from pilots.models.cards import CardStatus, DisplayStatus, Thumb, VoteSource
from pilots.models.changes import by_counted_author, in_repositories

TOO_BRIEF_FOR_A_CARD_SECONDS = 600


class Eligibility(IntegerChoices):
    COUNTED = 0, "counted"
    CARD_NOT_OK = 1, "on an unavailable card"
    AUTHOR = 2, "by the author"
    BOT_OR_AGENT = 3, "by a bot or an agent"
    NOT_REVIEWER = 4, "not by a verified reviewer"
    AWAITING_SYNC = 5, "on a pull request not read yet"


def _superseding(scope: Scope) -> QuerySet[Vote]:
    """A subquery for the votes that supersede the outer one: by the same person, on its card.

    The latest vote wins, except that a button vote reported by the bot never beats a 👎 reaction,
    whatever its time or verdict. Only a later vote of another kind can replace that 👎.
    """
    theirs = Vote.objects.filter(
        card=OuterRef("card"), user_id=OuterRef("user_id"), voted_at__lt=scope.window.end
    )
    is_later = Q(voted_at__gt=OuterRef("voted_at")) | Q(
        ~Q(source=OuterRef("source")), source=VoteSource.BUTTON, voted_at=OuterRef("voted_at")
    )
    outer_is_down_reaction = Q(
        Exact(OuterRef("source"), VoteSource.REACTION.value),
        Exact(OuterRef("verdict"), Thumb.DOWN.value),
    )
    from_the_bot = Q(reported=True, source=VoteSource.BUTTON)
    outer_is_from_the_bot = Q(
        Exact(OuterRef("reported"), True), Exact(OuterRef("source"), VoteSource.BUTTON.value)
    )
    stands = Q(source=VoteSource.REACTION, verdict=Thumb.DOWN) & ~Exists(
        theirs.filter(is_later, ~from_the_bot)
    )
    return theirs.filter(
        # Exclude the vote itself first. The index alone settles this, and most have no rival.
        ~Q(voted_at=OuterRef("voted_at"), source=OuterRef("source")),
        is_later & (~from_the_bot | ~outer_is_down_reaction) | outer_is_from_the_bot & stands,
    )


def effective_votes(scope: Scope, *on_cards: Q) -> QuerySet[Any]:
    """Each user's effective vote on each card, if in the window, annotated with `eligibility`.

    `on_cards` are filters on the card's id. They are repeated in the subquery for superseding
    votes, or PostgreSQL would read every vote there.
    """
    # A join, because PostgreSQL would run a subquery inside CASE once for each vote.
    as_reviewer = FilteredRelation(
        "card__change__reviewers", condition=Q(card__change__reviewers__user_id=F("user_id"))
    )
    # The cheap test for "]" spares PostgreSQL from upper-casing every login.
    by_bot = Q(is_bot=True) | Q(user_login__endswith="]") & Q(user_login__iendswith="[bot]")
    if settings.GRAFT_AGENT_LOGINS:
        by_bot |= Q(In(Lower("user_login"), sorted(settings.GRAFT_AGENT_LOGINS)))
    entitled = Q(as_reviewer__verified=True) | _is_allowed(scope)
    return (
        Vote.objects.filter(
            scope.window.holds("voted_at"),
            *on_cards,
            ~Exists(_superseding(scope).filter(*on_cards)),
            _in_its_repositories(scope, "card__change"),
            ~Q(card__bot__in=_other_bots(scope)),
        )
        .annotate(as_reviewer=as_reviewer)
        .annotate(
            eligibility=Case(
                When(~Q(card__status=CardStatus.OK), then=Eligibility.CARD_NOT_OK.value),
                When(card__change__author_id=None, then=Eligibility.AWAITING_SYNC.value),
                When(user_id=F("card__change__author_id"), then=Eligibility.AUTHOR.value),
                When(by_bot, then=Eligibility.BOT_OR_AGENT.value),
                When(entitled, then=Eligibility.COUNTED.value),
                default=Eligibility.NOT_REVIEWER.value,
            )
        )
    )


def _other_bots(scope: Scope) -> list[int]:
    """The bots to leave out. Filtering for the judged bot would make SQLite sort every vote."""
    judged = [bot.pk for bot in scope.trial.bots]
    others = Bot.objects.filter(installation__in=scope.teams).exclude(pk__in=judged)
    return list(others.values_list("pk", flat=True))


def _is_allowed(scope: Scope) -> Q:
    if scope.allow_list is None:
        return Q(user_id__in=sorted(scope.allowed or ()))
    # Use only the part for the vote's own team: another team's token can write the other parts.
    listed = scope.allow_list.entries.filter(
        installation=OuterRef("card__change__repository__installation"), user_id=OuterRef("user_id")
    )
    return Q(Exists(listed))


def opened_pull_requests(scope: Scope) -> QuerySet[Any]:
    """The pull requests that count toward coverage, annotated with `has_card`."""
    window = scope.window
    until_closed = SecondsBetween(Coalesce("closed_at", "merged_at"), "opened_at")
    lifetime = Coalesce(until_closed, TOO_BRIEF_FOR_A_CARD_SECONDS + 1.0)  # an open one counts
    shown = Display.objects.filter(
        change=OuterRef("pk"),
        bot__in=scope.trial.bots,
        status__in=[DisplayStatus.OK, DisplayStatus.UNAVAILABLE],
    )
    return (
        Change.objects.alias(lifetime=lifetime)
        .filter(
            window.holds("opened_at") | Q(opened_at=None) & window.holds("seen_at"),
            Q(lifetime__gt=TOO_BRIEF_FOR_A_CARD_SECONDS),
            by_counted_author(),
            ~NOT_ON_GITHUB,  # or a bot could dilute its gaps with made-up pull requests
            _in_its_repositories(scope, "pk"),
            ~scope.trial.after_removal(),
            never_ready=False,
        )
        .annotate(has_card=Exists(shown))
    )


def displayed_cards(scope: Scope) -> QuerySet[Card]:
    """The window's cards that reviewers could vote on. A card with a vote counts as displayed."""
    return Card.objects.filter(
        scope.window.holds("created_at"),
        Exists(Display.objects.filter(card=OuterRef("pk")))
        | Exists(Vote.objects.filter(card=OuterRef("pk"))),
        _in_its_repositories(scope, "change"),
        bot__in=scope.trial.bots,
        status=CardStatus.OK,
    )


def other_thumbs(scope: Scope) -> QuerySet[OtherThumbs]:
    """The thumbs on those of the bot's comments, posted in the window, that are not cards."""
    return OtherThumbs.objects.filter(
        scope.window.holds("posted_at"),
        _in_its_repositories(scope, "change"),
        bot__in=scope.trial.bots,
    )


def _in_its_repositories(scope: Scope, change_field: str) -> Q:
    return in_repositories(change_field, scope.trial.repositories())
