"""Verify reviewers: people who were asked to review, or did, and have the triage role or higher.

A role can cost a request, so a reviewer is stored with `role_unknown`, and GitHub is asked once
they vote. Until it answers, their vote is a gap in the data.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from django.db import transaction
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from pilots.github.accounts import RepositoryUser, can_triage, known_to_triage
from pilots.github.errors import QueryRejected, TooHeavy, Unreadable, readable
from pilots.github.paging import as_unreadable
from pilots.github.pulls import PullRef, Reviewing, read_reviewing
from pilots.github.values import Account
from pilots.lib.database import batched, renew_statistics
from pilots.models import Change, Reviewer, Vote
from pilots.models.changes import QUALIFIES
from pilots.records.base import upsert
from pilots.sync.read_queue import locked
from pilots.sync.run import Batch, Run
from pilots.sync.withheld import ROLE

DECIDING_STATES = {"APPROVED", "CHANGES_REQUESTED", "DISMISSED"}
INSIDERS = {"OWNER", "MEMBER", "COLLABORATOR"}
ROLES_AT_ONCE = 50
RECHECKS = 10
"""How many voters who lacked the role each sync asks about again, the longest unasked first."""

_THEIR_VOTES = Vote.objects.filter(card__change=OuterRef("change"), user_id=OuterRef("user_id"))
HAS_VOTED = Exists(_THEIR_VOTES)

logger = logging.getLogger(__name__)


def read_reviewers(
    run: Run, batch: Batch, *, ask_again: bool = False
) -> Mapping[PullRef, Reviewing | Unreadable]:
    """Read and store the reviewers of these pull requests. Return GitHub's answer for each."""
    answers = read_reviewing(run.client, list(batch))
    store_reviewers(run, batch, readable(answers), ask_again=ask_again)
    return answers


def store_reviewers(
    run: Run, batch: Batch, pulls: Mapping[PullRef, Reviewing], *, ask_again: bool = False
) -> None:
    """Store the unverified reviewers. `ask_again` rechecks those who lacked the role before."""
    sees_members = "members" in run.client.permissions
    changes = [batch[ref].pk for ref in pulls]
    with transaction.atomic():
        remaining = _lock(Change.objects.filter(pk__in=changes))
        settled = Q(verified=True) if ask_again else Q(verified=True) | Q(asked_at__isnull=False)
        left = _pairs(Reviewer.objects.filter(settled, change__in=changes))
        rows = [
            Reviewer(change=batch[ref], user_id=user.id, role_unknown=qualifies)
            for ref, pull in pulls.items()
            for user, qualifies in _candidates(pull, sees_members)
            if batch[ref].pk in remaining and (batch[ref].pk, user.id) not in left
        ]
        unique = ["change_id", "user_id"]
        upsert([row for row in rows if row.role_unknown], unique, ["role_unknown", "asked_at"])
        upsert([row for row in rows if not row.role_unknown], unique)


def verify_everyone(run: Run, batch: Batch) -> Mapping[PullRef, Reviewing | Unreadable]:
    """Read the reviewers, and check the role of each, even of those who have not voted."""
    answers = read_reviewers(run, batch)
    unverified = Reviewer.objects.filter(QUALIFIES, change__in=batch.values(), verified=False)
    waiting = set(unverified.values_list("change__repository", "user_id"))
    people = {
        (ref.repository_id, user.id): RepositoryUser(ref.repository_id, ref.full_name, user)
        for ref, pull in readable(answers).items()
        for user, _ in _candidates(pull, sees_members=False)
    }
    _verify_all(run, unverified, [person for key, person in people.items() if key in waiting])
    return answers


def verify_voters(run: Run, changes: QuerySet[Change], *, recheck: bool = False) -> None:
    """Check unverified voters' roles. `recheck` also retries refusals and some past denials."""
    if stored := run.counts.read + run.counts.votes:
        # Update the planner's statistics. On newly filled tables these joins can take minutes.
        renew_statistics(stored)
    voters = Reviewer.objects.filter(QUALIFIES, HAS_VOTED, change__in=changes, verified=False)
    due = Q(asked_at=None) | Q(asked_at__lt=run.state.started_at) if recheck else Q(asked_at=None)
    _verify_all(run, voters, _people(voters.filter(due, role_unknown=True)))
    if recheck:
        denied = voters.filter(due, role_unknown=False)
        for person in islice(_people(denied), RECHECKS - run.state.rechecked):
            run.state.rechecked += 1
            _verify(run, voters, *person)


