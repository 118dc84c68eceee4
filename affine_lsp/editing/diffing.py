"""Narrows a replacement down to the lines that differ."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from operator import eq

from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Splice

_MAX_COMPARED_LINES = 4000
_BLOCK = 1024  # So many characters are compared at once.


def _common_length(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, first, second)))


def _shared_lines(old: str, new: str) -> tuple[int, int]:
    """Returns the lengths of some whole lines that both texts start with, and that both end with.

    It compares blocks of characters, which is far quicker than splitting a large file into lines.
    """
    limit, head, tail = min(len(old), len(new)), 0, 0
    while head + _BLOCK <= limit and old[head : head + _BLOCK] == new[head : head + _BLOCK]:
        head += _BLOCK
    while head + tail + 2 * _BLOCK <= limit:
        old_end, new_end = len(old) - tail, len(new) - tail
        if old[old_end - _BLOCK : old_end] != new[new_end - _BLOCK : new_end]:
            break
        tail += _BLOCK
    line_break = old.find("\n", len(old) - tail)
    return old.rfind("\n", 0, head) + 1, len(old) - line_break - 1 if line_break >= 0 else 0


def splices_between(old: str, new: str) -> list[Splice]:
    """Returns the splices that turn `old` into `new`, by whole lines."""
    head, tail = _shared_lines(old, new)
    splices = _line_splices(old[head : len(old) - tail], new[head : len(new) - tail])
    return [Splice(head + start, head + end, text) for start, end, text in splices]


def _line_splices(old: str, new: str) -> list[Splice]:
    starts, new_starts = ([*LineIndex(text).starts, len(text)] for text in (old, new))
    old_lines = [old[start:end] for start, end in pairwise(starts)]
    new_lines = [new[start:end] for start, end in pairwise(new_starts)]
    head = _common_length(old_lines, new_lines)
    tail = _common_length(reversed(old_lines[head:]), reversed(new_lines[head:]))
    old_lines = old_lines[head : len(old_lines) - tail]
    new_lines = new_lines[head : len(new_lines) - tail]
    if max(len(old_lines), len(new_lines)) > _MAX_COMPARED_LINES:
        return [Splice(starts[head], starts[head + len(old_lines)], "".join(new_lines))]
    changes = SequenceMatcher(None, old_lines, new_lines).get_opcodes()
    return [
        Splice(starts[head + first], starts[head + end], "".join(new_lines[new_first:new_end]))
        for tag, first, end, new_first, new_end in changes
        if tag != "equal"
    ]


def narrowed(text: str, splices: Iterable[Splice]) -> list[Splice]:
    """Returns the same edit without the lines that it would only write again."""
    return [
        Splice(start + part.start, start + part.end, part.text)
        for start, end, new in splices
        for part in splices_between(text[start:end], new)
    ]
