"""A scope is the IR of a function, module or section.

A unit is lowered when it is first asked for.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from affine_lsp.ir.attributes.reader import Attributes
from affine_lsp.ir.memo import Key, Memo, memoized
from affine_lsp.ir.ops import Block, Lowered, Op, Region, Scope, Source, Use, Value
from affine_lsp.ir.reading.builder import Lowering, declare_results
from affine_lsp.syntax.lexemes import BLANK, STRING, SYMBOL, symbol_name
from affine_lsp.syntax.reparse import Patch
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Body, Unit

_defined_symbol = re.compile(rf'[\w.]++{BLANK}(?:[\w"]++{BLANK})*({SYMBOL})').match
_generic_symbol = re.compile(rf"sym_name\s*=\s*({STRING})").search


class LazyBlock(Block):
    """Describes a block at the top of a scope, whose ops are units."""

    __slots__ = ("scope",)

    def __init__(self, scope: Scope, region: Region, label: Unit | None) -> None:
        super().__init__(region, label)
        self.scope = scope

    def _units(self, index: int, step: int) -> Iterator[Unit]:
        units = self.scope.body.units
        while 0 <= index < len(units) and units[index].kind is not Kind.LABEL:
            yield units[index]
            index += step

    def _lowered(self, index: int, step: int) -> Iterator[Op]:
        return filter(None, map(self.scope.op, self._units(index, step)))

    @property
    def ops(self) -> list[Op]:
        self.scope.memo.read(self.scope)
        first = self.scope.body.index_at(self.unit.start) + 1 if self.unit else 0
        return list(self._lowered(first, 1))

    @property
    def terminator(self) -> Op | None:
        self.scope.memo.read(self.scope)
        body, labels = self.scope.body, self.scope.labels
        following = bisect_right(labels, self.unit.start, key=lambda u: u.start) if self.unit else 0
        stop = (
            body.index_at(labels[following].start) if following < len(labels) else len(body.units)
        )
        return next(self._lowered(stop - 1, -1), None)

    def neighbours(self, op: Op, step: int) -> Iterator[Op]:
        self.scope.memo.read(self.scope)
        return self._lowered(self.scope.body.index_at(op.start) + step, step)


class PartsBlock(Block):
    """Describes the body of a loop that is split.

    What is remembered of it outlasts edits of its ops.
    """

    __slots__ = ("loop",)

    def __init__(self, loop: Op, region: Region) -> None:
        super().__init__(region, loop.unit.header)
        self.loop = loop

    @property
    def memo(self) -> Memo:
        return self.loop.memo

    @property
    def parts(self) -> Body:
        """Whoever asks comes to depend on them all."""
        unit = self.loop.unit
        assert unit.parts
        self.memo.read(unit)
        return unit.parts

    @property
    def ops(self) -> list[Op]:
        return _parts_of(self.loop)

    @property
    def terminator(self) -> Op | None:
        return self.loop.scope.op(self.parts.units[-1])

    def neighbours(self, op: Op, step: int) -> Iterator[Op]:
        units = self.parts.units
        indices = range(self.parts.index_at(op.start) + step, len(units) if step > 0 else -1, step)
        return filter(None, (op.scope.op(units[index]) for index in indices))


@memoized
def _parts_of(loop: Op) -> list[Op]:
    assert loop.unit.parts
    return list(filter(None, map(loop.scope.op, loop.unit.parts.units)))


class LazyScope:
    def __init__(self, document: Source, body: Body, parent: Scope | None) -> None:
        self.document = document
        self.memo = document.memo
        self.body = body
        self.parent = parent
        self.unit = body.owner
        self.section: Scope = parent.section if parent else self
        self.attributes: Attributes = parent.attributes if parent else Attributes(body)
        self.region = Region(None)
        self.labels = [unit for unit in body.units if unit.kind is Kind.LABEL]
        if not body.units or body.units[0].kind is not Kind.LABEL:
            self.region.blocks.append(LazyBlock(self, self.region, None))
        self.region.blocks += [LazyBlock(self, self.region, label) for label in self.labels]
        self.arguments: dict[str, list[Value]] = {}
        self.results: dict[Unit, list[Value]] = {}
        self._fixed: dict[Unit, Lowered] = {}

    @property
    def owner(self) -> Op | None:
        """Gives the function or module."""
        return self.parent.op(self.unit) if self.parent and self.unit else None

    def block_of(self, unit: Unit) -> Block:
        if (whole := unit.whole) and (loop := self.op(whole)):
            return loop.body
        labels_before = bisect_right(self.labels, unit.start, key=lambda label: label.start)
        return self.region.blocks[labels_before - 1 - len(self.labels)]

    def lowered(self, unit: Unit) -> Lowered:
        if unit.inner or unit.kind is Kind.LABEL:
            # No patch replaces these, and blocks hold on to what they define.
            if unit not in self._fixed:
                self._fixed[unit] = self._lower(unit)
            return self._fixed[unit]
        return self.memo.get(self._lower, unit, unit.header or unit)

    def _lower(self, unit: Unit) -> Lowered:
        if self.parent and self.unit:
            self.parent.lowered(self.unit)  # Its header declares the arguments.
        lowered = Lowering(self, unit).run()
        if unit.parts and (lowered.problems or (lowered.op and lowered.op.is_broken)):
            self.memo.read(unit)  # A place below the body moves with every edit of a part.
        return lowered

    def parts_block(self, loop: Op, region: Region) -> Block:
        return PartsBlock(loop, region)

    def op(self, unit: Unit) -> Op | None:
        return self.lowered(unit).op

    def results_of(self, unit: Unit) -> list[Value]:
        """They outlast a new lowering of the unit, so that their users need none."""
        if unit not in self.results:
            if unit.kind is Kind.LABEL:
                self.lowered(unit)
                return self.block_of(unit).arguments
            self.results[unit] = declare_results(self, unit, unit.start, unit.defines)
        return self.results[unit]

    def lookup(self, name: str) -> list[Value]:
        """Returns the first definition of `name` at the top of this scope. `%x:2` has several."""
        if name in self.arguments:
            return self.arguments[name]
        if not (units := self.body.definitions.get(name)):
            return []
        return [value for value in self.results_of(units[0]) if value.name == name]

    def units_mentioning(self, name: str) -> list[Unit]:
        self.memo.read((self, name))
        return sorted(self.body.parts_mentioning(name), key=lambda unit: unit.start)

    def uses_of(self, value: Value) -> list[Use]:
        units = self.units_mentioning(value.name)
        if self.body.is_function and not self.labels:  # Earlier nests have their own `%0`.
            units = [unit for unit in units if unit.start >= value.unit.start]
        return [
            use
            for unit in units
            if not unit.inner
            for use in self.lowered(unit).outer_uses
            if use.value is value
        ]

    @cached_property
    def symbols(self) -> dict[str, list[Unit]]:
        """Gives what a module defines."""
        symbols: dict[str, list[Unit]] = {}
        for unit in self.body.units:
            if unit.name != "func.call" and (name := self._symbol_of(unit)):
                symbols.setdefault(name, []).append(unit)
        return symbols

    def _symbol_of(self, unit: Unit) -> str:
        text = self.body.tree.text
        if text[unit.start] != '"':
            found = _defined_symbol(text, unit.start, unit.end)
        elif (op := self.op(unit)) and not op.is_broken:
            return "" if op.results else op.symbol
        else:
            end = unit.inner.start if unit.inner else unit.end
            found = _generic_symbol(text, unit.start, end)
        return symbol_name(found[1]) if found else ""

    def affected_by(self, patch: Patch) -> list[Key]:
        """Returns the keys of the memo that an applied patch outdates."""
        keys: list[Key] = [self, *keys_of(patch.removed)]
        body = patch.body
        while body.loop_depth and body.owner:
            keys.append(body.owner)
            body = body.owner.body
        for unit, names in (patch.removed | patch.added).items():
            keys += [(self, name) for name in names]
            for name in unit.defines if self.body.is_function else ():
                keys += keys_of(patch.body.mentioning(name))
            if symbols := [name for name in names if name[0] == "@"]:
                keys += [(self.section, name) for name in ("@", *symbols)]
        return keys


def keys_of(units: Iterable[Unit]) -> list[Key]:
    """Returns those under which all is remembered that rests on the text of the units."""
    parts = (part for unit in units for part in unit.with_parts())
    return [key for part in parts for key in (part, part.header) if key]
