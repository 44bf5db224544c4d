"""One call of each kind of query that Graft sends to GitHub, for `doctor --live`.

Each goes through the code that a sync, sweep, baseline or comparison uses. Add a line to `QUERIES`
with each new function in `pilots.github`: a test fails until then.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from pilots.github import (
    accounts,
    comments,
    history,
    merges,
    pulls,
    review_comments,
    review_threads,
)
from pilots.github.auth import InstallationClient
from pilots.github.client import Client
from pilots.github.errors import Missing, Unreadable
from pilots.github.paging import Node
from pilots.github.pulls import PullRef
from pilots.github.values import Account
from pilots.lib.window import Window, today
from pilots.policy.schema import POLICY_PATH

SAMPLE_SIZE = 25
"""How many of the latest pull requests are read, in the hope of a review thread among them."""

T = TypeVar("T")


class NothingToAsk(Exception):
    """The repository has nothing of the kind that a query reads. The message names the kind."""


@dataclass
class LiveTarget:
    """The repository under test, and what earlier queries found in it for later ones."""

    app: Client
    client: InstallationClient
    installation_id: int
    chosen: accounts.InstalledRepository | None
    refs: list[PullRef] = field(default_factory=list)
    users: list[Account] = field(default_factory=list)
    threads: list[review_threads.ListedThread] = field(default_factory=list)
    whole_threads: list[review_threads.Thread] = field(default_factory=list)

    @property
    def repository(self) -> accounts.InstalledRepository:
        if self.chosen is None:
            raise NothingToAsk("repository")
        return self.chosen

    @property
    def name(self) -> str:
        return self.repository.full_name

    @property
    def pulls(self) -> list[PullRef]:
        return _some(self.refs, "pull request")

    @property
    def user(self) -> Account:
        return _some(self.users, "person")[0]


def _some(items: list[T], kind: str) -> list[T]:
    if not items:
        raise NothingToAsk(kind)
    return items


def _whole(answers: Iterable[T | Unreadable]) -> list[T]:
    """Return the answers, or raise the first refusal, which a sync would only count and skip."""
    found = []
    for answer in answers:
        if isinstance(answer, Unreadable):
            raise answer
        found.append(answer)
    return found


def _all_time() -> Window:
    return Window(date(2008, 1, 1), today() + timedelta(1))


def _repositories(s: LiveTarget) -> None:
    first = next(accounts.list_repositories(s.client), None)
    s.chosen = s.chosen or first


def _changed_pulls(s: LiveTarget) -> None:
    page = next(pulls.changed_pulls(s.client, s.repository.id, s.name, _all_time().start))
    s.refs = [PullRef(s.repository.id, s.name, pull.number) for pull in page.pulls[:SAMPLE_SIZE]]


def _first_pages(s: LiveTarget) -> None:
    if not pulls.first_pages(s.client, {s.repository.id: s.name}, SAMPLE_SIZE):
        raise Unreadable("GitHub did not list the repository's pull requests")


def _opened_pulls(s: LiveTarget) -> None:
    found = pulls.FoundRepository.parse({"databaseId": s.repository.id, "nameWithOwner": s.name})
    next(pulls.opened_pulls(s.client, found, _all_time()), None)


def _pull_requests(s: LiveTarget) -> None:
    answers = pulls.read_pulls(s.client, s.pulls).values()
    authors = (pull.author for pull in answers if isinstance(pull, pulls.PullRequest))
    s.users = [author for author in authors if author and not author.is_bot]
    _whole(answers)


def _next_page(s: LiveTarget) -> None:
    """Ask for the commits after the first, which is how any long list is continued."""

    def follow(node: Node) -> None:
        paging = node["commits"]["pageInfo"]
        paging["hasNextPage"] = bool(paging["endCursor"])
        pulls.COMMITS.read(s.client, node)

    _whole(pulls.read_each(s.client, s.pulls[:1], pulls.COMMITS.first_page(1), follow).values())


def _conversations(s: LiveTarget) -> None:
    """Read the first comment with its edits and the second without, since the queries differ."""
    chosen: list[str] = []

    def wanted(ref: PullRef, comment: comments.Comment) -> bool:
        chosen.append(comment.node_id)
        return len(chosen) <= 2

    found = comments.read_conversations(
        s.client, s.pulls, wanted, lambda ref, comment: comment.node_id == chosen[0]
    )
    _whole(found.values())
    _some(chosen, "comment")


def _thread_list(s: LiveTarget) -> None:
    listings = _whole(review_threads.list_threads(s.client, s.pulls).values())
    s.threads = [thread for listing in listings for thread in listing.threads][:SAMPLE_SIZE]


def _threads(s: LiveTarget) -> None:
    listed = _some(s.threads, "review thread")
    threads = _whole(review_threads.read_threads(s.client, listed, with_review_body=True).values())
    s.whole_threads = [thread for thread in threads if thread.comments]


def _inline_comment(s: LiveTarget) -> None:
    first = _some(s.whole_threads, "review thread")[0].comments[0]
    review_comments.read_review_comment(s.client, s.name, first.database_id)


def _thumbs(s: LiveTarget) -> None:
    ids = [thread.opening.id for thread in _some(s.whole_threads, "review thread")]
    found = review_threads.read_thumbs(s.client, ids)
    if None in found.values():
        raise Unreadable("GitHub did not return an inline comment's reactions")


def _roles_in_bulk(s: LiveTarget) -> None:
    person = accounts.RepositoryUser(s.repository.id, s.name, s.user)
    list(accounts.known_to_triage(s.client, [person]))


def _installation(s: LiveTarget) -> None:
    if not accounts.find_installation(s.app, s.installation_id):
        raise Missing("GitHub does not know the installation (HTTP 404)")


def _timelines(batches: Iterable[history.HistoryPage]) -> None:
    if (batch := next(iter(batches), None)) and batch.skipped:
        raise Unreadable(f"GitHub could not return {batch.skipped:,} of the pull requests")


class LiveQuery(NamedTuple):
    id: str
    send: Callable[[LiveTarget], object]
    fallback: str = ""
    """What Graft does if GitHub refuses this query, which is then no failure."""


QUERIES = [
    LiveQuery("installations", lambda s: accounts.list_installations(s.app)),
    LiveQuery("installation", _installation),
    LiveQuery("token", lambda s: s.client.require("pull_requests", "issues", "contents")),
    LiveQuery("repositories", _repositories),
    LiveQuery("repository", lambda s: pulls.find_repository(s.client, s.name)),
    LiveQuery("changed_pulls", _changed_pulls),
    LiveQuery("batched_listing", _first_pages),
    LiveQuery("opened_pulls", _opened_pulls),
    LiveQuery("pull_requests", _pull_requests),
    LiveQuery("next_page", _next_page),
    LiveQuery("reviewers", lambda s: _whole(pulls.read_reviewing(s.client, s.pulls).values())),
    LiveQuery("role", lambda s: accounts.can_triage(s.client, s.name, s.user)),
    LiveQuery("roles_in_bulk", _roles_in_bulk, "roles are asked for one by one"),
    LiveQuery("user_by_login", lambda s: accounts.find_account(s.client, s.user.login)),
    LiveQuery("user_by_id", lambda s: accounts.current_login(s.client, s.user.id)),
    LiveQuery("comments", _conversations),
    LiveQuery("thread_list", _thread_list),
    LiveQuery(
        "thread_list_alone", lambda s: review_threads.list_threads_alone(s.client, s.pulls[0])
    ),
    LiveQuery("review_threads", _threads),
    LiveQuery("thread_thumbs", _thumbs),
    LiveQuery("inline_comment", _inline_comment),
    LiveQuery("merges", lambda s: _whole(merges.read_merges(s.client, s.pulls).values())),
    LiveQuery(
        "policy_file",
        lambda s: _whole(merges.read_file_at(s.client, POLICY_PATH, [(s.name, "HEAD")]).values()),
    ),
    LiveQuery(
        "changed_files",
        lambda s: _whole(merges.read_work(s.client, s.pulls, with_texts=True).values()),
    ),
    LiveQuery(
        "renamed_files",
        lambda s: next(merges.files_by_rest(s.client, s.name, s.pulls[0].number), None),
    ),
    LiveQuery(
        "timelines",
        lambda s: _timelines(
            history.through_graphql(s.client, s.repository.id, s.name, _all_time())
        ),
    ),
    LiveQuery(
        "timelines_by_rest",
        lambda s: _timelines(history.through_rest(s.client, s.name, _all_time())),
    ),
    LiveQuery(
        "base_branch",
        lambda s: history.has_pulls_against(
            s.client, s.name, s.repository.default_branch or "main"
        ),
    ),
]
