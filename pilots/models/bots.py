"""Models of the bots under trial, and of the other App accounts seen on pull requests."""

from collections.abc import Iterable
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models

from pilots.card_presets import app_login
from pilots.lib.errors import UsageError
from pilots.models.changes import Change
from pilots.models.teams import Installation, Repository

UNNAMED = "unnamed"
"""The name of the bot that is made when cards or spend arrive for a team that has none."""


def _price(name: str) -> "models.DecimalField[Any, Any]":
    return models.DecimalField(
        name,
        max_digits=12,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )


class BotQuerySet(models.QuerySet["Bot"]):
    def current(self) -> "BotQuerySet":
        return self.filter(removed_at=None)

    def watched(self) -> "BotQuerySet":
        """The bots whose comments the sync reads."""
        return self.current().exclude(login="")


class Bot(models.Model):
    """A tool under trial on one team. The same name on two teams is the same tool."""

    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="bots", db_index=False, verbose_name="team"
    )
    name = models.SlugField(max_length=100, db_index=False)
    login = models.CharField(
        "account", max_length=200, blank=True, help_text="Empty if it only reports its own cards."
    )
    marker = models.CharField(max_length=200, blank=True, help_text="Text that each card holds.")
    pending_markers = models.JSONField(default=list, blank=True)
    unavailable_markers = models.JSONField(default=list, blank=True)
    repositories = models.ManyToManyField(
        Repository, related_name="+", blank=True, help_text="None listed means all the team's."
    )
    monthly_usd = _price("USD a month")
    seat_usd = _price("USD a seat a month")
    seats = models.PositiveIntegerField(null=True, blank=True)
    review_usd = _price("USD a pull request")
    removed_at = models.DateTimeField(
        null=True, blank=True, help_text="A removed bot is no longer read, and keeps its data."
    )
    account_id = models.BigIntegerField(
        null=True, blank=True, editable=False, help_text="Learnt from its first card."
    )
    needs_backfill = models.BooleanField(
        default=True,
        editable=False,
        help_text="The team's pull requests are yet to be queued for a read with these settings.",
    )

    objects = BotQuerySet.as_manager()

    class Meta:
        ordering = ["name", "installation_id"]
        constraints = [
            models.UniqueConstraint(fields=["installation", "name"], name="bot_is_unique")
        ]

    def __str__(self) -> str:
        return self.name

    def switched_on_in(self) -> models.QuerySet[Repository]:
        """The repositories that it lists, or else all its team's."""
        listed = self.repositories.all()
        return listed or Repository.objects.filter(installation=self.installation_id)

    def sharing_account(self) -> BotQuerySet:
        """The team's other watched bots on its account. Its settings decide what they own."""
        if not self.login:
            return Bot.objects.none()
        others = Bot.objects.watched().filter(installation=self.installation_id).exclude(pk=self.pk)
        same = [bot.pk for bot in others if app_login(bot.login) == app_login(self.login)]
        return Bot.objects.filter(pk__in=same)


def choose_bot(names: Iterable[str], wanted: str | None, installation_id: int) -> str:
    """Return `wanted`, or else the team's only bot. If neither will do, raise and list them."""
    names = sorted(names)
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    has = f"the bots {', '.join(names)}" if names else "no bot"
    fault = "name the bot" if wanted is None else f"unknown bot {wanted[:100]!r}"
    raise UsageError(f"{fault}: installation {installation_id} has {has}")


class AppActivity(models.Model):
    """How many comments and reviews one App account has posted on a pull request."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="+", db_index=False, verbose_name="pull request"
    )
    login = models.CharField("account", max_length=200)
    comments = models.PositiveIntegerField()
    matches = models.JSONField(
        default=dict, blank=True, help_text="How many hold each preset's marker, by its name."
    )
    last_posted_at = models.DateTimeField()

    class Meta:
        verbose_name = verbose_name_plural = "App activity"
        constraints = [
            models.UniqueConstraint(fields=["change", "login"], name="app_activity_is_unique")
        ]

    def __str__(self) -> str:
        return self.login


class OtherThumbs(models.Model):
    """People's thumbs on one of a bot's comments that is not a card. They are not votes."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="+", db_index=False, verbose_name="pull request"
    )
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="other_thumbs")
    comment_id = models.BigIntegerField()
    up = models.PositiveIntegerField()
    down = models.PositiveIntegerField()
    posted_at = models.DateTimeField(help_text="When the comment was posted.")

    class Meta:
        verbose_name = verbose_name_plural = "thumbs not on a card"
        constraints = [
            models.UniqueConstraint(
                fields=["change", "bot", "comment_id"], name="other_thumbs_are_unique"
            )
        ]

    def __str__(self) -> str:
        return f"Thumbs on comment {self.comment_id}"
