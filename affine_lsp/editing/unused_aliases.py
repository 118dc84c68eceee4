"""Removes the aliases that an edit leaves unused."""

import re
from collections import Counter
from collections.abc import Sequence

from affine_lsp.editing.whitespace import deletion
from affine_lsp.syntax.lexemes import COMMENT, STRING, SUFFIX
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Body

_find_names = re.compile(rf"{STRING}|{COMMENT}|([#!]{SUFFIX})").findall


def alias_removals(section: Body, splices: Sequence[Splice]) -> list[Splice]:
    """Returns the splices that remove the aliases whose last use in the section goes."""
    text = section.tree.text
    aliases = {unit.defines[0]: unit for unit in section.units if unit.kind is Kind.ALIAS}
    dropped = [name for start, end, _ in splices for name in _find_names(text, start, end)]
    if aliases.keys().isdisjoint(dropped):
        return []
    counts = Counter(_find_names(text, section.start, section.end))
    counts.update(name for splice in splices for name in _find_names(splice.text))
    removed = []
    for name in dropped:
        counts[name] -= 1
        if counts[name] == 1 and (unit := aliases.pop(name, None)):  # Only its definition is left.
            removed.append(deletion(text, Span(unit.start, unit.end)))
            dropped += _find_names(text, unit.start + len(name), unit.end)
    return [_with_gap(text, splice) for splice in _merged(removed)]


def _merged(splices: list[Splice]) -> list[Splice]:
    merged: list[Splice] = []
    for splice in sorted(splices):
        if merged and merged[-1].end >= splice.start:
            first = merged.pop()
            splice = Splice(first.start, splice.end, first.text + splice.text)
        merged.append(splice)
    return merged


def _with_gap(text: str, splice: Splice) -> Splice:
    """Extends the removal of a whole paragraph over the blank line after it."""
    start, end, rest = splice
    above = line_start(text, max(start - (2 if text.endswith("\r\n", 0, start) else 1), 0))
    below = line_end(text, end)
    is_whole_lines = not rest and end == line_start(text, end)
    if is_whole_lines and not (text[above:start].strip("\ufeff") + text[end : below.start]).strip():
        return Splice(start, below.end, "")
    return splice
