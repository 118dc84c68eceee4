"""The outline of a file: sections, modules and functions, down to their top-level statements.

A statement of a function's body, usually a whole loop nest, is a `Unit`. An edit inside a function
replaces the units that it touches and only moves the others.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from affine_lsp.syntax.braces import Braces, match_braces
from affine_lsp.syntax.lexemes import VALUE, find_symbols, find_values, symbol_name
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.statements import Kind, Statement, region_interior, scan_statements

MAX_NESTING = 64
_SEPARATOR = re.compile(r"// -----(?:[ \t]*(?=[\r\n]|\Z)|//[^\r\n]*)")
_LIT_SEPARATOR = re.compile(r"// -----[^\r\n]*")
_LIT_FLAG = "split-input-file"
_find_arguments = re.compile(rf"({VALUE})\s*:").findall
_start = attrgetter("start")


@dataclass(slots=True, eq=False)
class Unit:
    kind: Kind
    name: str
    start: int
    length: int
    defines: tuple[str, ...]
    body: "Body"
    inner: "Body | None" = None  # of a module or a function

    @property
    def end(self) -> int:
        return self.start + self.length


@dataclass(eq=False)
class Body:
    """The inside of a section, a module or a function."""

    tree: "Tree"
    start: int
    end: int
    owner: Unit | None
    recovered: Braces | None  # set when the section's braces do not pair up
    units: list[Unit] = field(default_factory=list)
    definitions: dict[str, list[Unit]] = field(default_factory=dict)
    _mentions: dict[str, list[Unit]] | None = None

    @property
    def is_function(self) -> bool:
        return self.owner is not None and self.owner.name == "func.func"

    def index_at(self, offset: int) -> int:
        """The last unit that starts at or before `offset`; -1 if there is none."""
        return bisect_right(self.units, offset, key=_start) - 1

    def mentioning(self, name: str) -> list[Unit]:
        """The units whose text holds a `%value` or `@symbol`, in no order."""
        if self._mentions is None:
            self._mentions = {}
            for unit in self.units:
                for mention in names_in(self.tree.text[unit.start : unit.end]):
                    self._mentions.setdefault(mention, []).append(unit)
        return self._mentions.get(name, [])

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


@dataclass(frozen=True)
class Patch:
    """One edit inside a function. Each unit comes with the names that it mentions."""

    body: Body
    index: int
    removed: dict[Unit, set[str]]
    added: dict[Unit, set[str]]
    growth: int
    text: str
    previous_text: str

    def inverse(self) -> "Patch":
        return Patch(
            self.body,
            self.index,
            self.added,
            self.removed,
            -self.growth,
            self.previous_text,
            self.text,
        )


class Tree:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sections = [self._read_section(span) for span in _section_spans(text)]

    def _read_section(self, span: Span) -> Body:
        braces = match_braces(self.text, *span)
        section = Body(self, *span, None, None if braces.balanced else braces)
        self._fill(section, braces, 0)
        return section

    def _fill(self, body: Body, braces: Braces, depth: int) -> None:
        units: dict[Unit, set[str]] = {}
        for statement in scan_statements(self.text, body.start, body.end, braces):
            unit = _unit(self.text, statement, body)
            units[unit] = set()
            is_container = unit.name in ("func.func", "builtin.module") and not body.is_function
            if is_container and len(statement.regions) == 1 and depth < MAX_NESTING:
                interior = region_interior(statement.regions[0], braces)
                unit.inner = Body(self, *interior, unit, body.recovered)
                self._fill(unit.inner, braces, depth + 1)
        body.exchange(0, {}, units)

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

    def plan(self, splice: Splice) -> Patch | None:
        """The patch for an edit, or None if the whole outline has to be read again."""
        body = self.body_at(splice.start)
        if not body.is_function or body.recovered or splice.end > body.end:
            return None
        text = self.text[: splice.start] + splice.text + self.text[splice.end :]
        growth = len(text) - len(self.text)
        # Where a statement ends depends on the next line, so a neighbour is read on each side.
        first = max(body.index_at(splice.start) - 1, 0)
        stop = body.index_at(splice.end) + 3
        start = body.units[first].start if first else body.start
        end = body.units[stop - 1].end if stop <= len(body.units) else body.end
        old = body.units[first:stop]
        both = self.text[start:end] + text[start : end + growth]
        if "// ---" in both or _LIT_FLAG in both:
            return None
        braces = match_braces(text, start, end + growth)
        if not braces.balanced or _may_swallow_brace(text, end + growth):
            return None
        new = [_unit(text, s, body) for s in scan_statements(text, start, end + growth, braces)]
        if first and not (new and new[0].start == start):
            return None
        same_before = _count_same(old, new, 0, Span(0, splice.start))
        old, new = old[same_before:], new[same_before:]
        same_after = _count_same(old[::-1], new[::-1], growth, Span(splice.end, len(self.text)))
        if (first and not same_before) or (end != body.end and not same_after):
            return None
        old, new = old[: len(old) - same_after], new[: len(new) - same_after]
        if any(unit.kind is not Kind.OP and unit.kind is not Kind.JUNK for unit in old + new):
            return None
        return Patch(
            body,
            first + same_before,
            {unit: names_in(self.text[unit.start : unit.end]) for unit in old},
            {unit: names_in(text[unit.start : unit.end]) for unit in new},
            growth,
            text,
            self.text,
        )

    def apply(self, patch: Patch) -> None:
        body: Body | None = patch.body
        patch.body.exchange(patch.index, patch.removed, patch.added)
        following = patch.index + len(patch.added)
        self.text = patch.text
        while body:
            body.end += patch.growth
            _shift(body.units[following:], patch.growth)
            if body.owner is None:
                for section in self.sections[self.sections.index(body) + 1 :]:
                    _shift_body(section, patch.growth)
                return
            body.owner.length += patch.growth
            following = body.owner.body.units.index(body.owner) + 1
            body = body.owner.body
            body._mentions = None  # it lists the function under the names that it used to hold


def _may_swallow_brace(text: str, new_end: int) -> bool:
    """A comment or string opened on the window's last line would hide the braces after it."""
    before = text[line_start(text, new_end) : new_end]
    after = text[new_end : line_end(text, new_end).start]
    return ("//" in before or '"' in before) and any(char in after for char in '{}"')


