"""Read one inline comment with its diff. The text is for use in memory only."""

from urllib.parse import quote

from pydantic import Field

from pilots.github.client import Client
from pilots.github.errors import Forbidden, Missing
from pilots.github.values import Value


class ReviewComment(Value):
    path: str = Field(repr=False)
    diff_hunk: str = Field(repr=False)
    """The hunk as it was when the comment was posted. It ends at the comment's line."""
    body: str = Field(repr=False)


def read_review_comment(client: Client, full_name: str, comment_id: int) -> ReviewComment:
    """Read one inline comment. Raises `Missing` only if the comment was deleted."""
    repository = f"/repos/{quote(full_name)}"
    try:
        return ReviewComment.parse(client.get(f"{repository}/pulls/comments/{comment_id:d}"))
    except Missing:
        # Check the repository too: GitHub also answers 404 if the App cannot see that.
        try:
            client.get(repository)
        except Missing:
            raise Forbidden("the App can no longer see the repository") from None
        raise
