"""Find when a pull request was merged, including by a merge queue such as bors.

A queue pushes its own commit and the pull request is then closed, so GitHub gives no merge time.
"""

from collections.abc import Iterable

from pilots.github.paging import Node

CLOSER = "... on ClosedEvent { closer { __typename } }"
"""The GraphQL fields that `merged_at` needs from a timeline's items."""


def merged_at(pull: Node, timeline: Iterable[Node]) -> str | None:
    """GitHub's merge time, or else the closing time if a commit closed it. Takes either API's JSON.

    Only the last closing counts, and only while the pull request is still closed.
    """
    if merged := pull.get("mergedAt") or pull.get("merged_at"):
        return str(merged)
    closings = [item for item in timeline if "closer" in item or item.get("event") == "closed"]
    if closings and _is_by_commit(closings[-1]):
        return pull.get("closedAt") or pull.get("closed_at")
    return None


def _is_by_commit(closing: Node) -> bool:
    closer = closing.get("closer") or {}
    return bool(closing.get("commit_id")) or closer.get("__typename") == "Commit"
