"""Match a comment to a bot, and its text to a card or a notice. Pure functions."""

import re
from collections.abc import Sequence

from pilots.card_presets import app_login
from pilots.github.comments import Comment
from pilots.github.values import Account
from pilots.models import Bot
from pilots.models.cards import DisplayStatus

# Code, and block quotes. A block that opens with `[!NOTE]` or the like is an alert, not a quote.
_QUOTED = re.compile(
    r"(?P<alert>^>[ ]?\[!.*(?:\n>.*)*)"
    r"|^[ ]{0,3}(?P<fence>```|~~~)(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)"
    r"|``?[^`\n]+`|^[ ]{0,3}>.*",
    re.MULTILINE,
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<[^<>\n]*>")
# Headings, emphasis and emoji may come before a notice. Words, quotation marks and bullets may not.
_PROSE = re.compile(r"[^\W_]|[\"'\u2018\u201c|]|^\s*[-*+] ")


def is_the_bot(bot: Bot, account: Account | None) -> bool:
    """Whether the account is the bot's. Its id wins once known, as a login can change hands."""
    if account is None:
        return False
    return account.id == bot.account_id if bot.account_id else has_login(bot, account)


def has_login(bot: Bot, account: Account) -> bool:
    """Whether the account has the bot's login. `name[bot]` matches only an App, `name` either."""
    typed = bot.login.strip().removeprefix("@").lower()
    return bool(typed) and account.login.lower() in (typed, app_login(typed))


def status_of(bot: Bot, text: str) -> DisplayStatus | None:
    """What the bot's text shows, or None if it holds no marker."""
    if not bot.marker:
        return None
    text, marker = text.casefold(), bot.marker.casefold()
    for status, notices in (
        (DisplayStatus.PENDING, bot.pending_markers),
        (DisplayStatus.UNAVAILABLE, bot.unavailable_markers),
    ):
        for notice in map(str.casefold, notices):
            if notice.strip() and notice in text and (marker not in text or _states(text, notice)):
                return status
    return DisplayStatus.OK if marker in text else None


def _states(text: str, notice: str) -> bool:
    """Whether a text that also has the card marker states the notice, and does not just quote it.

    It does if the notice is in an HTML comment, opens a line, or is most of the visible text.
    """
    if not _QUOTED.search(notice):
        text = _QUOTED.sub(lambda match: match["alert"] or "quoted", text)
    if any(notice in hidden for hidden in _HIDDEN.findall(text)):
        return True
    visible = _HIDDEN.sub("", text)
    if notice in visible and 2 * len(notice) >= len(_TAG.sub("", visible).strip()):
        return True
    lines = (line.partition(notice) for line in visible.splitlines())
    return any(found and not _PROSE.search(_TAG.sub("", lead)) for lead, found, _ in lines)


def owner_of(comment: Comment, bots: Sequence[Bot]) -> Bot | None:
    """The bot that posted the comment. Markers decide among bots that share an account.

    A removed bot keeps the comments with its marker, unless a current one has taken that over.
    """
    posters = [bot for bot in bots if is_the_bot(bot, comment.author)]
    if len(posters) < 2:
        return next(iter(posters), None)
    texts = [revision.text.casefold() for revision in comment.revisions[::-1] if revision.text]
    for text in texts:
        if marked := [bot for bot in posters if bot.marker and bot.marker.casefold() in text]:
            return max(marked, key=lambda bot: (len(bot.marker), not bot.removed_at))
    posters = [bot for bot in posters if not bot.removed_at]
    if len(posters) == 1:
        return posters[0]
    noticed = [bot for bot in posters if any(status_of(bot, text) for text in texts)]
    candidates = noticed or [bot for bot in posters if not bot.marker]
    return candidates[0] if len(candidates) == 1 else None


def was_never_its_card(comment: Comment, bot: Bot, owner: Bot) -> bool:
    """Whether every revision with the bot's marker also has the owner's longer marker."""
    texts = [revision.text.casefold() for revision in comment.revisions if revision.text]
    held = [owner.marker.casefold() in text for text in texts if bot.marker.casefold() in text]
    return len(owner.marker) > len(bot.marker) and bool(held) and all(held)


def belongs_to_another(comment: Comment, bot: Bot, bots: Sequence[Bot]) -> bool:
    """Whether GitHub shows the comment as a rival's card, or as from another account."""
    if bot.login and comment.author and not is_the_bot(bot, comment.author):
        return True
    owner = owner_of(comment, bots)
    return owner is not None and owner != bot and status_of(owner, comment.body) is not None
