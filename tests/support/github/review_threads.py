"""Review threads on a pull request's diff.

thread = start_thread(pull, github.bot("lint"), "text", line=12)
thread.reply(pull.author, "Done").react(...)
thread.first.react(pull.author, "-1")
thread.is_outdated = True
"""

from tests.support.github.engine import Failure, add_schema, connection_type, resolver
from tests.support.github.world import Account, Comment, Node

_PAGING = "first: Int, last: Int, after: String"

add_schema(f"""
    extend type PullRequest {{ reviewThreads({_PAGING}): PullRequestReviewThreadConnection! }}
    type PullRequestReviewThread implements Node {{
        id: ID!, isOutdated: Boolean!, isResolved: Boolean!, resolvedBy: User
        path: String!, originalLine: Int, originalStartLine: Int
        comments({_PAGING}): PullRequestReviewCommentConnection!
    }}
    enum PullRequestReviewCommentState {{ PENDING SUBMITTED }}
    enum CopilotCodeReviewSeverity {{ HIGH MEDIUM LOW }}
    type PullRequestReviewComment implements Node & Reactable {{
        id: ID!, fullDatabaseId: BigInt, author: Actor, body: String!, diffHunk: String!
        createdAt: DateTime!, publishedAt: DateTime, state: PullRequestReviewCommentState!
        copilotCodeReviewSeverity: CopilotCodeReviewSeverity
        pullRequestReview: PullRequestReview
        reactions({_PAGING}): ReactionConnection!
    }}
""")
for _node in ("PullRequestReviewThread", "PullRequestReviewComment"):
    add_schema(connection_type(f"{_node}Connection", _node))


class InlineComment(Comment):
    typename = "PullRequestReviewComment"

    def __init__(self, pull, author, body, at, **fields):
        super().__init__(pull, author, body, at)
        self.state, self.published_at, self.diff_hunk = "SUBMITTED", at, "@@ -1 +1 @@\n-a\n+b"
        self.copilot_code_review_severity = self.pull_request_review = None
        self.__dict__.update(fields)


class ReviewThread(Node):
    typename = "PullRequestReviewThread"

    def __init__(self, pull, path, line, start_line):
        super().__init__(pull.repository.world)
        self.pull, self.repository, self.path = pull, pull.repository, path
        self.original_line, self.original_start_line = line, start_line
        self.is_outdated = self.is_resolved = False
        self.resolved_by = None
        self.comments = []
        self.broken_field = None
        """`path` or `comments`: GitHub gives an error in its place."""

    @property
    def first(self):
        return self.comments[0]

    def reply(self, author, body, at=None, **fields):
        at = self.pull.touch(at or self.pull.updated_at)
        self.comments.append(InlineComment(self.pull, author, body, at, **fields))
        return self.comments[-1]

    def resolve(self, by):
        """Like GitHub, this leaves the pull request's `updated_at` alone."""
        self.is_resolved, self.resolved_by = True, by


def start_thread(
    pull, author, body="text", at=None, *, path="app.py", line=1, start_line=None, **fields
):
    """A `line` of None is a thread about the whole file. `fields` are the first comment's."""
    thread = ReviewThread(pull, path, line, start_line)
    thread.reply(author, body, at, **fields)
    threads_of(pull).append(thread)
    return thread


def threads_of(pull):
    return vars(pull).setdefault("review_threads", [])


@resolver("PullRequest", "reviewThreads")
def review_threads(pull, request):
    return threads_of(pull)


@resolver("PullRequestReviewThread", "path")
def path(thread, request):
    return _unless_broken(thread, "path")


@resolver("PullRequestReviewThread", "comments")
def comments(thread, request):
    return _unless_broken(thread, "comments")


def _unless_broken(thread, field):
    if thread.broken_field == field:
        raise Failure("INTERNAL")
    return getattr(thread, field)


@resolver("PullRequestReviewThread", "resolvedBy")
def resolved_by(thread, request):
    """The field's type is User even for a bot, which then has its REST login."""
    user = thread.resolved_by
    return user and Account(user.database_id, user.rest_login, deleted=user.deleted)


@resolver("PullRequestReviewComment", "fullDatabaseId")
def full_database_id(comment, request):
    return str(comment.full_database_id)
