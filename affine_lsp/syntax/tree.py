"""Outlines a file: its sections, modules and functions, down to their top-level statements.

A statement of a function's body, usually a whole loop nest, is a `Unit`. An edit inside a function
replaces the units that it touches and only moves the others: see `reparse`. A long loop around many
nests, such as a time loop, is split too: each statement of its body is a unit, one of its *parts*.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from affine_lsp.syntax.braces import Braces, Repairs, match_braces, pair_repaired
from affine_lsp.syntax.lexemes import (
    VALUE,
    find_symbols,
    find_values,
    symbol_name,
    without_comments,
)
from affine_lsp.syntax.sections import section_spans
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind, Statement, region_interior, scan_statements

MAX_NESTING = 64
MIN_SPLIT_LENGTH = 4000  # A loop of fewer characters is soon read again.
MIN_SPLIT_NESTS = 4
_MAX_SPLIT_DEPTH = 6
_SPLIT_LOOPS = ("affine.for", "scf.for")
_NESTS = (*_SPLIT_LOOPS, "affine.parallel", "affine.if", "scf.parallel", "scf.if")
_find_arguments = re.compile(rf"({VALUE})\s*:").findall
_half_typed_results = re.compile(r'%[^="/{\r\n]*+=').match
_start = attrgetter("start")


@dataclass(slots=True, eq=False)
class Unit:
    kind: Kind
    name: str
    start: int
    length: int
    defines: tuple[str, ...]
    body: "Body"
    inner: "Body | None" = None  # A module or a function has one.
    repairs: Repairs = ()  # These mend its own braces, and not those of `inner`.
    parts: "Body | None" = None  # A loop that is split has them.
    # Of such a loop too. What only its header decides belongs to this, and outlasts edits of parts.
    header: "Unit | None" = None
    is_header: bool = False

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def is_unclosed(self) -> bool:
        """Tells whether the body of this function or module lacks its `}`."""
        return self.inner is not None and self.inner.end == self.end

    @property
    def whole(self) -> "Unit | None":
        """Gives the loop that this is a part of."""
        return self.body.owner if self.body.loop_depth else None

    def with_parts(self) -> list["Unit"]:
        """Returns this and its parts at any depth, in the order of the text."""
        if self.parts is None:
            return [self]
        return [self, *(unit for part in self.parts.units for unit in part.with_parts())]


@dataclass(eq=False)
class Body:
    """Describes the inside of a section, a module, a function or a loop that is split."""

    tree: "Tree"
    start: int
    end: int
    owner: Unit | None
    is_balanced: bool = True  # For a section, it tells whether the braces pair up.
    units: list[Unit] = field(default_factory=list)
    definitions: dict[str, list[Unit]] = field(default_factory=dict)
    loop_depth: int = 0  # This many loops that are split are around it.
    _mentions: dict[str, list[Unit]] | None = None

    @property
    def holds_code(self) -> bool:
        return self.loop_depth > 0 or self.is_function

    @property
    def is_function(self) -> bool:
        return self.owner is not None and self.owner.name == "func.func"

    @property
    def recovered(self) -> Unit | None:
        """Gives the function or module, if only the indentation says where this body ends."""
        return self.owner if self.owner and self.owner.is_unclosed else None

    @property
    def section(self) -> "Body":
        return self.owner.body.section if self.owner else self

    def index_at(self, offset: int) -> int:
        """Returns the last unit that starts at or before `offset`, or -1 if there is none."""
        return bisect_right(self.units, offset, key=_start) - 1

    def mentioning(self, name: str) -> list[Unit]:
        """Returns the units whose text holds a `%value` or `@symbol`, in no order."""
        if self._mentions is None:
            self._mentions = {}
            for unit in self.units:
                for mention in names_in(self.tree.text[unit.start : unit.end]):
                    self._mentions.setdefault(mention, []).append(unit)
        return self._mentions.get(name, [])

    def parts_mentioning(self, name: str) -> Iterator[Unit]:
        """Works like `mentioning`, and also yields those of their parts that do."""
        for unit in self.mentioning(name):
            yield unit
            if unit.parts:
                yield from unit.parts.parts_mentioning(name)

    def exchange(self, index: int, old: dict[Unit, set[str]], new: dict[Unit, set[str]]) -> None:
        self.units[index : index + len(old)] = new
        for unit, names in old.items():
            _unlist(self.definitions, set(unit.defines), unit)
            if self._mentions is not None:
                _unlist(self._mentions, names, unit)
        for unit, names in new.items():
            for name in set(unit.defines):
                self.definitions.setdefault(name, []).append(unit)
            if self._mentions is not None:
                for name in names:
                    self._mentions.setdefault(name, []).append(unit)

    def relist_owner(self, names: Collection[str]) -> None:
        """Updates the bodies around a loop, after an edit of parts that mention the names."""
        loop, text = self.owner, self.tree.text
        if loop is None or not self.loop_depth:
            return
        if (index := loop.body._mentions) is not None:
            own = names_in(f"{text[loop.start : self.start]} {text[self.end : loop.end]}")
            for name in names:
                if loop in index.get(name, ()):
                    _unlist(index, {name}, loop)
                if name in own or self.mentioning(name):
                    index.setdefault(name, []).append(loop)
        loop.body.relist_owner(names)

    def sort_definitions(self, names: Iterable[str]) -> None:
        for name in names:
            self.definitions[name].sort(key=_start)

    def grow(self, following: int, growth: int) -> None:
        """Moves the units from `following` on, and everything after this body."""
        self.end += growth
        _shift(self.units[following:], growth)
        if owner := self.owner:
            owner.length += growth
            if not self.loop_depth:
                # The index lists the owner under the names that it held.
                owner.body._mentions = None
            owner.body.grow(owner.body.index_at(owner.start) + 1, growth)
        else:
            sections = self.tree.sections
            for section in sections[sections.index(self) + 1 :]:
                _shift_body(section, growth)

    def walk(self) -> Iterator["Body"]:
        yield self
        if not self.is_function:
            for unit in self.units:
                if unit.inner:
                    yield from unit.inner.walk()


def _unlist(index: dict[str, list[Unit]], names: set[str], unit: Unit) -> None:
    for name in names:
        index[name].remove(unit)
        if not index[name]:
            del index[name]


def names_in(code: str) -> set[str]:
    names = set(find_values(code))
    if "@" in code:
        names.update(map(symbol_name, find_symbols(code)))
    return names


class Tree:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sections = [self._read_section(span) for span in section_spans(text)]

    def _read_section(self, span: Span) -> Body:
        braces = match_braces(self.text, *span)
        section = Body(self, *span, None, braces.balanced)
        self._fill(section, braces, 0)
        return section

    def _fill(self, body: Body, braces: Braces, depth: int) -> None:
        units: list[Unit] = []
        for statement in scan_statements(self.text, body.start, body.end, braces):
            unit = unit_of(self.text, statement, body, braces)
            units.append(unit)
            is_container = unit.name in ("func.func", "builtin.module") and not body.is_function
            if is_container and len(statement.regions) == 1 and depth < MAX_NESTING:
                interior = region_interior(statement.regions[0], braces)
                unit.inner = Body(self, *interior, unit)
                if unit.repairs:
                    before = braces.repairs_between(unit.start, interior.start - 1, unit.start)
                    after = braces.repairs_between(interior.end + 1, unit.end, unit.start)
                    unit.repairs = before + after
                self._fill(unit.inner, braces, depth + 1)
        _set_units(body, units)

    def bodies(self) -> Iterator[Body]:
        for section in self.sections:
            yield from section.walk()

    def body_at(self, offset: int) -> Body:
        body = self.sections[max(bisect_right(self.sections, offset, key=_start) - 1, 0)]
        while (index := body.index_at(offset)) >= 0:
            inner = body.units[index].inner
            if not inner or not inner.start <= offset <= inner.end:
                break
            body = inner
        return body

    def unit_at(self, offset: int) -> Unit | None:
        body = self.body_at(offset)
        index = body.index_at(offset)
        return body.units[index] if index >= 0 and offset <= body.units[index].end else body.owner

    def part_at(self, offset: int) -> Unit | None:
        """Works like `unit_at`, but goes on into the parts of a loop."""
        unit = self.unit_at(offset)
        while unit and unit.parts and (index := unit.parts.index_at(offset)) >= 0:
            if offset > unit.parts.units[index].end:
                break
            unit = unit.parts.units[index]
        return unit


def _set_units(body: Body, units: list[Unit]) -> None:
    body.units = units
    for unit in units:
        for name in set(unit.defines):
            body.definitions.setdefault(name, []).append(unit)


def _shift(units: list[Unit], by: int) -> None:
    for unit in units:
        unit.start += by
        if unit.inner:
            _shift_body(unit.inner, by)
        elif unit.parts and unit.header:
            unit.header.start += by
            _shift_body(unit.parts, by)


def _shift_body(body: Body, by: int) -> None:
    body.start += by
    body.end += by
    _shift(body.units, by)


def defined_names(text: str, statement: Statement) -> tuple[str, ...]:
    if statement.kind is Kind.OP:
        if statement.start == statement.name_start:
            return ()
        return tuple(find_values(without_comments(text[statement.start : statement.name_start])))
    if statement.kind is Kind.LABEL:
        return tuple(_find_arguments(without_comments(text[statement.start : statement.end])))
    if statement.kind is Kind.ALIAS:
        return (statement.spelling,)
    results = _half_typed_results(text, statement.start, statement.end)
    return tuple(find_values(results[0])) if results else ()


def unit_of(text: str, statement: Statement, body: Body, braces: Braces) -> Unit:
    start, end = statement.start, statement.end
    unit = Unit(
        statement.kind, statement.name, start, end - start, defined_names(text, statement), body
    )
    if not braces.balanced:
        unit.repairs = braces.repairs_between(start, end, start)
    if unit.length >= MIN_SPLIT_LENGTH and statement.spelling in _SPLIT_LOOPS:
        _split(text, unit, statement, braces)
    return unit


def is_worth_splitting(length: int, parts: Iterable[Unit]) -> bool:
    """Judges a loop of that length. Straight-line code is analysed faster in one piece."""
    nests = 0
    for part in parts:
        if part.kind not in (Kind.OP, Kind.JUNK):
            return False
        nests += MIN_SPLIT_NESTS if part.parts else part.name in _NESTS
    return length >= MIN_SPLIT_LENGTH and nests >= MIN_SPLIT_NESTS


def _split(text: str, loop: Unit, statement: Statement, braces: Braces) -> None:
    outer = loop.body
    if loop.repairs or len(statement.regions) != 1 or statement.regions[0].start in braces.unclosed:
        return
    if not outer.holds_code or outer.loop_depth == _MAX_SPLIT_DEPTH:
        return
    start, end = region_interior(statement.regions[0], braces)
    body = Body(outer.tree, start, end, loop, loop_depth=outer.loop_depth + 1)
    parts = [
        unit_of(text, each, body, braces) for each in scan_statements(text, start, end, braces)
    ]
    if is_worth_splitting(loop.length, parts):
        _set_units(body, parts)
        loop.parts = body
        loop.header = Unit(loop.kind, loop.name, loop.start, start - loop.start, (), outer)
        loop.header.is_header = True


def unit_braces(unit: Unit) -> Braces:
    """They pair as they do in the whole section. Of a function or module, only its own."""
    text, inner = unit.body.tree.text, unit.inner
    if inner is None:
        return pair_repaired(text, [Span(unit.start, unit.end)], unit.repairs, unit.start)
    outside = [Span(unit.start, inner.start - 1), Span(inner.end + 1, unit.end)]
    braces = pair_repaired(text, outside, unit.repairs, unit.start)
    braces.ends[inner.start - 1] = min(inner.end + 1, unit.end)
    if unit.is_unclosed:
        braces.unclosed.add(inner.start - 1)
    return braces
