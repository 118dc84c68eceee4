"""Offsets to lines and columns, and back."""

import re
from bisect import bisect_right

from affine_lsp.syntax.spans import Span

# Only these end a line in the protocol; str.splitlines knows more.
_LINE_END = re.compile(r"\r\n?|\n")
has_line_break = re.compile(r"[\r\n]").search
_UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}
_CODECS = {"utf-8": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


class LineIndex:
    """Lines and columns count from 0. The `utf-32` encoding counts characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *(found.end() for found in _LINE_END.finditer(text))]

    def update(self, text: str, start: int, old_end: int) -> None:
        """Follows a change of `start`..`old_end` that produced `text`."""
        growth = len(text) - len(self.text)
        # One line of margin on each side: the change may split or join a CR and an LF.
        first = max(self.line_of(start) - 1, 0)
        after = self.line_of(old_end) + 1
        stop = self.starts[after] + growth if after < len(self.starts) else len(text)
        fresh = [found.end() for found in _LINE_END.finditer(text, self.starts[first], stop)]
        self.starts[first + 1 :] = fresh + [at + growth for at in self.starts[after + 1 :]]
        self.text = text

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def line_text(self, line: int) -> str:
        end = self.starts[line + 1] if line + 1 < len(self.starts) else len(self.text)
        return self.text[self.starts[line] : end].rstrip("\r\n")

    def position(self, offset: int, encoding: str = "utf-32") -> tuple[int, int]:
        line = self.line_of(offset)
        before = self.text[self.starts[line] : offset]
        if before.isascii():
            return line, len(before)
        return line, len(before.encode(_CODECS[encoding], "replace")) // _UNIT_BYTES[encoding]

    def offset(self, line: int, column: int, encoding: str = "utf-32") -> int:
        if line >= len(self.starts):
            return len(self.text)
        content = self.line_text(line)
        if not content.isascii():
            codec = _CODECS[encoding]
            units = content.encode(codec, "replace")[: column * _UNIT_BYTES[encoding]]
            column = len(units.decode(codec, "ignore"))
        return self.starts[line] + min(column, len(content))


def line_start(text: str, offset: int) -> int:
    after_newline = text.rfind("\n", 0, offset) + 1
    return max(after_newline, text.rfind("\r", after_newline, offset) + 1)


def line_end(text: str, offset: int) -> Span:
    """Returns the line break that follows `offset`, which is empty at the end of the text."""
    found = _LINE_END.search(text, offset)
    return Span(*found.span()) if found else Span(len(text), len(text))


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)
