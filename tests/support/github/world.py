"""What the stand-in knows. GraphQL reads `someField` from the attribute `some_field`."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

ALL_PERMISSIONS = ("metadata", "pull_requests", "issues", "contents", "members")
ROLES = ["read", "triage", "write", "maintain", "admin"]
_ids = count(5_000_000_000)  # GitHub's have outgrown 32 bits


def moment(value=None):
    """A time in whole seconds, from a datetime or its ISO text; by default, now."""
    value = datetime.fromisoformat(value) if isinstance(value, str) else value
    return (value or datetime.now(UTC)).replace(microsecond=0)


def stamp(value):
    return value and f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(eq=False)
class Account:
    database_id: int
    login: str
    typename: str = "User"
    deleted: bool = False

    @property
    def rest_login(self):
        return f"{self.login}[bot]" if self.typename == "Bot" else self.login


@dataclass(eq=False)
class Reaction:
    user: Account
    content: str
    created_at: datetime
    database_id: int = field(default_factory=count(1).__next__)


@dataclass(eq=False)
class Edit:
    diff: str | None
    edited_at: datetime
    editor: Account
    deleted_at: datetime | None = None

    def erase(self):
        self.diff, self.deleted_at = None, moment()


class Node:
    def __init__(self, world):
        self.full_database_id = next(_ids)
        self.id = f"node-{self.full_database_id}"
        world.nodes[self.id] = self


class Comment(Node):
    typename = "IssueComment"

    def __init__(self, pull, author, body, at):
        super().__init__(pull.repository.world)
        self.pull, self.author, self.body, self.created_at = pull, author, body, at
        self.repository = pull.repository
        self.last_edited_at = None
        self.edits, self.reactions = [], []

    def edit(self, body, at=None, by=None):
        self.edits = self.edits or [Edit(self.body, self.created_at, self.author)]
        self.body, self.last_edited_at = body, self.pull.touch(at)
        self.edits.append(Edit(body, self.last_edited_at, by or self.author))
        return self.edits[-1]

    def react(self, user, content="+1", at=None):
        """Like GitHub, this leaves the pull request's `updated_at` alone."""
        content = {"+1": "THUMBS_UP", "-1": "THUMBS_DOWN"}.get(content, content)
        self.reactions.append(Reaction(user, content, moment(at)))
        return self.reactions[-1]


class Review(Comment):
    typename = "PullRequestReview"

    def __init__(self, pull, author, body, at, state, association):
        super().__init__(pull, author, body, at)
        self.state, self.association = state, association
        self.submitted_at = None if state == "PENDING" else at
        self.commit_id = pull.head_ref_oid


class Event:
    """A timeline item, such as `Event("ReadyForReviewEvent", at)`."""

    def __init__(self, typename, created_at, **fields):
        self.__dict__.update(fields, typename=typename, created_at=created_at)


@dataclass(eq=False)
class Commit:
    message: str
    email: str
    oid: str = field(default_factory=lambda: f"{next(_ids):040x}")


class Pull(Node):
    typename = "PullRequest"

    def __init__(self, repository, number, author, at, **fields):
        super().__init__(repository.world)
        self.repository, self.number, self.author = repository, number, author
        self.created_at = self.updated_at = at
        self.merged_at = self.closed_at = None
        self.title, self.body, self.base_ref_name, self.is_draft = "A title", "", "main", False
        self.labels, self.comments, self.reviews, self.timeline = [], [], [], []
        self.commits = [Commit("Change something", "author@example.com")]
        self.error = None
        """A GraphQL error type to give in its place."""
        self.too_heavy = False
        """Any query that reads it by number, or reads its commits, times out."""
        self.__dict__.update(fields)

    @property
    def head_ref_oid(self):
        return self.commits[-1].oid

    @property
    def state(self):
        return "MERGED" if self.merged_at else "CLOSED" if self.closed_at else "OPEN"

    def touch(self, at=None):
        at = moment(at)
        self.updated_at = max(self.updated_at, at)
        return at

    def event(self, typename, at=None, **fields):
        self.timeline.append(Event(typename, self.touch(at), **fields))
        return self.timeline[-1]

    def push(self, message, email="author@example.com", at=None):
        self.touch(at)
        self.commits.append(Commit(message, email))

    def comment(self, author, body, at=None):
        self.comments.append(Comment(self, author, body, self.touch(at)))
        return self.comments[-1]

    def request_review(self, reviewer, at=None):
        """The reviewer is an account, or `TEAM`."""
        return self.event("ReviewRequestedEvent", at, requested_reviewer=reviewer)

    def review(self, author, state="APPROVED", at=None, body="", association="MEMBER"):
        self.reviews.append(Review(self, author, body, self.touch(at), state, association))
        self.timeline.append(self.reviews[-1])
        return self.reviews[-1]

    def close(self, at=None):
        self.closed_at = self.event("ClosedEvent", at).created_at

    def merge(self, at=None):
        self.merged_at = self.event("MergedEvent", at).created_at
        self.close(self.merged_at)


TEAM = Account(7, "reviewers", "Team")


class Repository:
    def __init__(self, team, database_id, full_name):
        self.world, self.team = team.world, team
        self.database_id, self.full_name, self.default_branch = database_id, full_name, "main"
        self.public = False
        self.former_names = []
        self.pulls = {}
        self.roles = {}
        """Each account's role: one of `ROLES`, or a custom role's name and its base role."""

    def pull(self, number=None, author=None, at=None, **fields):
        number = number or len(self.pulls) + 1
        author = author or self.world.user("author", 100)
        self.pulls[number] = Pull(self, number, author, moment(at), **fields)
        return self.pulls[number]

    def member(self, login, role="write", id=None):
        user = self.world.user(login, id)
        self.roles[user] = role
        return user

    def rename(self, full_name, team=None):
        self.former_names.append(self.full_name)
        self.full_name, self.team = full_name, team or self.team


class Team:
    """An installation of the App."""

    def __init__(self, world, id, account, permissions):
        self.world, self.id, self.account = world, id, account
        self.permissions = dict.fromkeys(permissions, "read")
        self.suspended = False
        self.repository_selection = "selected"

    def repository(self, id=10, name="api"):
        self.world.repositories[id] = Repository(self, id, f"{self.account}/{name}")
        return self.world.repositories[id]


class World:
    """The defaults match the cast of `tests.support.rows`."""

    def __init__(self):
        self.teams, self.repositories, self.nodes = {}, {}, {}
        self.accounts = []

    def team(self, id=1, account="acme", permissions=ALL_PERMISSIONS):
        self.teams[id] = Team(self, id, account, permissions)
        return self.teams[id]

    def user(self, login, id=None, typename="User"):
        """The account with this login, which is made if there is none."""
        for account in self.accounts:
            if (account.login, account.typename) == (login, typename) and not account.deleted:
                return account
        self.accounts.append(Account(id or 1000 + len(self.accounts), login, typename))
        return self.accounts[-1]

    def bot(self, login, id=None):
        """`login` is as GraphQL spells it, without `[bot]`."""
        return self.user(login, id, "Bot")

    def find_account(self, login):
        living = (account for account in self.accounts if not account.deleted)
        return next((a for a in living if a.rest_login.lower() == login.lower()), None)

    def find_repository(self, full_name):
        """An old name leads to its repository until another takes it."""
        name, known = full_name.lower(), list(self.repositories.values())
        current = (item for item in known if item.full_name.lower() == name)
        former = (item for item in known if name in map(str.lower, item.former_names))
        return next(current, None) or next(former, None)
