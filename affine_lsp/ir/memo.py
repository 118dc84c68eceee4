"""Remembers results together with what they read, so that an edit drops only what it affects."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Protocol, TypeVar

Key = Hashable
_Entry = tuple[Any, tuple[Key, ...]]
Result = TypeVar("Result")
_WIDE = 32  # A result with more sources or readers is shared by many units, and is worth keeping.
_MAX_FOLLOWED = 1000
_FEW = 8


@dataclass
class UndoLog:
    dropped: dict[Key, _Entry] = field(default_factory=dict)
    added: list[Key] = field(default_factory=list)


class Memo:
    def __init__(self) -> None:
        self._entries: dict[Key, _Entry] = {}
        # Most results have one reader or two, and the least set is four times such a tuple.
        self._readers: dict[Key, tuple[Key, ...] | set[Key]] = {}
        # These are not yet among the readers, which only an edit asks for.
        self._unlisted: list[Key] = []
        self._reading: set[Key] | None = None
        self.journal: UndoLog | None = None

    def read(self, key: Key) -> None:
        """Makes the result being computed depend on `key`."""
        if self._reading is not None:
            self._reading.add(key)

    def get(self, compute: Callable[[Any], Result], subject: Hashable, source: Key) -> Result:
        key = (compute, subject)
        outer = self._reading
        if outer is not None:
            outer.add(key)
        result: Result
        if entry := self._entries.get(key):
            result = entry[0]
            return result
        reading = self._reading = {source}
        try:
            result = compute(subject)
        except BaseException:
            if outer is not None:  # Whoever handles the failure depends on what led to it.
                outer |= reading
            raise
        finally:
            self._reading = outer
        self._store(key, (result, tuple(reading)))
        if self.journal:
            self.journal.added.append(key)
        return result

    def look_up(self, index: Callable[[Any], Result], subject: Hashable, entry: Key) -> Result:
        """Returns a `memoized` index.

        The result being computed depends on one entry of it alone.
        """
        self.read(entry)
        outer, self._reading = self._reading, None
        try:
            return index(subject)
        finally:
            self._reading = outer

    def knows(self, remembered: Callable[..., Any], subject: Hashable) -> bool:
        """Tells whether a `memoized` function has its result at hand."""
        return (vars(remembered)["__wrapped__"], subject) in self._entries

    def share(
        self, remembered: Callable[..., Any], subject: Hashable, others: Iterable[Hashable]
    ) -> None:
        """Makes the result for `subject` the result for `others` too, for as long as it holds."""
        compute = vars(remembered)["__wrapped__"]
        key = (compute, subject)
        entry = (self._entries[key][0], (key,))
        for other in others:
            if (compute, other) not in self._entries:
                self._store((compute, other), entry)
                if self.journal:
                    self.journal.added.append((compute, other))

    def _store(self, key: Key, entry: _Entry) -> None:
        self._entries[key] = entry
        self._unlisted.append(key)

    def list_readers(self) -> None:
        """Prepares for an edit, which would otherwise have to do this first."""
        known = self._readers
        for key in self._unlisted:
            for source in self._entries[key][1]:
                readers = known.get(source, ())
                if isinstance(readers, set):
                    readers.add(key)
                else:
                    known[source] = (*readers, key) if len(readers) < _FEW else {*readers, key}
        self._unlisted.clear()

    def forget(self, key: Key) -> _Entry | None:
        if self._unlisted:
            self.list_readers()
        entry = self._entries.pop(key, None)
        for source in entry[1] if entry else ():
            readers = self._readers.get(source)
            if isinstance(readers, set):
                readers.discard(key)
            elif readers and len(readers) == 1:
                readers = () if readers[0] == key else readers
            elif readers:
                readers = self._readers[source] = tuple([each for each in readers if each != key])
            if not readers:
                self._readers.pop(source, None)
        return entry

    def invalidate(self, sources: Iterable[Key]) -> list[Any]:
        """Drops all that was computed from `sources`, and returns the subjects."""
        self.list_readers()
        pending = list(sources)
        subjects = []
        while pending:
            for key in self._readers.pop(pending.pop(), ()):
                if entry := self.forget(key):
                    assert isinstance(key, tuple)
                    subjects.append(key[1])
                    pending.append(key)
                    if self.journal:
                        self.journal.dropped[key] = entry
        return subjects

    def thin(self, key: Key) -> None:
        """Makes a result depend directly on the text, and drops the results that only it needed."""
        self.list_readers()
        entries, readers = self._entries, self._readers
        if key not in entries:
            return
        result, sources = entries[key]
        seen, pending, kept = set(sources), list(sources), []
        while pending:
            source = pending.pop()
            entry = entries.get(source)
            is_shared = entry and (len(entry[1]) > _WIDE or len(readers[source]) > _WIDE)
            if entry is None or is_shared or len(seen) > _MAX_FOLLOWED:
                kept.append(source)
            else:
                pending += [each for each in entry[1] if each not in seen]
                seen.update(entry[1])
        self.forget(key)
        self._store(key, (result, tuple(kept)))
        self.list_readers()
        pending = list(sources)
        while pending:
            if (source := pending.pop()) not in readers and (entry := self.forget(source)):
                pending += entry[1]

    def roll_back(self, journal: UndoLog) -> None:
        for key in journal.added:
            self.forget(key)
        for key, entry in journal.dropped.items():
            self._store(key, entry)


class Remembered(Protocol):
    """What a memoized function can be about. Its results go when its unit does."""

    @property
    def memo(self) -> Memo: ...
    @property
    def unit(self) -> Hashable: ...
    def __hash__(self) -> int: ...


Subject = TypeVar("Subject", bound=Remembered)


def memoized(compute: Callable[[Subject], Result]) -> Callable[[Subject], Result]:
    @wraps(compute)
    def remembered(subject: Subject) -> Result:
        return subject.memo.get(compute, subject, subject.unit)

    return remembered
