"""What the policy reads: the files of a pull request, and the history of the branch it lands on."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

from tests.support.github.engine import add_schema, connection_type, resolver
from tests.support.github.protocol import route
from tests.support.github.world import moment

MOST_FILES = 3000
_oids = count(1)

add_schema("""
    extend type PullRequest {
        baseRefOid: GitObjectID!, mergeCommit: Commit
        additions: Int!, deletions: Int!, changedFiles: Int!
        files(first: Int, last: Int, after: String): PullRequestChangedFileConnection
    }
    enum PatchStatus { MODIFIED RENAMED }
    type PullRequestChangedFile { path: String!, changeType: PatchStatus! }
    extend type Commit {
        authoredDate: DateTime!, parents(first: Int, last: Int, after: String): CommitConnection!
    }
    interface GitObject { oid: GitObjectID! }
    type Blob implements GitObject { oid: GitObjectID!, byteSize: Int!, text: String }
    extend type Repository { object(expression: String): GitObject }
""")
add_schema(connection_type("PullRequestChangedFileConnection", "PullRequestChangedFile"))
add_schema(connection_type("CommitConnection", "Commit"))


@dataclass
class File:
    """A changed file. Its `text` is what the branch holds there once the change has landed."""

    path: str
    lines: int = 1
    old_path: str | None = None
    text: str | None = None


@dataclass
class Landed:
    """A commit on the base branch."""

    texts: dict
    parents: list
    authored_date: object = field(default_factory=moment)
    oid: str = field(default_factory=lambda: f"b{next(_oids):039x}")


def _branch(repository):
    """Oldest first."""
    return vars(repository).setdefault("branch", [Landed({}, [])])


def _files(pull):
    return getattr(pull, "changed", [File("app.py")])


def commit_to_base(repository, texts, *other_parents, **fields):
    """Write these files: text, or bytes for a binary one."""
    tip = _branch(repository)[-1]
    _branch(repository).append(Landed(tip.texts | texts, [tip, *other_parents], **fields))
    return _branch(repository)[-1]


def land(pull, files, at=None, method="squash"):
    """Merge as one of GitHub's three buttons does. The first commit changes all the files."""
    pull.changed = [File(file) if isinstance(file, str) else file for file in files]
    texts = {file.path: file.text for file in pull.changed if file.text is not None}
    pull.merge(at)
    if method == "rebase":
        for commit in pull.commits:
            pull.landed = commit_to_base(pull.repository, texts, authored_date=_written(commit))
    else:
        head = pull.commits[-1:] if method == "merge" else []
        pull.landed = commit_to_base(pull.repository, texts, *head, authored_date=pull.merged_at)
    return pull


def _written(commit):
    """Some time of its own, long before any merge."""
    return moment("2020-01-01T00:00:00Z") + timedelta(seconds=int(commit.oid, 16) % 10**6)


@resolver("Commit", "authoredDate")
def authored_date(commit, request):
    return commit.authored_date if isinstance(commit, Landed) else _written(commit)


@resolver("PullRequest", "mergeCommit", needs="contents")
def merge_commit(pull, request):
    return getattr(pull, "landed", None)


@resolver("PullRequest", "baseRefOid")
def base_ref_oid(pull, request):
    landed = getattr(pull, "landed", None)
    return (landed.parents[0] if landed else _branch(pull.repository)[-1]).oid


@resolver("PullRequest", "additions")
def additions(pull, request):
    return sum(file.lines - file.lines // 2 for file in _files(pull))


@resolver("PullRequest", "deletions")
def deletions(pull, request):
    return sum(file.lines // 2 for file in _files(pull))


@resolver("PullRequest", "changedFiles")
def changed_files(pull, request):
    return len(_files(pull))


@resolver("PullRequest", "files")
def files(pull, request):
    return [
        {"path": file.path, "changeType": "RENAMED" if file.old_path else "MODIFIED"}
        for file in _files(pull)[:MOST_FILES]
    ]


@resolver("Repository", "object", needs="contents")
def git_object(repository, request, expression):
    oid, back, path = re.fullmatch(r"(\w+)(?:~(\d+))?:(.+)", expression).groups()
    branch = _branch(repository)
    oid = branch[-1].oid if oid == "HEAD" else oid
    index = [commit.oid for commit in branch].index(oid) - int(back or 0)
    if index < 0 or (text := branch[index].texts.get(path)) is None:
        return None
    if isinstance(text, bytes):
        return {"__typename": "Blob", "byteSize": len(text), "text": None}
    return {"__typename": "Blob", "byteSize": len(text.encode()), "text": text}


@route(r"/repos/([^/]+/[^/]+)/pulls/(\d+)/files", needs="pull_requests")
def list_files(request, full_name, number):
    listed = _files(request.repository(full_name).pulls[int(number)])[:MOST_FILES]
    return request.page(
        [
            {"filename": file.path}
            | ({"previous_filename": file.old_path} if file.old_path else {})
            for file in listed
        ]
    )
