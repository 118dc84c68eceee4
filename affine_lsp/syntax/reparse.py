"""Works out which units an edit replaces, so that all the others keep what is known of them.

Most edits are settled by reading a few units around them. One that changes how braces pair has the
outline read again and compared. Either way the result is that of reading the new text afresh.
"""

import re
from dataclasses import dataclass

from affine_lsp.syntax.braces import match_braces
from affine_lsp.syntax.lexemes import STRING, next_code
from affine_lsp.syntax.lines import has_line_break, line_end, line_start
from affine_lsp.syntax.sections import is_dump, may_part_sections
from affine_lsp.syntax.spans import Splice
from affine_lsp.syntax.statements import Kind, scan_statements
from affine_lsp.syntax.tree import Body, Tree, Unit, is_worth_splitting, names_in, unit_of


@dataclass(frozen=True)
class Patch:
    """Describes one edit inside a body. Each unit comes with the names that it mentions."""

    body: Body
    index: int
    removed: dict[Unit, set[str]]
    added: dict[Unit, set[str]]
    text: str
    previous_text: str
    # It says whether the section's braces pair up before the edit, and after it.
    balance: tuple[bool, bool] = (True, True)

    def inverse(self) -> "Patch":
        texts, balance = (self.previous_text, self.text), self.balance[::-1]
        return Patch(self.body, self.index, self.added, self.removed, *texts, balance)

    def apply(self) -> None:
        body, growth = self.body, len(self.text) - len(self.previous_text)
        body.exchange(self.index, self.removed, self.added)
        body.tree.text = self.text
        body.section.is_balanced = self.balance[1]
        body.grow(self.index + len(self.added), growth)
        body.sort_definitions(name for unit in self.added for name in unit.defines)
        body.relist_owner(set().union(*self.removed.values(), *self.added.values()))


def plan(tree: Tree, splice: Splice, text: str) -> Patch | Tree:
    """Returns the patch that leads to `text`, or a new tree if a patch cannot hold the change."""
    body = tree.body_at(splice.start)
    if splice.end > body.end:
        return Tree(text)
    if body.section.is_balanced:
        nearby = _in_function if body.is_function else _between_units
        if patch := _in_parts(body, splice, text) or nearby(body, splice, text):
            return patch
    fresh = Tree(text)
    return _by_comparison(body, splice, fresh) or fresh


def _in_parts(body: Body, splice: Splice, text: str) -> Patch | None:
    """Plans an edit inside a loop of the body that is split, and that stays so."""
    index = body.index_at(splice.start)
    loop = body.units[index] if index >= 0 else None
    parts = loop.parts if loop else None
    if not (loop and parts and parts.start <= splice.start and splice.end <= parts.end):
        return None
    if patch := _in_parts(parts, splice, text):
        return patch
    if patch := _in_function(parts, splice, text):
        after = patch.index + len(patch.removed)
        units = (*parts.units[: patch.index], *patch.added, *parts.units[after:])
        if is_worth_splitting(loop.length + len(text) - len(body.tree.text), units):
            return patch
    return None


def _may_move_sections(body: Body, text: str, start: int, end: int) -> bool:
    old = body.tree.text
    start, end = line_start(old, start), line_end(old, end).start
    both = old[start:end] + "\n" + text[start : end + len(text) - len(old)]
    last = body.tree.sections[-2:]
    is_at_end_of_dump = body.section in last and any(is_dump(old, each.start) for each in last)
    return is_at_end_of_dump or may_part_sections(both)


def _between_units(body: Body, splice: Splice, text: str) -> Patch | None:
    """Plans an edit of white space and comments outside functions."""
    old, index = body.tree.text, body.index_at(splice.start - 1) + 1
    start = body.units[index - 1].end if index else body.start
    end = body.units[index].start if index < len(body.units) else body.end
    new_end = end + len(text) - len(old)
    if not start <= splice.start <= splice.end <= end or _may_move_sections(body, text, start, end):
        return None
    for version, stop in ((old, end), (text, new_end)):
        # The gap must part its neighbours in the same way, and no comment may run on past it.
        if next_code(version, start, len(version)) != stop:
            return None
        if start and not (has_line_break(version, start, stop) and version[start].isspace()):
            return None
    if index and body.units[index - 1].kind is Kind.JUNK:
        return None  # It may be an open string or a result list, which the gap could finish.
    return Patch(body, index, {}, {}, text, old)


def _in_function(body: Body, splice: Splice, text: str) -> Patch | None:
    growth = len(text) - len(body.tree.text)
    # Where a statement ends depends on the next line, so a neighbour is read on each side.
    first = max(body.index_at(splice.start) - 1, 0)
    stop = body.index_at(splice.end) + 3
    start = body.units[first].start if first else body.start
    end = body.units[stop - 1].end if stop <= len(body.units) else body.end
    if _may_move_sections(body, text, start, end) or _may_change_above(body, start):
        return None
    braces = match_braces(text, start, end + growth)
    if not braces.balanced or _may_swallow_brace(text, end + growth):
        return None
    statements = scan_statements(text, start, end + growth, braces)
    new = [unit_of(text, statement, body, braces) for statement in statements]
    old = body.units[first:stop]
    before, after = _same_ends(old, new, splice, growth)
    if (first and not before) or (end != body.end and not after):
        return None
    return _patch(body, first + before, *_middles(old, new, before, after), text, True)


