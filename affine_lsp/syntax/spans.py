"""Places in a text, in characters."""

from collections.abc import Sequence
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


class ParseError(Exception):
    code = "syntax-error"

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span = span
        self.message = message


class LimitReached(ParseError):
    code = "analysis-skipped"
