"""What a team's page says of its bots, and of the App accounts that could be one."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Sum
from django.utils import timezone

from pilots.app_accounts import AppAccount, app_accounts
from pilots.card_presets import PRESETS, Preset
from pilots.lib.wording import listed
from pilots.models import Bot, Card, Finding, Installation, OtherThumbs

RECENT_DAYS = 90


class BotRow(NamedTuple):
    bot: Bot
    repositories: str
    cards: int
    findings: int
    other_thumbs: int


class AccountRow(NamedTuple):
    account: AppAccount
    repositories: str
    preset: Preset | None
    matches: int


def recently() -> datetime:
    return timezone.now() - timedelta(RECENT_DAYS)


def bot_rows(team: Installation) -> list[BotRow]:
    bots = list(team.bots.prefetch_related("repositories"))

    def totals(model: Any, time: str, total: Any) -> dict[int, int]:
        rows = model.objects.filter(bot__in=bots, **{f"{time}__gte": recently()})
        return dict(rows.values_list("bot").annotate(total=total).order_by())

    columns = (
        totals(Card, "created_at", Count("*")),
        totals(Finding, "posted_at", Count("*")),
        totals(OtherThumbs, "posted_at", Sum("up") + Sum("down")),
    )
    return [
        BotRow(
            bot,
            listed([repository.full_name for repository in bot.repositories.all()]),
            *(column.get(bot.pk, 0) for column in columns),
        )
        for bot in bots
    ]


def account_rows(team: Installation) -> list[AccountRow]:
    names = dict(team.repositories.values_list("pk", "full_name"))
    return [
        AccountRow(
            account,
            listed(sorted(names[pk] for pk in account.repositories if pk in names)),
            PRESETS.get(account.preset or ""),
            account.matches.get(account.preset or "", 0),
        )
        for account in app_accounts(team, recently())
    ]
