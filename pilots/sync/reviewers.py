"""Verify reviewers: people who were asked to review, or did, and have the triage role or higher."""

import logging
from collections.abc import Iterator, Mapping

from pilots.github.accounts import can_triage
from pilots.github.errors import TooHeavy, Unreadable
from pilots.github.paging import blame
from pilots.github.pulls import PullRef, Reviewing, read_reviewing
from pilots.github.values import Account
from pilots.models import Reviewer
from pilots.records.changes import ReviewerRecord
from pilots.records.store import store_records
from pilots.sync.run import Batch, Run

DECIDING_STATES = {"APPROVED", "CHANGES_REQUESTED", "DISMISSED"}
INSIDERS = {"OWNER", "MEMBER", "COLLABORATOR"}

logger = logging.getLogger(__name__)


def verify_reviewers(run: Run, batch: Batch) -> Mapping[PullRef, Reviewing | Unreadable]:
    """Read and store the reviewers of these pull requests. Return GitHub's answer for each."""
    answers = read_reviewing(run.client, list(batch))
    readable = {ref: found for ref, found in answers.items() if isinstance(found, Reviewing)}
    if records := reviewer_records(run, batch, readable):
        store_records(records)
    return answers


def reviewer_records(
    run: Run, batch: Batch, pulls: Mapping[PullRef, Reviewing]
) -> list[ReviewerRecord]:
    """Check the role of each reviewer who is not yet verified, and return a record for each."""
    verified = verified_reviewers(batch)
    records = [
        ReviewerRecord(
            repository=ref.repository_id,
            number=ref.number,
            user_id=user.id,
            verified=qualifies and _has_role(run, ref, user),
        )
        for ref, pull in pulls.items()
        for user, qualifies in _candidates(pull, "members" in run.client.permissions)
        if (batch[ref].pk, user.id) not in verified
    ]
    run.counts.verified += sum(record.verified for record in records)
    return records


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


def _has_role(run: Run, ref: PullRef, user: Account) -> bool:
    key = ref.repository_id, user.id
    if key not in run.can_triage:
        try:
            run.can_triage[key] = can_triage(run.client, ref.full_name, user)
        except (TooHeavy, Unreadable) as error:
            # A refusal is no answer: the user stays unverified, and the next sync asks again.
            cause = blame(run.client, error)
            logger.warning("no role for a reviewer in repository %d: %s", ref.repository_id, cause)
            run.can_triage[key] = False
            run.counts.refused += 1
    return run.can_triage[key]
