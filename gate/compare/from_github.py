"""Compare bots straight from GitHub with a personal token, with no App and no database."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from django.conf import settings

from gate.compare.build import compare
from gate.compare.document import BotComparison
from gate.compare.rows import CardRow, PullRow
from pilots.card_presets import PRESETS, bot_name, preset_keys
from pilots.findings.classify import BotMarker, Participants
from pilots.findings.collect import collect_findings
from pilots.findings.outcomes import pull_state
from pilots.github.auth import personal_client
from pilots.github.client import Client
from pilots.github.comments import Comment, Conversation, read_conversations
from pilots.github.errors import (
    BudgetSpent,
    Forbidden,
    Missing,
    QueryRejected,
    RateLimited,
    Unavailable,
    Unreadable,
)
from pilots.github.limits import PATIENT, Limits
from pilots.github.pulls import FoundRepository, Opened, PullRef, find_repository, opened_pulls
from pilots.github.values import Account
from pilots.lib.errors import NotFound, UsageError
from pilots.lib.ids import parse_full_name
from pilots.lib.terminal import Progress, no_progress
from pilots.lib.window import Window
from pilots.lib.wording import counted
from pilots.models import Bot
from pilots.models.cards import DisplayStatus
from pilots.sync.card_history import displays_of
from pilots.sync.markers import is_the_bot, owner_of, status_of

PULLS_AT_ONCE = 200
"""Large enough to fill each batch of thread queries, and small enough to hold in memory."""
_OTHER_TASKS = {preset.marker for preset in PRESETS.values() if preset.marks_other_tasks}


def compare_with_token(
    repositories: Sequence[str],
    window: Window,
    *,
    bots: Collection[str] = (),
    limits: Limits = PATIENT,
    progress: Progress = no_progress,
) -> BotComparison:
    """Compare `bots`, or else every App that started a thread or posted a preset's review card.

    If a limit or an outage stops the reading part-way, the result covers what was read and is
    marked incomplete. If nothing was read, the error is raised.
    """
    names = [parse_full_name(name) for name in repositories]
    with personal_client(limits) as client:
        found = {repository.id: repository for repository in (_find(client, n) for n in names)}
        reader = _PullReader(client, progress)
        for repository in found.values():
            reader.add_repository(repository, window)
        comparison = compare(
            reader.rows(),
            window,
            repositories=[repository.full_name for repository in found.values()],
            # The reader fills in these two as the rows are read.
            bots=bots or reader.reviewers,
            incomplete=reader.gaps,
        )
    if not reader.gaps and (unknown := sorted(set(bots) - reader.bots)):
        others = (
            f"those that did are {', '.join(sorted(reader.bots))}" if reader.bots else "none did"
        )
        raise NotFound(f"no bot named {unknown[0]!r} commented in the window: {others}")
    return comparison


def _find(client: Client, full_name: str) -> FoundRepository:
    try:
        return find_repository(client, full_name)
    except Missing:
        raise NotFound(f"GitHub has no repository {full_name} for this token") from None
    except (Forbidden, QueryRejected) as error:
        raise UsageError(
            f"this token cannot read the pull requests of {full_name}: {error}"
        ) from None


class _PullReader:
    """Reads pull requests into rows, and notes the bots seen and what is missing."""

    def __init__(self, client: Client, progress: Progress) -> None:
        self.client, self.progress = client, progress
        self.pulls: dict[PullRef, Opened] = {}
        self.unreadable = 0
        self.bots: set[str] = set()
        self.reviewers: set[str] = set()
        """Those of `bots` that are known to review."""
        self.gaps: list[str] = []

    def add_repository(self, repository: FoundRepository, window: Window) -> None:
        excluded = settings.GRAFT_METRICS_EXCLUDED_AUTHORS
        for pull in opened_pulls(self.client, repository, window):
            if pull is None:
                self.unreadable += 1
            elif not (pull.author and pull.author.login.lower() in excluded):
                self.pulls[PullRef(repository.id, repository.full_name, pull.number)] = pull

    def rows(self) -> Iterator[PullRow]:
        refs = list(self.pulls)
        for done in range(0, len(refs), PULLS_AT_ONCE):
            self.progress(done, len(refs))
            chunk = refs[done : done + PULLS_AT_ONCE]
            try:
                rows = list(self._read(chunk))
            except (BudgetSpent, RateLimited, Unavailable) as error:
                if not done:
                    raise
                why = error.for_terminal()
                self.gaps.append(f"{done:,} of {len(refs):,} pull requests were read ({why})")
                break
            yield from rows
        if self.unreadable:
            self.gaps.append(f"{counted(self.unreadable, 'pull request')} could not be read")

    def _read(self, refs: Sequence[PullRef]) -> Iterator[PullRow]:
        participants = Participants(_bots_of, settings.GRAFT_AGENT_LOGINS)
        collected = collect_findings(self.client, refs, participants)
        conversations = read_conversations(self.client, refs, _may_be_card)
        for ref in refs:
            pull, found, conversation = self.pulls[ref], collected[ref], conversations[ref]
            if isinstance(found, Unreadable) or isinstance(conversation, Unreadable):
                self.unreadable += not isinstance(found, Missing)
                continue
            findings, cards = list(found.findings.values()), []
            self.reviewers |= {row.bot for row in findings if row.bot}
            for bot, card in _cards(conversation):
                cards.append(card)
                if bot.marker not in _OTHER_TASKS:
                    self.reviewers.add(bot.name)
            self.bots |= self.reviewers | {card.bot for card in cards}
            state = pull_state(pull.merged_at, pull.closed_at)
            yield PullRow(ref.full_name, pull.created_at, state, findings, cards, found.skipped)


def _bots_of(account: Account) -> list[BotMarker]:
    """Every App is a bot, named by its preset or else by its login."""
    return [BotMarker(bot_name(account.login))] if account.is_bot else []


@cache
def _preset_bots() -> list[Bot]:
    """Unsaved rows, so that cards are recognised by the same code as in the sync."""
    return [Bot(**preset_keys(key)) for key, preset in PRESETS.items() if preset.login]


def _may_be_card(ref: PullRef, comment: Comment) -> bool:
    """An edited comment may have been a card earlier, so its history is read too."""
    return any(
        is_the_bot(bot, comment.author) and (comment.last_edited_at or status_of(bot, comment.body))
        for bot in _preset_bots()
    )


def _cards(conversation: Conversation) -> Iterator[tuple[Bot, CardRow]]:
    for comment in conversation.comments:
        if bot := owner_of(comment, _preset_bots()):
            for shown in displays_of(comment, bot, ()):
                if shown.card:
                    unavailable = shown.status == DisplayStatus.UNAVAILABLE
                    yield bot, CardRow(bot.name, shown.at, unavailable)
