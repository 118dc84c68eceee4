"""Narrows a replacement down to the lines that differ."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from operator import eq

from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Splice

_MAX_COMPARED_LINES = 4000


def splices_between(old: str, new: str) -> list[Splice]:
    """By whole lines."""
    starts, new_starts = ([*LineIndex(text).starts, len(text)] for text in (old, new))
    a = [old[start:end] for start, end in pairwise(starts)]
    b = [new[start:end] for start, end in pairwise(new_starts)]
    head = sum(1 for _ in takewhile(bool, map(eq, a, b)))
    tail = sum(1 for _ in takewhile(bool, map(eq, reversed(a[head:]), reversed(b[head:]))))
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    if max(len(a), len(b)) > _MAX_COMPARED_LINES:
        return [Splice(starts[head], starts[head + len(a)], "".join(b))]
    return [
        Splice(starts[head + i], starts[head + j], "".join(b[k:m]))
        for tag, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes()
        if tag != "equal"
    ]


def narrowed(text: str, splices: Iterable[Splice]) -> list[Splice]:
    """The same edit, leaving alone each line that it would only write again."""
    return [
        Splice(start + part.start, start + part.end, part.text)
        for start, end, new in splices
        for part in splices_between(text[start:end], new)
    ]
