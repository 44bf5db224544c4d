"""Who saved a result and why, and any withdrawal. Each download of it shows these."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Self, TypeVar

from django.utils import timezone

from gate.models import SavedDocument
from pilots.lib.errors import UsageError
from pilots.lib.markdown import escape
from pilots.lib.validation import Document
from pilots.lib.wording import moment

D = TypeVar("D", bound=Document)


class Withdrawal(Document):
    reason: str
    withdrawn_by: str
    withdrawn_at: datetime


class SaveDetails(Document):
    note: str
    saved_by: str
    saved_at: datetime
    withdrawal: Withdrawal | None

    @classmethod
    def of(cls, saved: SavedDocument) -> Self:
        withdrawal = saved.withdrawn_at and Withdrawal(
            reason=saved.withdrawal_reason,
            withdrawn_by=saved.withdrawn_by,
            withdrawn_at=saved.withdrawn_at,
        )
        return cls(
            note=saved.note, saved_by=saved.saved_by, saved_at=saved.saved_at, withdrawal=withdrawal
        )

    @property
    def saved_line(self) -> str:
        note = f" Note: {self.note}" if self.note else ""
        return f"Saved by {self.saved_by} on {moment(self.saved_at)}.{note}"

    @property
    def withdrawn_line(self) -> str:
        if not (gone := self.withdrawal):
            return ""
        reason = f" Reason: {gone.reason}" if gone.reason else ""  # a purge may have cleared it
        return f"Withdrawn by {gone.withdrawn_by} on {moment(gone.withdrawn_at)}.{reason}"

    def on_markdown(self, text: str) -> str:
        """Add these to Markdown. A withdrawal goes first, so that no reader misses it."""
        warning = f"> {escape(self.withdrawn_line)}\n\n" if self.withdrawal else ""
        return f"{warning}{text}\n{escape(self.saved_line)}\n"

    def on_json(self, text: str) -> str:
        document = json.loads(text) | {"saved": self.model_dump(mode="json")}
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def result_text(
    document: D, kind: str, markdown: Callable[[D], str], details: SaveDetails | None = None
) -> str:
    """A result as JSON if `kind` is `json`, or else as Markdown. A saved one has `details`."""
    if kind == "json":
        return details.on_json(document.as_json()) if details else document.as_json()
    return details.on_markdown(markdown(document)) if details else markdown(document)


def withdraw_saved(saved: SavedDocument, *, by: str, reason: str) -> None:
    """Mark a saved result as withdrawn. This cannot be undone, and the row is kept."""
    in_force = type(saved)._default_manager.filter(pk=saved.pk, withdrawn_at=None)
    if not in_force.update(withdrawn_at=timezone.now(), withdrawn_by=by, withdrawal_reason=reason):
        raise UsageError("it has been withdrawn already")
    saved.refresh_from_db()
