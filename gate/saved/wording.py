"""Let a saved document keep the wording that it was saved with.

Text about one code is a field of the document: subclass `Explained`. Any other text comes from a
function of the whole document: decorate it with `SavedWording.keep`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from pydantic import Field, computed_field

from pilots.lib.validation import Document


class Explained(Document):
    """A code with its numbers, and a `message` that says the same in words."""

    saved_message: str | None = Field(None, validation_alias="message", exclude=True)

    def explain(self) -> str:
        raise NotImplementedError

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        return self.saved_message or self.explain()


class Saveable(Document):
    saved_wording: dict[str, Any] = Field({}, exclude=True)
    """What `SavedWording.of` gave when the document was saved. Empty in a new one."""


Writer = TypeVar("Writer", bound=Callable[[Any], Any])


class SavedWording:
    """The functions that word one kind of document."""

    def __init__(self) -> None:
        self._writers: dict[str, Callable[[Any], Any]] = {}

    def keep(self, name: str) -> Callable[[Writer], Writer]:
        """Make a function return what it returned when its document was saved.

        Its result must be JSON. `name` is stored with it, so never change a name.
        """

        def decorate(write: Writer) -> Writer:
            @wraps(write)
            def saved_or_new(document: Saveable) -> Any:
                saved = document.saved_wording
                return saved[name] if name in saved else write(document)

            self._writers[name] = write
            return cast(Writer, saved_or_new)

        return decorate

    def of(self, document: Saveable) -> dict[str, Any]:
        return {name: write(document) for name, write in self._writers.items()}
