"""Resolves a memref value to a buffer, and a buffer to those that it may be."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.compose import shape_of
from affine_lsp.ir.memory.value_flow import sources_of
from affine_lsp.ir.memory.views import ViewStep, exact_step, ranges_in, ranked
from affine_lsp.ir.op_table import VIEWS, Effect, Trait, effect_of, has_trait, is_function_like
from affine_lsp.ir.ops import Declaration, Op, Value
from affine_lsp.ir.symbols import resolve_symbol
from affine_lsp.ir.types import MemRef, Shape
from affine_lsp.ir.types import may_hold_memory as may_hold_memory


class Origin(IntEnum):
    """Says where a buffer comes from."""

    LOCAL = auto()
    ARGUMENT = auto()
    GLOBAL = auto()
    DERIVED = auto()  # It is a choice between buffers, or a view whose cells are not followed.
    UNKNOWN = auto()  # It came from a call, from memory or from an unknown op.
    WORLD = auto()  # It stands for all that an unknown op can reach.


class Buffer(NamedTuple):
    """Accesses to one buffer are compared cell by cell; to two that may alias, as wholes."""

    source: Value | Op | None  # A global is known by its `memref.global`.
    origin: Origin

    @property
    def type(self) -> MemRef | None:
        source = self.source
        if isinstance(source, Op):
            return ranked(source.data.type) if isinstance(source.data, Declaration) else None
        return ranked(source.type) if source else None

    @property
    def value(self) -> Value | None:
        return self.source if isinstance(self.source, Value) else None

    @property
    def name(self) -> str:
        if isinstance(self.source, Op):
            return self.source.symbol
        return self.source.spelling if self.source else "any memory"


WORLD = Buffer(None, Origin.WORLD)


@dataclass(frozen=True, slots=True)
class View:
    """A view says in which buffer a memref's cells lie, and where."""

    buffer: Buffer
    # The buffer's cell, over the positions of the view's subscripts. None if they are the same.
    cells: tuple[Expr, ...] | None = None
    width: int = 1  # In a pool of bytes, an element covers this many, from that cell on.

    def locate(self, subscripts: tuple[Expr, ...]) -> tuple[Expr, ...]:
        if self.cells is None:
            return subscripts
        by_position: dict[Atom, Expr] = dict(enumerate(subscripts))
        return tuple(cell.substitute(by_position.get) for cell in self.cells)


def parents_of(value: Value) -> list[Value] | None:
    """Returns the memrefs that `value` is a view of, or a choice between."""
    op = value.op
    if op and op.name in VIEWS and op.uses and op.is_modelled:
        return [op.uses[0].value]
    sources = sources_of(value)
    return None if sources is None else [use.value for use in sources]


def _buffer(value: Value) -> Buffer:
    op, block = value.op, value.block
    if op and effect_of(op) is Effect.ALLOCATE:
        return Buffer(value, Origin.LOCAL)
    if op and has_trait(op, Trait.NAMES_GLOBAL) and (target := resolve_symbol(op.symbol, op)):
        return Buffer(target, Origin.GLOBAL)
    function = block.parent if block and block is block.region.blocks[0] else None
    if function and is_function_like(function):
        return Buffer(value, Origin.ARGUMENT)
    return Buffer(value, Origin.UNKNOWN if parents_of(value) is None else Origin.DERIVED)


def _through(step: ViewStep, parent: View, shape: Shape) -> View | None:
    if step.cells is None:
        return parent
    pool = parent.buffer.type
    if step.width > 1 and not (pool and len(pool.shape or ()) == 1 and pool.layout is None):
        return None  # An element's bytes would not be consecutive cells.
    ranges = ranges_in(shape)
    cells = tuple(cell.simplified(ranges) for cell in parent.locate(step.cells))
    return View(parent.buffer, cells, parent.width * step.width)


@memoized
def view_of(value: Value) -> View:
    """Follows a memref back through all the views whose cells are known."""
    chain: list[tuple[Value, ViewStep]] = []
    while step := exact_step(value):
        chain.append((value, step))
        value = step.parent
    view = View(_buffer(value))
    for value, step in reversed(chain):
        view = _through(step, view, shape_of(value)) or View(_buffer(value))
    return view


@memoized
def _origins(value: Value) -> frozenset[Buffer]:
    seen, pending, roots = {value}, [value], set[Buffer]()
    while pending:
        current = pending.pop()
        parents = parents_of(current)
        if parents is None:
            roots.add(_buffer(current))
        pending += set(parents or ()) - seen
        seen.update(parents or ())
    return frozenset(roots)


def roots_of(buffer: Buffer) -> frozenset[Buffer]:
    """Returns the buffers that are not themselves derived, and that this one may be part of."""
    if buffer.origin is Origin.DERIVED and buffer.value:
        return _origins(buffer.value)
    return frozenset([buffer])


def _span(memref: Value, view: View) -> list[Interval | None]:
    ranges = ranges_in(shape_of(memref))
    cells = view.cells or tuple(map(variable, range(len(shape_of(memref)))))
    spans = (cell.interval(ranges) for cell in cells)
    return [ends and (ends[0], ends[1] + view.width - 1) for ends in spans]


def are_disjoint(first: Value, second: Value) -> bool:
    """Tells whether two memrefs view different buffers, or parts of one that do not meet."""
    mine, theirs = view_of(first), view_of(second)
    if mine.buffer != theirs.buffer:
        return roots_of(mine.buffer).isdisjoint(roots_of(theirs.buffer))
    kind = mine.buffer.type
    spans = zip(_span(first, mine), _span(second, theirs)) if kind and not kind.layout else ()
    return any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in spans)
