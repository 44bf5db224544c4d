"""GraphQL: repositories, pull requests, their reviews, comments and reactions."""

import re

from tests.support.github.engine import (
    Failure,
    add_schema,
    connection_type,
    resolver,
)
from tests.support.github.world import TEAM, Account

_PAGING = "first: Int, last: Int, after: String"
_WRITTEN = f"""
    author: Actor, body: String!, createdAt: DateTime!, lastEditedAt: DateTime
    userContentEdits({_PAGING}): UserContentEditConnection
"""
_REACTIONS = f"reactions({_PAGING}): ReactionConnection!"

add_schema(f"""
    scalar BigInt scalar DateTime scalar GitObjectID
    type Query {{
        node(id: ID!): Node
        repository(owner: String!, name: String!): Repository
    }}
    type PageInfo {{ hasNextPage: Boolean!, hasPreviousPage: Boolean!, endCursor: String }}
    interface Node {{ id: ID! }}

    interface Actor {{ login: String! }}
    type User implements Actor {{ databaseId: Int, login: String! }}
    type Bot implements Actor {{ databaseId: Int, login: String! }}
    type Mannequin implements Actor {{ databaseId: Int, login: String! }}
    type Organization implements Actor {{ databaseId: Int, login: String! }}
    type Team {{ databaseId: Int }}

    enum OrderDirection {{ ASC DESC }}
    enum IssueOrderField {{ CREATED_AT UPDATED_AT }}
    input IssueOrder {{ field: IssueOrderField!, direction: OrderDirection! }}
    enum PullRequestState {{ OPEN CLOSED MERGED }}
    type Repository {{
        databaseId: Int
        nameWithOwner: String!
        pullRequest(number: Int!): PullRequest
        pullRequests(
            {_PAGING}, orderBy: IssueOrder, states: [PullRequestState!], baseRefName: String
        ): PullRequestConnection!
    }}
    type PullRequest implements Node {{
        id: ID!, number: Int!, author: Actor, body: String!, state: PullRequestState!
        repository: Repository!, isDraft: Boolean!, baseRefName: String!, headRefOid: GitObjectID!
        createdAt: DateTime!, updatedAt: DateTime!, mergedAt: DateTime, closedAt: DateTime
        labels({_PAGING}): LabelConnection
        commits({_PAGING}): PullRequestCommitConnection!
        comments({_PAGING}): IssueCommentConnection!
        reviews({_PAGING}): PullRequestReviewConnection
        timelineItems(
            {_PAGING}, itemTypes: [PullRequestTimelineItemsItemType!]
        ): PullRequestTimelineItemsConnection!
    }}
    type Label {{ name: String! }}
    type PullRequestCommit {{ commit: Commit! }}
    type Commit {{ oid: GitObjectID!, message: String!, author: GitActor }}
    type GitActor {{ email: String }}

    enum PullRequestTimelineItemsItemType {{ REVIEW_REQUESTED_EVENT PULL_REQUEST_REVIEW }}
    union PullRequestTimelineItems = ReviewRequestedEvent | PullRequestReview
    union RequestedReviewer = User | Bot | Mannequin | Team
    type ReviewRequestedEvent {{ createdAt: DateTime!, requestedReviewer: RequestedReviewer }}

    interface Comment {{ {_WRITTEN} }}
    interface Reactable {{ {_REACTIONS} }}
    type IssueComment implements Node & Comment & Reactable {{
        id: ID!, fullDatabaseId: BigInt, {_WRITTEN} {_REACTIONS}
    }}
    enum PullRequestReviewState {{ PENDING COMMENTED APPROVED CHANGES_REQUESTED DISMISSED }}
    enum CommentAuthorAssociation {{ OWNER MEMBER COLLABORATOR CONTRIBUTOR NONE }}
    type PullRequestReview implements Node & Comment & Reactable {{
        id: ID!, fullDatabaseId: BigInt, {_WRITTEN} {_REACTIONS}
        state: PullRequestReviewState!, submittedAt: DateTime
        authorAssociation: CommentAuthorAssociation!
    }}
    type UserContentEdit {{ editedAt: DateTime!, deletedAt: DateTime, diff: String, editor: Actor }}
    enum ReactionContent {{ THUMBS_UP THUMBS_DOWN HEART EYES }}
    type Reaction {{
        databaseId: Int, content: ReactionContent!, createdAt: DateTime!, user: User
    }}
""")
for _node in (
    "PullRequest",
    "Label",
    "PullRequestCommit",
    "IssueComment",
    "PullRequestReview",
    "PullRequestTimelineItems",
    "UserContentEdit",
    "Reaction",
):
    add_schema(connection_type(f"{_node}Connection", _node))


