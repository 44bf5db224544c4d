"""Offset pagination."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from pydantic import Field

from graft.api.access import Caller
from graft.api.routing import Input, absolute
from pilots.lib.validation import Count, Document, Id
from pilots.models import Installation

MAX_LIMIT = 500

T = TypeVar("T")


class Paging(Input):
    limit: int = Field(100, ge=1, le=MAX_LIMIT, description="How many items a page holds.")
    offset: Count = Field(0, description="How many items to skip.")


class PagingByTeam(Paging):
    installation: Id | None = None

    def team(self, caller: Caller) -> Installation | None:
        return caller.team(self.installation) if self.installation else None


class Page(Document, Generic[T]):
    items: list[T]
    count: int = Field(description="How many items there are on all pages.")
    next: str | None = Field(description="The URL of the next page, if there is one.")


def page(
    request: HttpRequest,
    paging: Paging,
    rows: QuerySet[Any] | Sequence[Any],
    present: Callable[[Any], T],
) -> Page[T]:
    """Build one page. `rows` must be in an order with no ties, or an item could be on two pages."""
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    end = paging.offset + paging.limit
    following = request.GET.copy()
    following["offset"] = str(end)
    return Page(
        items=[present(row) for row in rows[paging.offset : end]],
        count=count,
        next=absolute(request, f"{request.path}?{following.urlencode()}") if end < count else None,
    )