def _count_same(old: list[Unit], new: list[Unit], growth: int, untouched: Span) -> int:
    count = 0
    for before, after in zip(old, new):
        is_untouched = untouched.start <= before.start and before.end <= untouched.end
        if not is_untouched or (before.start + growth, before.length) != (
            after.start,
            after.length,
        ):
            break
        count += 1
    return count


def _shift(units: list[Unit], by: int) -> None:
    for unit in units:
        unit.start += by
        if unit.inner:
            _shift_body(unit.inner, by)


def _shift_body(body: Body, by: int) -> None:
    body.start += by
    body.end += by
    _shift(body.units, by)
    if old := body.recovered:
        ends = {opener + by: end + by for opener, end in old.ends.items()}
        body.recovered = Braces(ends, {opener + by for opener in old.unclosed}, balanced=False)


def defined_names(text: str, statement: Statement) -> tuple[str, ...]:
    if statement.kind is Kind.LABEL:
        return tuple(_find_arguments(text, statement.start, statement.end))
    if statement.kind is Kind.ALIAS:
        return (statement.spelling,)
    if statement.kind is Kind.JUNK:
        equals = text.find("=", statement.start, statement.end)
        return tuple(find_values(text, statement.start, max(equals, statement.start)))
    return tuple(find_values(text, statement.start, statement.name_start))


def _unit(text: str, statement: Statement, body: Body) -> Unit:
    length = statement.end - statement.start
    names = defined_names(text, statement)
    return Unit(statement.kind, statement.name, statement.start, length, names, body)


def _section_spans(text: str) -> list[Span]:
    """A lit test splits at every `// -----`; elsewhere a longer comment is only a banner."""
    separator = _LIT_SEPARATOR if _LIT_FLAG in text else _SEPARATOR
    cuts = [
        found.start()
        for found in separator.finditer(text)
        if not text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
    ]
    return [Span(start, end) for start, end in zip([0, *cuts], [*cuts, len(text)])]
