"""Turn one pull request's review threads into findings. Pure functions."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pilots.findings.outcomes import FindingResponse, FindingRow, ResolvedBy
from pilots.findings.severity import severity_of
from pilots.github.review_threads import ListedThread, Thread
from pilots.github.values import Account

NEARBY_LINES = 3

_THREAD_MARKERS = {"cursor[bot]": "BUGBOT_BUG_ID"}
"""Accounts that a vendor's other products post from too, and what marks the reviewer's threads."""

_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
_OPENING = re.compile(
    r"""
    (?:[\s*_,:]|@[\w-]++(?:\[bot\])?)*+  # white space, emphasis and mentions
    (?:(?P<fixed>fixed[ ]in|done)|false[ ]positive|not[ ]applicable|won['’]t[ ]fix)
    (?![^\W_]|[*_]*\?)  # a whole word, and not a question
    """,
    re.IGNORECASE | re.VERBOSE,
)
_THUMBS = {"THUMBS_UP": FindingResponse.ACKNOWLEDGED, "THUMBS_DOWN": FindingResponse.DISPUTED}


class BotMarker(NamedTuple):
    name: str
    marker: str = ""
    """Its card marker. It is needed only where two bots share an account."""
    removed_at: datetime | None = None


@dataclass(frozen=True)
class Participants:
    """Tells the bots under trial, other automation and people apart."""

    bots_of: Callable[[Account], Sequence[BotMarker]]
    """The bots under trial that post from an account."""
    agent_logins: Collection[str] = ()
    """In lower case."""

    def is_person(self, account: Account | None) -> bool:
        """A deleted account, which is None, is taken to have been a person's."""
        return account is None or not (
            account.is_bot or account.login.lower() in self.agent_logins or self.bots_of(account)
        )


class Classified(NamedTuple):
    findings: dict[str, FindingRow]
    """By key, which is the id of the thread's first comment."""
    skipped: int
    """Threads that could not be read, or that could be either of two bots'."""


def classify(
    threads: Sequence[Thread], pull_author: Account | None, participants: Participants
) -> Classified:
    """The findings among a pull request's threads. Threads that its author started are left out."""
    owned: list[tuple[Thread, str | None]] = []
    skipped = 0
    for thread in threads:
        if not thread.comments or _id(author := thread.comments[0].author) == _id(pull_author):
            continue
        if participants.is_person(author):
            owned.append((thread, None))
        elif author and (bots := _possible_owners(thread, author, participants)):
            if len(bots) == 1:
                owned.append((thread, bots[0].name))
            else:
                skipped += 1
    places = number_places([thread.listed for thread, _ in owned])
    findings = {
        str(thread.comments[0].database_id): _finding(thread, bot, place, participants)
        for (thread, bot), place in zip(owned, places, strict=True)
    }
    return Classified(findings, skipped)


def read_reply(text: str) -> FindingResponse:
    """Classify a reply by its opening words. The list is short on purpose: do not extend it."""
    if not (match := _OPENING.match(_QUOTED_LINE.sub("", text))):
        return FindingResponse.ACKNOWLEDGED
    return FindingResponse.FIXED if match["fixed"] else FindingResponse.DISPUTED


def number_places(threads: Sequence[ListedThread]) -> list[int]:
    """Give the same number to threads on one file whose lines are near, directly or in a chain."""

    def extent(thread: ListedThread) -> tuple[str, int, int]:
        # Put threads about a whole file at a negative line, too far from line 1 to join it.
        last = thread.original_line or -NEARBY_LINES
        return thread.path, min(thread.original_start_line or last, last), last

    groups = [0] * len(threads)
    group, file, reach = 0, None, 0
    for (path, first, last), index in sorted((extent(item), n) for n, item in enumerate(threads)):
        if path != file or first > reach + NEARBY_LINES:
            group, file, reach = group + 1, path, last
        groups[index], reach = group, max(reach, last)
    # Number them in the order posted, so that a new thread seldom renumbers stored findings.
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups), start=1)}
    return [numbers[group] for group in groups]


def _possible_owners(
    thread: Thread, author: Account, participants: Participants
) -> Sequence[BotMarker]:
    """The bots on the author's account, narrowed by a marker in the comment or in its review."""
    body = thread.comments[0].body
    if _THREAD_MARKERS.get(author.login.lower(), "") not in body:
        return []
    bots = participants.bots_of(author)
    for text in (body.casefold(), thread.opening.review_body.casefold()):
        if marked := [bot for bot in bots if bot.marker and bot.marker.casefold() in text]:
            return [max(marked, key=lambda bot: len(bot.marker))]
    posted_at = thread.comments[0].posted_at
    bots = [bot for bot in bots if not bot.removed_at or posted_at < bot.removed_at]
    return [bot for bot in bots if not bot.marker] or bots


def _finding(thread: Thread, bot: str | None, place: int, participants: Participants) -> FindingRow:
    first, *replies = thread.comments
    bot_ids = {item.author.id for item in thread.comments if item.author and item.author.is_bot}

    def is_known_person(user: Account | None) -> bool:
        # GitHub types reactors and resolvers as User, so a bot may come as null or as a user.
        return user is not None and user.id not in bot_ids and participants.is_person(user)

    responses = [
        (reaction.created_at, _THUMBS[reaction.content])
        for reaction in thread.opening.reactions
        if reaction.content in _THUMBS and is_known_person(reaction.user)
    ]
    responses += [
        (reply.posted_at, read_reply(reply.body))
        for reply in replies
        if participants.is_person(reply.author)
    ]
    # The latest of fixed and disputed wins, and either beats a mere acknowledgement.
    responses.sort(key=lambda item: (item[1] != FindingResponse.ACKNOWLEDGED, item[0]))

    resolved_by = None
    if thread.listed.is_resolved and (resolver := thread.listed.resolved_by):
        resolved_by = ResolvedBy.PERSON if is_known_person(resolver) else ResolvedBy.BOT
    severity = None
    if bot and first.author:
        severity = severity_of(first.author.login, first.body, thread.opening.copilot_severity)
    return FindingRow(
        bot=bot,
        posted_at=first.posted_at,
        severity=severity,
        lines_changed=thread.listed.is_outdated,
        response=responses[-1][1] if responses else None,
        resolved_by=resolved_by,
        place=place,
    )


def _id(account: Account | None) -> int | None:
    return account.id if account else None
