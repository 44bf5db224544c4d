"""Count what Apps post besides cards: their comments, and people's thumbs on them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pilots.card_presets import PRESETS
from pilots.github.comments import Comment
from pilots.models import AppActivity, Bot, OtherThumbs
from pilots.models.cards import Thumb
from pilots.sync.votes import THUMBS


def app_activity(change: int, comments: Iterable[Comment]) -> Iterator[AppActivity]:
    """A row for each App account among the authors of a pull request's comments."""
    by_login = defaultdict(list)
    for comment in comments:
        if comment.author and comment.author.is_bot:
            by_login[comment.author.login.lower()].append(comment)
    for login, posted in by_login.items():
        bodies = [comment.body.casefold() for comment in posted]
        matches = {
            name: count
            for name, preset in PRESETS.items()
            if preset.fits(login)
            and (count := sum(preset.marker.casefold() in body for body in bodies))
        }
        yield AppActivity(
            change_id=change,
            login=login,
            comments=len(posted),
            matches=matches,
            last_posted_at=max(comment.submitted_at or comment.created_at for comment in posted),
        )


def other_thumbs(change: int, bot: Bot, comments: Iterable[Comment]) -> Iterator[OtherThumbs]:
    """A row for each of these comments by the bot on which a person has put a thumb."""
    for comment in comments:
        own = comment.author and comment.author.id
        thumbs = Counter(
            THUMBS[reaction.content]
            for reaction in comment.reactions
            if reaction.content in THUMBS
            and not (reaction.user and (reaction.user.is_bot or reaction.user.id == own))
        )
        if thumbs:
            yield OtherThumbs(
                change_id=change,
                bot=bot,
                comment_id=comment.database_id,
                up=thumbs[Thumb.UP],
                down=thumbs[Thumb.DOWN],
                posted_at=comment.submitted_at or comment.created_at,
            )
