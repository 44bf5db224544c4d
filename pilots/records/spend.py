"""Records of model calls, priced as they are stored."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer

from pilots.lib.names import fold
from pilots.lib.validation import Count, Name, OwnId, Time
from pilots.models import Installation, ModelPrice, Spend
from pilots.models.spend import to_nanos
from pilots.records.base import Ids, register, upsert
from pilots.records.bots import BotPart

MAX_CALL_USD = 10_000

Usd = Annotated[
    Decimal, Field(ge=0, le=MAX_CALL_USD), PlainSerializer(lambda usd: f"{usd.normalize():f}", str)
]


@register
class SpendRecord(BotPart):
    unique = ["change_id", "bot_id", "key"]
    replaced = ["model", "input_tokens", "output_tokens", "cost_nanos", "spent_at"]

    type: Literal["spend"] = "spend"
    key: OwnId
    model: Name
    input_tokens: Count
    output_tokens: Count
    cost_usd: Usd | None = None
    spent_at: Time

    def row(self, ids: Ids) -> Spend:
        cost = None if self.cost_usd is None else to_nanos(self.cost_usd)
        return self.to_row(
            Spend, change_id=ids[self.change], bot_id=ids[self.bot_ref], cost_nanos=cost
        )

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        rows = [record.row(ids) for record in records]
        _price([row for row in rows if row.cost_nanos is None])
        upsert(rows, cls.unique, cls.replaced)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        calls = Spend.objects.filter(change__repository__installation=installation)
        for call in calls.select_related("change", "bot").order_by("pk").iterator():
            yield cls(
                repository=call.change.repository_id,
                number=call.change.number,
                bot=call.bot.name,
                key=call.key,
                model=call.model,
                input_tokens=call.input_tokens,
                output_tokens=call.output_tokens,
                cost_usd=call.cost_usd,
                spent_at=call.spent_at,
            )


def _price(calls: Sequence[Spend]) -> None:
    """Fill in costs from the model prices. A stored call keeps the cost that it has."""
    if not calls:
        return
    prices = {price.name_key: price for price in ModelPrice.objects.all()}
    columns = ("change_id", "bot_id", "key", "model", "input_tokens", "output_tokens")
    stored = Spend.objects.filter(change__in={call.change_id for call in calls})
    costs = {row[1:]: row[0] for row in stored.values_list("cost_nanos", *columns)}
    for call in calls:
        identity = tuple(getattr(call, column) for column in columns)
        if identity in costs:
            call.cost_nanos = costs[identity]
        elif price := prices.get(fold(call.model)):
            call.cost_nanos = price.cost_nanos(call.input_tokens, call.output_tokens)