def _may_change_above(body: Body, start: int) -> bool:
    """An open string, or a header's open `(`, lets the text at `start` decide what came before."""
    text = body.tree.text
    if '"' in re.sub(STRING, "", text[line_start(text, start) : start]):
        return True
    header = text[body.owner.start : start] if body.owner and start == body.start else ""
    return header.count("(") > header.count(")") + header.startswith('"')


def _may_swallow_brace(text: str, new_end: int) -> bool:
    """A comment or string opened on the window's last line would hide the braces after it."""
    before = text[line_start(text, new_end) : new_end]
    after = text[new_end : line_end(text, new_end).start]
    return ("//" in before or '"' in before) and any(char in after for char in '{}"')


def _by_comparison(body: Body, splice: Splice, fresh: Tree) -> Patch | None:
    tree, growth = body.tree, len(fresh.text) - len(body.tree.text)
    if len(tree.sections) != len(fresh.sections):
        return None
    position = tree.sections.index(body.section)
    for index, (old, new) in enumerate(zip(tree.sections, fresh.sections)):
        if index != position and not _same_body(old, new, growth * (index > position)):
            return None
    twin = _twin(body, fresh.sections[position], splice, growth)
    if twin is None:
        return None
    before, after = _same_ends(body.units, twin.units, splice, growth)
    removed, added = _middles(body.units, twin.units, before, after)
    patch = _patch(body, before, removed, added, fresh.text, fresh.sections[position].is_balanced)
    for unit in added if patch else ():
        unit.body = body
        if unit.header:
            unit.header.body = body
        for part in unit.with_parts():
            if part.parts:
                part.parts.tree = tree
    return patch


def _twin(body: Body, section: Body, splice: Splice, growth: int) -> Body | None:
    """Finds what `body` has become in the fresh `section`, if all around it has only moved."""
    twin: Body | None = section
    if owner := body.owner:
        outer = _twin(owner.body, section, splice, growth)
        if outer is None or len(outer.units) != len(owner.body.units):
            return None
        before, after = _same_ends(owner.body.units, outer.units, splice, growth)
        if before + after + 1 != len(outer.units) or owner.body.units[before] is not owner:
            return None
        new = outer.units[before]
        twin = new.inner if _shape(owner, 0, growth) == _shape(new, 0, 0) else None
    is_same = twin and (twin.start, twin.end) == (body.start, body.end + growth)
    return twin if is_same else None


def _shape(unit: Unit, shift: int, growth: int) -> tuple[object, ...]:
    return unit.start + shift, unit.length + growth, unit.kind, unit.name, unit.repairs


def _same_body(old: Body, new: Body, shift: int) -> bool:
    return (
        (old.start + shift, old.end + shift, len(old.units)) == (new.start, new.end, len(new.units))
        and old.is_balanced == new.is_balanced
        and all(_same_unit(a, b, shift) for a, b in zip(old.units, new.units))
    )


def _same_unit(old: Unit, new: Unit, shift: int) -> bool:
    if _shape(old, shift, 0) != _shape(new, 0, 0):
        return False
    return (
        _same_body(old.inner, new.inner, shift)
        if old.inner and new.inner
        else old.inner is new.inner
    )


def _same_ends(old: list[Unit], new: list[Unit], splice: Splice, growth: int) -> tuple[int, int]:
    """Returns how many units before the edit, and how many after it, have only moved."""
    most, before, after = min(len(old), len(new)), 0, 0
    while before < most and old[before].end <= splice.start:
        if not _same_unit(old[before], new[before], 0):
            break
        before += 1
    while before + after < most and old[-1 - after].start >= splice.end:
        if not _same_unit(old[-1 - after], new[-1 - after], growth):
            break
        after += 1
    return before, after


def _middles(
    old: list[Unit], new: list[Unit], before: int, after: int
) -> tuple[list[Unit], list[Unit]]:
    return old[before : len(old) - after], new[before : len(new) - after]


def _patch(
    body: Body, index: int, old: list[Unit], new: list[Unit], text: str, is_balanced: bool
) -> Patch | None:
    previous = body.tree.text
    removed = {unit: names_in(previous[unit.start : unit.end]) for unit in old}
    added = {unit: names_in(text[unit.start : unit.end]) for unit in new}
    if body.holds_code:
        # A scope's blocks are fixed: neither its labels nor whether one comes first can change.
        following = body.units[len(old) : len(old) + 1] if not index else []
        if any(unit.kind not in (Kind.OP, Kind.JUNK) for unit in old + new):
            return None
        if following and following[0].kind is Kind.LABEL and bool(old) != bool(new):
            return None
    elif not _are_aliases(body, previous, removed) or not _are_aliases(body, text, added):
        return None
    return Patch(
        body, index, removed, added, text, previous, (body.section.is_balanced, is_balanced)
    )


def _are_aliases(body: Body, text: str, units: dict[Unit, set[str]]) -> bool:
    """Outside functions only aliases, whole or half typed, are patched."""
    if units and (body.owner or any(unit.kind is Kind.LABEL for unit in body.units)):
        return False
    return all(text[unit.start] in "#!" and not names for unit, names in units.items())
