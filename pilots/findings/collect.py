"""Read pull requests' findings from GitHub. This uses no database."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pilots.findings.classify import Participants, classify
from pilots.findings.outcomes import FindingRow
from pilots.github.client import Client
from pilots.github.errors import Unreadable
from pilots.github.pulls import PullRef
from pilots.github.review_threads import (
    Thread,
    ThreadListing,
    list_threads,
    read_threads,
    thumbs_digest,
)


class PullFindings(NamedTuple):
    findings: dict[str, FindingRow]
    """By key. While any thread is skipped, a key that is absent may still exist on GitHub."""
    skipped: int
    """Threads that could not be read, or that could be either of two bots'."""
    fingerprint: str
    """Pass it to the next `collect_findings`. Empty if a thread needs another attempt."""
    comment_ids: list[str]
    """The node id of each finding's first comment, for `read_thumbs`."""
    thumbs: str
    """The `thumbs_digest` of those comments."""
    orphans: set[str]
    """The keys of findings whose author's account is deleted. They are taken to be people's."""


def collect_findings(
    client: Client,
    refs: Sequence[PullRef],
    participants: Participants,
    *,
    fingerprints: Mapping[PullRef, str] | None = None,
    shared_accounts: bool = False,
) -> dict[PullRef, PullFindings | Unreadable]:
    """Read the findings of up to a few hundred pull requests.

    A pull request whose fingerprint is unchanged is left out, and its comments are not fetched. A
    fingerprint does not cover thumbs or the team's bots, so omit it when those have changed. Set
    `shared_accounts` if two bots post from one account, so that reviews' markers are read.
    """
    found: dict[PullRef, PullFindings | Unreadable] = {}
    changed: dict[PullRef, ThreadListing] = {}
    for ref, listing in list_threads(client, refs).items():
        if isinstance(listing, Unreadable):
            found[ref] = listing
        elif listing.fingerprint != (fingerprints or {}).get(ref):
            changed[ref] = listing
    listed = [thread for listing in changed.values() for thread in listing.threads]
    read = read_threads(client, listed, with_review_body=shared_accounts)
    for ref, listing in changed.items():
        threads = [
            thread for item in listing.threads if isinstance(thread := read[item.id], Thread)
        ]
        unread = listing.skipped + len(listing.threads) - len(threads)
        findings, ambiguous = classify(threads, listing.author, participants)
        by_key = {str(each.comments[0].database_id): each for each in threads if each.comments}
        found[ref] = PullFindings(
            findings,
            skipped=unread + ambiguous,
            fingerprint="" if unread else listing.fingerprint,
            comment_ids=[by_key[key].opening.id for key in findings],
            thumbs=thumbs_digest(by_key[key].opening.reactions for key in findings),
            orphans={key for key in findings if by_key[key].comments[0].author is None},
        )
    return found
