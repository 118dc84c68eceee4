"""Keeps the garbage collector's pauses short in a process that holds the IR of large files.

A full collection of 100,000 lines takes a second. So what a pass over a file builds is frozen in
small batches, which later collections skip, and is thawed only when much of it has died.
"""

import gc

_FEW = 500
_EDITS_BETWEEN_COLLECTIONS = 20


class Heap:
    """It counts in units."""

    def __init__(self) -> None:
        self._held = self._dead = self._edits = 0

    def hold(self, units: int) -> None:
        self._held += units
        self.tidy()

    def release(self, units: int) -> None:
        self._dead += units

    def note_edit(self) -> None:
        """Left to itself, the collector waits too long: it does not see what isl objects hold."""
        self._edits += 1
        if self._edits % _EDITS_BETWEEN_COLLECTIONS == 0:
            gc.collect()

    def tidy(self) -> None:
        if self._dead > max(self._held // 5, _FEW):
            self._held, self._dead = max(self._held - self._dead, 0), 0
            gc.unfreeze()
        gc.collect()
        gc.freeze()


HEAP = Heap()  # Each process has one, as it has one collector.
