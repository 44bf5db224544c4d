"""Verify reviewers: people who were asked to review, or did, and have the triage role or higher."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.db import transaction

from pilots.github.accounts import can_triage
from pilots.github.errors import TooHeavy, Unreadable
from pilots.github.paging import as_unreadable
from pilots.github.pulls import PullRef, Reviewing, read_reviewing
from pilots.github.values import Account
from pilots.models import Reviewer
from pilots.records.changes import ReviewerRecord
from pilots.records.store import store_records
from pilots.sync.run import Batch, Run

DECIDING_STATES = {"APPROVED", "CHANGES_REQUESTED", "DISMISSED"}
INSIDERS = {"OWNER", "MEMBER", "COLLABORATOR"}

logger = logging.getLogger(__name__)


class RoleChecks(NamedTuple):
    changes: list[int]
    records: list[ReviewerRecord]
    refused: dict[int, list[int]]
    """By user id, the pull requests on which GitHub would not tell the user's role."""

    @transaction.atomic
    def store(self) -> None:
        store_records(self.records)
        reviewers = Reviewer.objects.filter(change__in=self.changes)
        # Also clears a reviewer who has since deleted their account, and is never asked about.
        reviewers.filter(role_unknown=True).update(role_unknown=False)
        for user, changes in self.refused.items():
            reviewers.filter(user_id=user, change__in=changes).update(role_unknown=True)


def verify_reviewers(run: Run, batch: Batch) -> Mapping[PullRef, Reviewing | Unreadable]:
    """Read and store the reviewers of these pull requests. Return GitHub's answer for each."""
    answers = read_reviewing(run.client, list(batch))
    readable = {ref: found for ref, found in answers.items() if isinstance(found, Reviewing)}
    check_reviewers(run, batch, readable).store()
    return answers


def check_reviewers(run: Run, batch: Batch, pulls: Mapping[PullRef, Reviewing]) -> RoleChecks:
    """Check the role of each reviewer who is not yet verified."""
    verified = verified_reviewers(batch)
    checks = RoleChecks([batch[ref].pk for ref in pulls], [], defaultdict(list))
    for ref, pull in pulls.items():
        for user, qualifies in _candidates(pull, "members" in run.client.permissions):
            if (batch[ref].pk, user.id) in verified:
                continue
            has_role = qualifies and _has_role(run, ref, user)
            if has_role is None:
                checks.refused[user.id].append(batch[ref].pk)
            checks.records.append(
                ReviewerRecord(
                    repository=ref.repository_id,
                    number=ref.number,
                    user_id=user.id,
                    verified=bool(has_role),
                )
            )
            run.counts.verified += bool(has_role)
    return checks


def verified_reviewers(batch: Batch) -> set[tuple[int, int]]:
    """The batch's verified reviewers, as pairs of pull request primary key and user id."""
    verified = Reviewer.objects.filter(change__in=batch.values(), verified=True)
    return set(verified.values_list("change", "user_id"))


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


def _has_role(run: Run, ref: PullRef, user: Account) -> bool | None:
    """Whether the user has the triage role or higher. None if GitHub refuses to tell."""
    key = ref.repository_id, user.id
    if key not in run.can_triage:
        try:
            run.can_triage[key] = can_triage(run.client, ref.full_name, user)
        except (TooHeavy, Unreadable) as error:
            # The user stays unverified, and the next sync asks again.
            cause = as_unreadable(run.client, error)
            logger.warning("no role for a reviewer in repository %d: %s", ref.repository_id, cause)
            run.can_triage[key] = None
            run.counts.refused += 1
    return run.can_triage[key]
