"""Add, edit, remove and delete a team's bots."""

from collections.abc import Collection
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from pilots.app_accounts import app_accounts
from pilots.card_presets import bot_name, preset_keys
from pilots.github.values import Account
from pilots.jobs.queue import start_job
from pilots.lib.errors import NotFound, UsageError
from pilots.models import AppActivity, Bot, Change, Installation
from pilots.models.bots import choose_bot
from pilots.purge.graph import delete_below, links_to
from pilots.records.bots import BotRecord
from pilots.records.store import store_records
from pilots.sync.markers import has_login, is_the_bot
from pilots.sync.read_queue import queue_reads


def find_bot(team: Installation, name: str | None) -> Bot:
    """The team's bot of this name, or its only one. Otherwise raise, and list its bots."""
    bots = {bot.name: bot for bot in team.bots.all()}
    return bots[choose_bot(bots, name if name is None else name.strip().lower(), team.pk)]


@transaction.atomic
def save_bot(team: Installation, record: BotRecord, editing: Bot | None = None) -> Bot:
    """Add a bot, or replace the settings of the one with its name. `editing` is renamed to it."""
    team.require_enrolled()
    if editing and editing.name != record.name:
        if team.bots.filter(name=record.name).exists():
            raise UsageError(f"installation {team.pk} has a bot named {record.name} already")
        team.bots.filter(pk=editing.pk).update(name=record.name)
    store_records([record])
    queue_backfill(team)
    return team.bots.get(name=record.name)


def add_bot(team: Installation, record: BotRecord) -> Bot:
    if team.bots.filter(name=record.name).exists():
        raise UsageError(f"this team has a bot named {record.name} already")
    return save_bot(team, record)


def add_app_account(team: Installation, login: str, since: datetime) -> Bot:
    """Add a noticed account as a bot, with its preset's markers.

    If it has never commented in some of the repositories that have pull requests, it is switched
    on only where it has. Otherwise its rivals' repositories would count against its coverage.
    """
    account = next((each for each in app_accounts(team, since) if each.login == login), None)
    if account is None:
        raise NotFound(f"no App called {login[:100]!r} has commented here")
    ours = Change.objects.filter(repository__installation=team)
    commented = AppActivity.objects.filter(change__in=ours, login=login)
    seen = set(commented.values_list("change__repository", flat=True).distinct())
    is_everywhere = not ours.exclude(repository__in=seen).exclude(read_at=None).exists()
    keys = preset_keys(account.preset, login) if account.preset else {"name": bot_name(login)}
    keys |= {"login": login, "repositories": None if is_everywhere else sorted(seen)}
    return add_bot(team, BotRecord(installation=team.pk, **keys))


@transaction.atomic
def leave_out(bot: Bot, repositories: Collection[int]) -> None:
    """Switch the bot off in these repositories, by listing all its others."""
    kept = {repository.pk for repository in bot.switched_on_in()}.difference(repositories)
    if not kept:  # an empty list would mean all the team's
        raise UsageError(f"that would leave {bot} with no repository")
    bot.repositories.set(kept)


@transaction.atomic
def remove_bot(bot: Bot) -> None:
    """Stop reading the bot and taking its events. It stays, with its data, unless it has none."""
    links = (link for link in links_to(Bot) if not link.model._meta.auto_created)
    if any(link.model._base_manager.filter(**{link.name: bot}).exists() for link in links):
        Bot.objects.current().filter(pk=bot.pk).update(removed_at=timezone.now())
    else:
        _delete_row(bot)


def delete_bot(bot: Bot) -> None:
    """Delete the bot and all its data for good, in short transactions."""
    Bot.objects.current().filter(pk=bot.pk).update(removed_at=timezone.now())
    for _ in delete_below(Bot, [bot.pk]):
        pass
    _delete_row(bot)


@transaction.atomic
def _delete_row(bot: Bot) -> None:
    """Delete the bot, and backfill the others on its account: its comments may now be theirs."""
    if bot.sharing_account().update(needs_backfill=True):
        queue_backfill(bot.installation)
    bot.delete()


def queue_backfill(team: Installation) -> None:
    """If a bot is new or edited, queue all the team's pull requests to be read again.

    Until that read, a report knows that a missing card may only be unread. That holds too for a
    repository that has left the App, where the read must wait until it returns.
    """
    edited = team.bots.filter(needs_backfill=True)
    if not (bots := list(edited)):
        return
    with transaction.atomic():
        edited.filter(pk__in=[bot.pk for bot in bots]).update(needs_backfill=False)
        is_read = any(bot.login and not bot.removed_at for bot in bots)
        changes = Change.objects.filter(repository__installation=team)
        if is_read and settings.GITHUB_APP_ID and not team.made_up and queue_reads(changes):
            start_job("read", team.pk)


def learn_account(bot: Bot, author: Account) -> None:
    """Store a bot's account id from one of its comments, or its new login after a rename."""
    unedited = Bot.objects.filter(pk=bot.pk, login=bot.login)
    if not is_the_bot(bot, author):
        return
    if bot.account_id is None:
        unedited.update(account_id=author.id)
    elif not has_login(bot, author):
        unedited.update(login=author.login)
