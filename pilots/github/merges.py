"""Read merged pull requests: the base commit before each merge, and what it changed."""

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from pydantic import Field

from pilots.github.client import Client, Variables
from pilots.github.errors import Unreadable
from pilots.github.paging import Connection, Node, ask_repositories, in_batches
from pilots.github.pulls import BATCH_SIZE, LABELS, PullRef, read_each
from pilots.github.values import Value


class Merge(Value):
    head_sha: str
    base_before: str
    """The base branch just before the merge, as a revision that git can parse."""


class Blob(Value):
    byte_size: int = 0
    text: str | None = Field(None, repr=False)
    """None for a binary file, a folder or a submodule."""


class MergedWork(Value):
    """What a pull request changed. Its text is for use in memory only."""

    additions: int
    deletions: int
    changed_files: int
    paths: list[str] = Field(repr=False)
    """A renamed file is listed under both its names."""
    all_paths: bool
    labels: list[str] = Field(repr=False)
    texts: list[str] = Field(repr=False)
    """The description and the commit messages, if they were asked for."""


class _File(Value):
    filename: str
    previous_filename: str | None = None


_FILES = Connection("files", "path changeType")
_MESSAGES = Connection("commits", "commit { message }")
_MERGE = """
    headRefOid baseRefOid
    commits(last: 1) { totalCount nodes { commit { authoredDate } } }
    mergeCommit { authoredDate parents(first: 2) { nodes { oid } } }
"""
_WORK = f"""
    number additions deletions changedFiles repository {{ nameWithOwner }}
    {_FILES.first_page()} {LABELS.first_page()}
"""


def read_merges(client: Client, refs: Sequence[PullRef]) -> dict[PullRef, Merge | Unreadable]:
    def build(node: Node) -> Merge:
        return Merge.parse({"head_sha": node["headRefOid"], "base_before": _base_before(node)})

    return read_each(client, refs, _MERGE, build)


def _base_before(node: Node) -> str:
    merge, commits = node["mergeCommit"], node["commits"]
    parents = merge["parents"]["nodes"] if merge else []
    if not parents:
        return str(node["baseRefOid"])
    # After a rebase merge, the parent is one of the pull request's own commits, so step back over
    # them. A rebase keeps the last commit's author date, which tells it from a squash.
    written = [item["commit"]["authoredDate"] for item in commits["nodes"]]
    if len(parents) == 1 and commits["totalCount"] > 1 and merge["authoredDate"] in written:
        return f"{parents[0]['oid']}~{commits['totalCount'] - 1}"
    return str(parents[0]["oid"])


def read_file_at(
    client: Client, path: str, revisions: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], Blob | Unreadable | None]:
    """Read one file at each (repository name, revision). It is None where there is no such file."""

    def ask(batch: Sequence[tuple[str, str]]) -> tuple[str, Variables]:
        return ask_repositories(
            [(name, {"at": f"{revision}:{path}"}) for name, revision in batch],
            "object(expression: $at) { __typename ... on Blob { byteSize text } }",
        )

    found: dict[tuple[str, str], Blob | Unreadable | None] = {}
    for revision, repository in in_batches(client, sorted(set(revisions)), ask, BATCH_SIZE):
        if isinstance(repository, Unreadable):
            found[revision] = repository
        else:
            found[revision] = Blob.parse(repository["object"]) if repository["object"] else None
    return found


def files_by_rest(client: Client, full_name: str, number: int) -> Iterator[_File]:
    """List a pull request's files by REST, the only API that gives a renamed file's old name."""
    return map(_File.parse, client.pages(f"/repos/{quote(full_name)}/pulls/{number:d}/files"))


def read_work(
    client: Client, refs: Sequence[PullRef], *, with_texts: bool
) -> dict[PullRef, MergedWork | Unreadable]:
    """Read what each pull request changed."""

    def build(node: Node) -> MergedWork:
        listed = _FILES.read(client, node)
        files = [_File(filename=file["path"]) for file in listed]
        if any(file["changeType"] == "RENAMED" for file in listed):
            files = list(files_by_rest(client, node["repository"]["nameWithOwner"], node["number"]))
        commits = _MESSAGES.read(client, node) if with_texts else []
        names = (name for file in files for name in (file.filename, file.previous_filename))
        return MergedWork.parse(
            node
            | {
                "paths": [name for name in names if name],
                "all_paths": len(files) >= node["changedFiles"],
                "labels": [label["name"] for label in LABELS.read(client, node)],
                "texts": [node.get("body") or "", *(item["commit"]["message"] for item in commits)],
            }
        )

    fields = f"{_WORK} body {_MESSAGES.first_page()}" if with_texts else _WORK
    return read_each(client, refs, fields, build)
