"""Places in a text, in characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)

    def touches(self, start: int, end: int) -> bool:
        return self.start <= end and start <= self.end


class Splice(NamedTuple):
    """Replaces the characters from `start` to `end` with `text`."""

    start: int
    end: int
    text: str


def apply_splices(text: str, splices: Sequence[Splice], origin: int = 0) -> str:
    """Splices may not overlap. `origin` is the offset at which `text` starts."""
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        assert start - origin >= done, "overlapping splices"
        pieces += [text[done : start - origin], replacement]
        done = end - origin
    return "".join([*pieces, text[done:]])


class OffsetMap:
    """Tells where the places of a text are once the splices have been applied to it."""

    def __init__(self, splices: Iterable[Splice]) -> None:
        self._splices = sorted(splices, key=lambda splice: splice[:2])
        self._starts = [splice.start for splice in self._splices]
        growths = (len(text) - (end - start) for start, end, text in self._splices)
        self._growth_before = [0, *accumulate(growths)]

    def moved(self, offset: int) -> int:
        """Returns the new place of an offset. Text that is inserted there comes after it.

        An offset in text that is replaced goes to the start of the new text.
        """
        count = bisect_left(self._starts, offset)
        if count and offset < self._splices[count - 1].end:
            return self._starts[count - 1] + self._growth_before[count - 1]
        return offset + self._growth_before[count]

    def character(self, offset: int) -> int | None:
        """Returns the new place of the character at an offset, or None if it is replaced."""
        count = bisect_right(self._starts, offset)
        if count and offset < self._splices[count - 1].end:
            return None
        return offset + self._growth_before[count]

    def intact(self, span: Span) -> Span | None:
        """Returns the new place of a span, or None if the splices change its text."""
        start = self.character(span.start)
        has_splice = bisect_right(self._starts, span.start) < bisect_left(self._starts, span.end)
        return None if start is None or has_splice else span.shifted(start - span.start)

    def inverse(self, text: str) -> list[Splice]:
        """Returns the splices that turn the edited text back into `text`."""
        return [
            Splice(start + growth, start + growth + len(new), text[start:end])
            for (start, end, new), growth in zip(self._splices, self._growth_before)
        ]


class ParseError(Exception):
    code = "syntax-error"

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span = span
        self.message = message


class LimitReached(ParseError):
    code = "analysis-skipped"
