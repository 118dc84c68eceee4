"""When to renew the worker.

islpy leaks 32 bytes for each argument that isl consumes, and only a new process gets them back. How
fast that adds up depends on the file, so it is measured.
"""

from dataclasses import dataclass

MIN_EDITS = 100  # growth without edits is what the open files need
MIN_GROWTH = 50_000_000  # bytes


@dataclass
class Wear:
    edits: int = 0
    _rested_size: int | None = None  # at the first pause with a file open

    def note_rest(self, size: int) -> None:
        self._rested_size = self._rested_size or size

    def is_worn(self, size: int) -> bool:
        return self.edits >= MIN_EDITS and size - (self._rested_size or size) >= MIN_GROWTH
