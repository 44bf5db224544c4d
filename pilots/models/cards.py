"""Models of a bot's cards, their displays and votes, and policy verdicts."""

from django.db import models
from django.db.models.functions import Coalesce

from pilots.lib.database import Choice, one_of
from pilots.models.bots import Bot
from pilots.models.changes import Change


class CardStatus(Choice):
    OK = "ok"
    UNAVAILABLE = "unavailable"


class VerifierStatus(Choice):
    AGREE = "agree"
    DISAGREE = "disagree"
    ERROR = "error"
    SKIPPED = "skipped"


class DisplayStatus(Choice):
    OK = "ok"
    UNAVAILABLE = "unavailable"
    PENDING = "pending"


class Thumb(Choice):
    UP = "up", "Accurate"
    DOWN = "down", "Not accurate"


class VoteSource(Choice):
    REACTION = "reaction"
    BUTTON = "button"


class PolicyOutcome(Choice):
    WOULD_APPROVE = "would_approve", "Would approve"
    WOULD_REQUIRE = "would_require", "Would require review"
    WOULD_BLOCK = "would_block", "Would block"
    NO_POLICY = "no_policy", "No policy"
    POLICY_INVALID = "policy_invalid", "Policy invalid"


class Card(models.Model):
    """One thing that a bot said about a pull request, for reviewers to vote on."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="cards", db_index=False, verbose_name="pull request"
    )
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="cards", db_index=False)
    key = models.CharField(max_length=200)
    status = models.CharField(max_length=11, choices=CardStatus)
    verifier = models.CharField(max_length=8, choices=VerifierStatus, blank=True)
    risk = models.CharField(max_length=200, blank=True)
    model = models.CharField(max_length=200, blank=True)
    head_sha = models.CharField("head SHA", max_length=200, blank=True)
    watched = models.BooleanField(default=False, help_text="Read from GitHub, not reported.")
    created_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["change", "bot", "key"], name="card_is_unique"),
            one_of("status", CardStatus),
            one_of("verifier", VerifierStatus, blank=True),
        ]
        indexes = [models.Index(fields=["bot", "change"], name="card_by_bot")]

    def __str__(self) -> str:
        return f"Card {self.key}"


class Display(models.Model):
    """A moment from which a pull request showed a card, or a notice in its place."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="displays", db_index=False, verbose_name="pull request"
    )
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="displays", db_index=False)
    card = models.ForeignKey(Card, models.CASCADE, related_name="displays", null=True, blank=True)
    status = models.CharField(max_length=11, choices=DisplayStatus)
    comment_id = models.BigIntegerField(null=True, blank=True)
    watched = models.BooleanField(default=False, help_text="Read from GitHub, not reported.")
    shown_at = models.DateTimeField()
    reported_at = models.DateTimeField(
        null=True, blank=True, help_text="When it came through the events API, if it did."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "change",
                "bot",
                "status",
                "shown_at",
                Coalesce("card", 0, output_field=models.BigIntegerField()),
                Coalesce("comment_id", 0),
                name="display_is_unique",
            ),
            one_of("status", DisplayStatus),
        ]
        indexes = [models.Index(fields=["bot", "change"], name="display_by_bot")]

    def __str__(self) -> str:
        return f"Display at {self.shown_at:%Y-%m-%d %H:%M}"


class Vote(models.Model):
    """A thumb on a card. A changed vote is a new row, so that a past window keeps its report."""

    card = models.ForeignKey(Card, models.CASCADE, related_name="votes", db_index=False)
    user_id = models.BigIntegerField()
    user_login = models.CharField(max_length=200)
    is_bot = models.BooleanField(default=False)
    verdict = models.CharField(max_length=4, choices=Thumb)
    source = models.CharField(max_length=8, choices=VoteSource)
    reported = models.BooleanField(
        default=False, help_text="Sent by the bot under test, not read from GitHub or imported."
    )
    voted_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["card", "user_id", "voted_at", "source"], name="vote_is_unique"
            ),
            one_of("verdict", Thumb),
            one_of("source", VoteSource),
        ]

    def __str__(self) -> str:
        return f"Vote by user {self.user_id}"


class PolicyVerdict(models.Model):
    """What review the policy would have asked for, at one head of a pull request."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="verdicts", db_index=False, verbose_name="pull request"
    )
    head_sha = models.CharField("head SHA", max_length=200)
    verdict = models.CharField(max_length=14, choices=PolicyOutcome)
    worked_out = models.BooleanField(
        default=False, help_text="By the console. A verdict from the bot takes its place."
    )
    evaluated_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["change", "head_sha", "worked_out", "evaluated_at"],
                name="policy_verdict_is_unique",
            ),
            one_of("verdict", PolicyOutcome),
        ]

    def __str__(self) -> str:
        return self.get_verdict_display()
