"""What the review clock reads: the rest of the GraphQL timeline, and REST's list and timeline."""

import re

from tests.support.github.engine import add_schema, resolver
from tests.support.github.protocol import Reply, route
from tests.support.github.rest import repository_json, user_json
from tests.support.github.world import TEAM, Commit, stamp

add_schema("""
    extend enum PullRequestTimelineItemsItemType {
        REVIEW_DISMISSED_EVENT CONVERT_TO_DRAFT_EVENT READY_FOR_REVIEW_EVENT
        CLOSED_EVENT REOPENED_EVENT HEAD_REF_FORCE_PUSHED_EVENT
    }
    extend union PullRequestTimelineItems =
        ReviewDismissedEvent | ConvertToDraftEvent | ReadyForReviewEvent
        | ClosedEvent | ReopenedEvent | HeadRefForcePushedEvent
    type ReviewDismissedEvent {
        previousReviewState: PullRequestReviewState!, review: PullRequestReview
    }
    type ConvertToDraftEvent { createdAt: DateTime! }
    type ReadyForReviewEvent { createdAt: DateTime! }
    union Closer = Commit | PullRequest
    type ClosedEvent { createdAt: DateTime!, closer: Closer }
    type HeadRefForcePushedEvent { createdAt: DateTime!, beforeCommit: Commit, afterCommit: Commit }
    type ReopenedEvent { createdAt: DateTime! }
    extend type PullRequestReview { commit: Commit }
""")


def to_draft(pull, at):
    pull.event("ConvertToDraftEvent", at)
    pull.is_draft = True


def make_ready(pull, at):
    pull.event("ReadyForReviewEvent", at)
    pull.is_draft = False


def reopen(pull, at):
    pull.event("ReopenedEvent", at)
    pull.closed_at = None


def close_by(pull, at, closer="Commit"):
    """Close it unmerged, as a queue's commit does, or another `PullRequest` that replaces it."""
    pull.closed_at = pull.event("ClosedEvent", at, closer={"__typename": closer}).created_at


def rebase(pull, at):
    """Force-push the same change. GitHub moves the approvals of the old head to the new one."""
    old = pull.head_ref_oid
    pull.commits[-1] = Commit(pull.commits[-1].message, pull.commits[-1].email)
    heads = {"before_commit": {"oid": old}, "after_commit": {"oid": pull.head_ref_oid}}
    pull.event("HeadRefForcePushedEvent", at, **heads)
    for review in pull.reviews:
        if (review.state, review.commit_id) == ("APPROVED", old):
            review.commit_id = pull.head_ref_oid


def dismiss(review, at):
    review.pull.event("ReviewDismissedEvent", at, review=review, previous_review_state=review.state)
    review.state = "DISMISSED"


@resolver("PullRequestReview", "commit", needs="contents")
def reviewed_commit(review, request):
    return review.commit_id and {"oid": review.commit_id}


@resolver("ClosedEvent", "closer")
def closer(event, request):
    return getattr(event, "closer", None)


def _moved(request, full_name):
    """A redirect, where the repository was asked for by a former name."""
    now = request.repository(full_name).full_name
    if now.lower() == full_name.lower():
        return None
    query = "&".join(map("=".join, request.params.items()))
    url = f"{request.github.url}{request.path.replace(full_name, now)}?{query}"
    return Reply(301, {"message": "Moved Permanently"}, {"Location": url})


@route("/repos/([^/]+/[^/]+)/pulls", needs="pull_requests")
def list_pulls(request, full_name):
    params = {"state": "open", "sort": "created", "direction": "desc", **request.params}
    pulls = sorted(
        (
            pull
            for pull in request.repository(full_name).pulls.values()
            if params["state"] in ("all", "closed" if pull.closed_at else "open")
            and params.get("base") in (None, pull.base_ref_name)
        ),
        key=lambda pull: (getattr(pull, f"{params['sort']}_at"), pull.number),
        reverse=params["direction"] == "desc",
    )
    reply = request.page(pulls)
    reply.body = [_pull_json(pull) for pull in reply.body]
    return _moved(request, full_name) or reply


@route(r"/repos/([^/]+/[^/]+)/issues/(\d+)/timeline", needs="pull_requests")
def timeline(request, full_name, number):
    pull = request.repository(full_name).pulls[int(number)]
    commits = [
        {"event": "committed", "sha": c.oid, "message": c.message, "author": {"email": c.email}}
        for c in pull.commits[:250]
    ]
    entries = commits + [_entry_json(item) for item in pull.timeline]
    return _moved(request, full_name) or request.page(entries)


def _pull_json(pull):
    return {
        "number": pull.number,
        "state": "closed" if pull.closed_at else "open",
        "draft": pull.is_draft,
        "title": pull.title,
        "body": pull.body or None,
        "user": user_json(pull.author),
        "labels": [{"name": name} for name in pull.labels],
        "base": {"ref": pull.base_ref_name, "repo": repository_json(pull.repository)},
        "created_at": stamp(pull.created_at),
        "closed_at": stamp(pull.closed_at),
        "merged_at": stamp(pull.merged_at),
    }


def _entry_json(item):
    if item.typename == "PullRequestReview":
        return {
            "event": "reviewed",
            "id": item.full_database_id,
            "user": None if item.author.deleted else user_json(item.author),
            "state": item.state.lower(),
            "commit_id": item.commit_id,
        } | ({"submitted_at": stamp(item.submitted_at)} if item.submitted_at else {})
    name = re.sub("(?<=.)([A-Z])", r"_\1", item.typename.removesuffix("Event")).lower()
    entry = {"event": name, "id": id(item), "created_at": stamp(item.created_at), "commit_id": None}
    if name == "review_requested" and item.requested_reviewer is TEAM:
        entry["requested_team"] = {"id": TEAM.database_id, "slug": TEAM.login}
    elif name == "review_requested":
        entry["requested_reviewer"] = user_json(item.requested_reviewer)
    elif name == "closed" and closer(item, None) == {"__typename": "Commit"}:
        entry["commit_id"] = "c" * 40
    elif name == "review_dismissed":
        state = item.previous_review_state.lower()
        entry["dismissed_review"] = {"review_id": item.review.full_database_id, "state": state}
    return entry
