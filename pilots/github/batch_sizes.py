"""How many items to ask GitHub for at once, learnt from its time-outs."""

from collections.abc import MutableMapping
from typing import NamedTuple

FIRST_PATIENCE, MOST_PATIENCE = 4, 256

Sizes = MutableMapping[str, list[int]]
"""What has been learnt, for each kind of request that has timed out. It can be stored as JSON."""


class _Learnt(NamedTuple):
    size: int
    patience: int = FIRST_PATIENCE
    """How many successes in a row earn a try at twice the size."""
    successes: int = 0


class BatchSize:
    """The size of one kind of page or batch. It halves on a time-out, and later grows back.

    A time-out costs ten seconds and rate-limit points, so each doubles the delay before growing.
    """

    def __init__(self, sizes: Sizes, kind: str, largest: int) -> None:
        self._sizes, self._kind, self._largest = sizes, kind, largest

    @property
    def now(self) -> int:
        return min(self._learnt.size, self._largest)

    def failed_at(self, size: int) -> None:
        patience = min(self._learnt.patience * 2, MOST_PATIENCE)
        self._sizes[self._kind] = list(_Learnt(max(size // 2, 1), patience))

    def succeeded_at(self, size: int) -> None:
        if self._kind not in self._sizes or size < self.now:
            return
        _, patience, successes = self._learnt
        if successes + 1 < patience:
            self._sizes[self._kind] = list(_Learnt(size, patience, successes + 1))
        elif size < self._largest:
            self._sizes[self._kind] = list(_Learnt(size * 2, patience))
        else:
            self.forget()

    def forget(self) -> None:
        """Go back to the largest size, as when one item turns out to have been the cause."""
        self._sizes.pop(self._kind, None)

    @property
    def _learnt(self) -> _Learnt:
        return _Learnt(*self._sizes.get(self._kind, [self._largest]))
