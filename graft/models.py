"""Who may use the REST API."""

from django.db import models
from django.utils import timezone

from pilots.lib.database import Choice, one_of
from pilots.models import Bot, Installation


class TokenScope(Choice):
    READ = "read", "Read"
    WRITE = "write", "Read and write"
    INGEST = "ingest", "Send a bot's events, and nothing else"


class Token(models.Model):
    """A bearer token. `graft.tokens` makes it, and only its hash is stored."""

    name = models.CharField(max_length=200, help_text="Who or what uses it.")
    scope = models.CharField(max_length=6, choices=TokenScope, default=TokenScope.READ)
    installation = models.ForeignKey(
        Installation,
        models.CASCADE,
        related_name="tokens",
        null=True,
        blank=True,
        verbose_name="team",
        help_text="The only team that it can see. Empty means every team.",
    )
    bot = models.ForeignKey(
        Bot,
        models.CASCADE,
        related_name="tokens",
        null=True,
        blank=True,
        help_text="Whose events an ingest token sends. If empty, its first batch settles that.",
    )
    prefix = models.CharField(
        "starts with", max_length=12, editable=False, help_text="Enough to tell tokens apart."
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    form_key = models.UUIDField(
        null=True, unique=True, editable=False, help_text="Stops a resubmitted form making another."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(
        "last used", null=True, editable=False, help_text="To the nearest hour."
    )
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API token"
        ordering = ["name", "pk"]
        constraints = [
            one_of("scope", TokenScope),
            models.CheckConstraint(
                condition=~models.Q(scope=TokenScope.INGEST, installation=None),
                name="ingest_token_has_a_team",
                violation_error_message="A token that sends events must be tied to one team.",
            ),
        ]

    def __str__(self) -> str:
        return self.name