def known_reviewers(batch: Batch) -> set[tuple[int, int]]:
    """Those who are verified, or whose role will be asked for if they vote."""
    known = Q(verified=True) | Q(role_unknown=True, asked_at=None)
    return _pairs(Reviewer.objects.filter(known, change__in=batch.values()))


def _pairs(reviewers: QuerySet[Reviewer]) -> set[tuple[int, int]]:
    """The reviewers as (pull request's primary key, user id)."""
    return set(reviewers.values_list("change", "user_id"))


def _lock(changes: QuerySet[Change]) -> set[int]:
    """Lock the pull requests, as each writer of their reviewers does, and return their keys."""
    return set(locked(changes).values_list("pk", flat=True))


def _candidates(pull: Reviewing, sees_members: bool) -> Iterator[tuple[Account, bool]]:
    """Each human reviewer but the author, and whether they qualify if their role does."""
    requested = {request.requested_reviewer for request in pull.requests}
    reviews = [review for review in pull.reviews if review.state in DECIDING_STATES]
    # Without the Members permission, GitHub labels a private member as a contributor.
    insiders = {
        review.author
        for review in reviews
        if review.author_association in INSIDERS or not sees_members
    }
    for user in requested | {review.author for review in reviews}:
        if user and not user.is_bot and user != pull.author:
            yield user, user in requested or user in insiders


def _people(voters: QuerySet[Reviewer]) -> Iterator[RepositoryUser]:
    """Yield each voter once for each of their repositories, least recently checked first.

    The login comes from a vote, and may be stale or false. `can_triage` goes by the id.
    """
    people = voters.values_list("change__repository", "change__repository__full_name", "user_id")
    login = Max(Subquery(_THEIR_VOTES.values("user_login")[:1]))
    rows = people.annotate(login=login, asked=Min("asked_at")).order_by("asked")
    for repository, name, user, found, _ in rows:
        yield RepositoryUser(repository, name, Account(id=user, login=found))


def _verify_all(run: Run, waiting: QuerySet[Reviewer], people: Iterable[RepositoryUser]) -> None:
    """Confirm as many roles as possible in bulk, and ask about the rest one by one."""
    roles = run.state.roles
    for group in batched(people, ROLES_AT_ONCE):
        new = [each for each in group if each.user.id not in roles.get(each.repository_id, {})]
        in_bulk = len(new) > 1 and not run.state.asks_roles_singly
        if in_bulk:
            try:
                for person in known_to_triage(run.client, new):
                    roles.setdefault(person.repository_id, {})[person.user.id] = True
            except (QueryRejected, Unreadable):
                run.state.asks_roles_singly = True
        for person in group:
            _verify(run, waiting, *person)
        if in_bulk:
            run.pause_if_due()


def _verify(
    run: Run, waiting: QuerySet[Reviewer], repository: int, name: str, user: Account
) -> None:
    """Store one user's role on their rows among `waiting`. A job asks GitHub for it only once."""
    roles = run.state.roles.setdefault(repository, {})
    if is_new := user.id not in roles:
        roles[user.id] = _has_role(run, name, user)
    theirs = Reviewer.objects.filter(
        QUALIFIES, change__repository=repository, user_id=user.id, verified=False
    )
    with transaction.atomic():
        _lock(Change.objects.filter(pk__in=theirs.values("change")))
        # A yes verifies all their reviews. A no applies only to `waiting`, as the role may change.
        rows = theirs if roles[user.id] else theirs.filter(pk__in=waiting.filter(user_id=user.id))
        count = rows.update(
            verified=bool(roles[user.id]),
            role_unknown=roles[user.id] is None,
            asked_at=max(timezone.now(), run.state.started_at),
        )
    run.counts.verified += count if roles[user.id] else 0
    if is_new:
        run.pause_if_due()


def _has_role(run: Run, name: str, user: Account) -> bool | None:
    """Whether the user has the triage role or higher. None if GitHub refuses to tell."""
    try:
        return can_triage(run.client, name, user)
    except (TooHeavy, Unreadable) as error:
        cause = as_unreadable(run.client, error)
        logger.warning("no role for a reviewer in %s: %s", name, cause)
        run.counts.refused += 1
        run.state.withheld.add(ROLE, name, cause)
        return None
