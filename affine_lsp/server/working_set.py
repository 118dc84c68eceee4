"""Bounds a process's memory: of a unit far from the user, only the count of its findings is kept.

The count stays exact. It still depends on all the text that its analyses read, so the same edits
make it stale; only the results in between are let go.
"""

from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import NamedTuple

from affine_lsp.ir.memo import Memo
from affine_lsp.server.heap import HEAP
from affine_lsp.syntax.tree import Unit

_BATCH = 250
_NEAR_CHARACTERS = 60_000


class Count(NamedTuple):
    """Says how many findings a unit has, and how many of them are shown before all others."""

    total: int
    important: int = 0


class WorkingSet:
    def __init__(self, memo: Memo, count: Callable[[Unit], Count], size: int | None) -> None:
        self._memo, self._count, self._size = memo, count, size
        self.pinned: Collection[Unit] = ()
        self.thinned: set[Unit] = set()
        self._warm: dict[Unit, None] = {}  # The oldest comes first.
        self._batch: dict[Unit, None] = {}

    def examine(self, unit: Unit, focus: int) -> Count:
        if len(self._batch) >= _BATCH:
            self._settle(focus)
        if unit in self.thinned:
            self.thinned.remove(unit)
            self._memo.forget((self._count, unit))
        self._batch[unit] = None
        count = self._memo.get(self._count, unit, unit)
        self._memo.list_readers()
        return count

    def _settle(self, focus: int) -> None:
        self.forget(batch := list(self._batch))
        before = len(self._warm)
        for unit in batch:
            has_room = self._size is None or len(self._warm) < self._size
            if has_room or abs(unit.start - focus) < _NEAR_CHARACTERS or unit in self.pinned:
                self._warm[unit] = None
            else:
                self._thin(unit)
        added = len(self._warm) - before
        excess = 0 if self._size is None else max(len(self._warm) - self._size, 0)
        oldest = list(islice((unit for unit in self._warm if unit not in self.pinned), excess))
        self.forget(oldest)
        for unit in oldest:
            self._thin(unit)
        HEAP.hold(added)

    def _thin(self, unit: Unit) -> None:
        self._memo.thin((self._count, unit))
        self.thinned.add(unit)

    def forget(self, units: Iterable[Unit]) -> None:
        before = len(self._warm)
        for unit in units:
            self._warm.pop(unit, None)
            self._batch.pop(unit, None)
            self.thinned.discard(unit)
        HEAP.release(before - len(self._warm))

    def release(self) -> None:
        """Call it before dropping the document."""
        HEAP.release(len(self._warm) + len(self.thinned))
        self._warm.clear()
        self.thinned.clear()
