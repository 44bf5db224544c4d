"""Fetch what a grader sees of a finding. Nothing here is stored, cached or logged."""

from enum import StrEnum
from typing import NamedTuple

from gate.audit.blind import TextBlock, blind
from gate.audit.made_up import made_up_comment
from gate.audit.models import AuditItem
from pilots.github.auth import installation_client
from pilots.github.errors import Forbidden, GitHubError, InstallationGone, Missing, RateLimited
from pilots.github.limits import page_limits
from pilots.github.review_comments import ReviewComment, read_review_comment
from pilots.lib.errors import UsageError
from pilots.models import Finding

MAX_DIFF_LINES = 200
"""The diff's last lines are kept, since a hunk ends at the line that the comment is about."""


class TextState(StrEnum):
    SHOWN = "shown"
    LINKED = "linked"
    """Graft cannot read it, but the grader may be able to on GitHub."""
    GONE = "gone"
    UNAVAILABLE = "unavailable"


class FindingText(NamedTuple):
    state: TextState
    why: str = ""
    """Why it is not shown, as a clause."""
    path: str = ""
    diff: tuple[str, ...] = ()
    comment: tuple[TextBlock, ...] = ()


def text_of(item: AuditItem) -> FindingText:
    repository = item.change.repository
    team = repository.installation
    if team.made_up:
        identity = f"{repository.pk} {item.change.number} {item.key}"
        return _shown(made_up_comment(identity, acted_on=item.stratum.acted_on), [])
    gone = FindingText(TextState.GONE, "this comment has been deleted from GitHub")
    if (finding := Finding.objects.filter(change=item.change, key=item.key).first()) is None:
        return gone
    if (comment_id := finding.comment_id) is None:
        return FindingText(TextState.LINKED, "this finding was imported, so Graft cannot read it")
    try:
        with installation_client(team.pk, page_limits()) as client:
            comment = read_review_comment(client, repository.full_name, comment_id)
    except Missing:
        return gone
    except (UsageError, InstallationGone, Forbidden) as error:
        return FindingText(TextState.LINKED, str(error))
    except RateLimited as error:
        why = f"GitHub's rate limit lasts until {error.until:%H:%M} UTC"
        return FindingText(TextState.UNAVAILABLE, why)
    except GitHubError:
        return FindingText(TextState.UNAVAILABLE, "GitHub is not answering")
    return _shown(comment, [name for bot in team.bots.all() for name in (bot.name, bot.login)])


def _shown(comment: ReviewComment, names: list[str]) -> FindingText:
    return FindingText(
        TextState.SHOWN,
        path=comment.path,
        diff=tuple(comment.diff_hunk.split("\n")[-MAX_DIFF_LINES:]),
        comment=tuple(blind(comment.body, names, comment.diff_hunk)),
    )
