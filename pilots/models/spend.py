"""What the bot's model calls cost.

Money is stored in whole billionths of a dollar: SQLite would add decimals up as floats.
"""

from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models

from pilots.lib.names import NameKey, require_unused_name
from pilots.models.bots import Bot
from pilots.models.changes import Change


def to_nanos(usd: Decimal) -> int:
    return round(usd.scaleb(9))


def to_usd(nanos: int) -> Decimal:
    return Decimal(nanos).scaleb(-9)


class Spend(models.Model):
    """One model call."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="spend", db_index=False, verbose_name="pull request"
    )
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="spend", db_index=False)
    key = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    cost_nanos = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Billionths of a dollar. Empty means unpriced, not free."
    )
    spent_at = models.DateTimeField()

    class Meta:
        verbose_name = "model call"
        constraints = [
            models.UniqueConstraint(fields=["change", "bot", "key"], name="spend_is_unique")
        ]
        indexes = [models.Index(fields=["bot", "change"], name="spend_by_bot")]

    def __str__(self) -> str:
        return f"Call {self.key}"

    @property
    def cost_usd(self) -> Decimal | None:
        return None if self.cost_nanos is None else to_usd(self.cost_nanos)


class ModelPrice(models.Model):
    """The price of calls that arrive with no cost. An edit does not reprice stored calls."""

    model = models.CharField(max_length=200, help_text="The name that the bot reports.")
    name_key = NameKey("model")
    input_usd = models.DecimalField(
        "USD per million input tokens",
        max_digits=10,
        decimal_places=6,
        validators=[MinValueValidator(0)],
    )
    output_usd = models.DecimalField(
        "USD per million output tokens",
        max_digits=10,
        decimal_places=6,
        validators=[MinValueValidator(0)],
    )

    class Meta:
        ordering = ["model"]
        constraints = [
            models.UniqueConstraint(fields=["name_key"], name="model_price_is_unique"),
            models.CheckConstraint(
                condition=models.Q(input_usd__gte=0, output_usd__gte=0),
                name="model_price_is_not_negative",
            ),
        ]

    def __str__(self) -> str:
        return self.model

    def clean(self) -> None:
        require_unused_name(self, "model", "This model has a price already.")

    def cost_nanos(self, input_tokens: int, output_tokens: int) -> int:
        return to_nanos((self.input_usd * input_tokens + self.output_usd * output_tokens) / 10**6)
