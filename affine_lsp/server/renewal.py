"""Decides when to renew the worker.

islpy leaks 32 bytes for each argument that isl consumes, and only a new process gets them back. How
fast that adds up depends on the file, so it is measured.
"""

from dataclasses import dataclass

MIN_EDITS = 100  # Growth without edits is what the open files need.
MIN_GROWTH = 50_000_000  # It is in bytes.


@dataclass
class MemoryGrowth:
    edits: int = 0
    _baseline: int | None = None  # It is measured at the first pause with a file open.

    def note_pause(self, size: int) -> None:
        self._baseline = self._baseline or size

    def calls_for_renewal(self, size: int) -> bool:
        return self.edits >= MIN_EDITS and size - (self._baseline or size) >= MIN_GROWTH