@resolver("Query", "node")
def node(_, request, id):
    found = request.github.nodes.get(id)
    if found is None or not request.sees(found.repository):
        raise Failure("NOT_FOUND")
    return found


@resolver("Query", "repository")
def repository(_, request, owner, name):
    if not request.sees(found := request.github.find_repository(f"{owner}/{name}")):
        raise Failure("NOT_FOUND")
    return found


@resolver("Repository", "nameWithOwner")
def name_with_owner(repository, request):
    return repository.full_name


@resolver("Repository", "pullRequest", needs="pull_requests")
def pull_request(repository, request, number):
    pull = repository.pulls.get(number)
    if pull is None or pull.error:
        raise Failure(pull.error if pull else "NOT_FOUND")
    request.weight += 1
    request.timed_out |= pull.too_heavy
    return pull


@resolver("Repository", "pullRequests", needs="pull_requests")
def pull_requests(repository, request, orderBy=None, states=None, baseRefName=None):
    order = orderBy or {"field": "CREATED_AT", "direction": "ASC"}
    chosen = [
        pull
        for pull in list(repository.pulls.values())
        if pull.state in (states or [pull.state]) and baseRefName in (None, pull.base_ref_name)
    ]
    return sorted(
        chosen,
        key=lambda pull: (getattr(pull, order["field"].lower()), pull.number),
        reverse=order["direction"] == "DESC",
    )


@resolver("PullRequest", "labels")
def labels(pull, request):
    return [{"name": name} for name in pull.labels]


@resolver("PullRequest", "commits", needs="contents")
def commits(pull, request):
    request.timed_out |= pull.too_heavy
    return [{"commit": commit} for commit in pull.commits[:250]]


@resolver("Commit", "author")
def commit_author(commit, request):
    return {"email": commit.email}


@resolver("PullRequest", "timelineItems")
def timeline_items(pull, request, itemTypes=None):
    def kind(item):
        return re.sub("(?<=.)([A-Z])", r"_\1", item.typename).upper()

    return [item for item in pull.timeline if itemTypes is None or kind(item) in itemTypes]


@resolver("ReviewRequestedEvent", "requestedReviewer")
def requested_reviewer(event, request):
    if event.requested_reviewer is TEAM and not request.may_read("members"):
        raise Failure("FORBIDDEN")
    return event.requested_reviewer


@resolver("PullRequestReview", "authorAssociation")
def author_association(review, request):
    """Every member of an organisation here keeps their membership private."""
    hidden = review.association == "MEMBER" and not request.may_read("members")
    return "CONTRIBUTOR" if hidden else review.association


@resolver("IssueComment", "userContentEdits")
@resolver("PullRequestReview", "userContentEdits")
def edits(comment, request):
    """Newest first. Only the original and the last 99 are kept."""
    return (comment.edits[:1] + comment.edits[1:][-99:])[::-1]


@resolver("IssueComment", "fullDatabaseId")
@resolver("PullRequestReview", "fullDatabaseId")
def full_database_id(comment, request):
    return str(comment.full_database_id)


@resolver("Reaction", "user")
def reactor(reaction, request):
    """The field's type is User even for a bot, which then has its REST login."""
    user = reaction.user
    return Account(user.database_id, user.rest_login, deleted=user.deleted)
