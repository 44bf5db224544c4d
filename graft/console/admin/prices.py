"""The prices of the bot's models."""

from decimal import Decimal

from django.contrib import admin

from graft.console import tags
from graft.console.admin.base import ConsoleAdmin
from pilots.models import ModelPrice


@admin.register(ModelPrice)
class ModelPriceAdmin(ConsoleAdmin):
    about = "Used to price calls that arrive with no cost. An edit does not reprice stored calls."
    when_empty = "No price yet. Calls that arrive with no cost are left out of a report’s total."
    list_display = ["model", "input_price", "output_price"]
    search_fields = ["model", "name_key"]

    @admin.display(description="a million input tokens", ordering="input_usd")
    def input_price(self, price: ModelPrice) -> str:
        return _exact(price.input_usd)

    @admin.display(description="a million output tokens", ordering="output_usd")
    def output_price(self, price: ModelPrice) -> str:
        return _exact(price.output_usd)


def _exact(price: Decimal) -> str:
    """Format a price without rounding, so that it can be checked against the vendor's list."""
    return tags.usd(price) if price == round(price, 2) else f"${price.normalize():,f}"
