"""Resolves a memref value to a buffer, and a buffer to those that it may be."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.compose import compose, is_earlier
from affine_lsp.ir.memory.value_flow import sources_of
from affine_lsp.ir.op_table import RENAMING_VIEWS, VIEWS, Effect, effect_of, is_function_like
from affine_lsp.ir.ops import Declaration, Op, Value, Window
from affine_lsp.ir.symbols import resolve_symbol
from affine_lsp.ir.types import MemRef, Opaque, Scalar, Type, Vector


class Origin(IntEnum):
    LOCAL = auto()
    ARGUMENT = auto()
    GLOBAL = auto()
    DERIVED = auto()  # a choice between buffers, or a view whose cells are not followed
    UNKNOWN = auto()  # came from a call, from memory or from an unknown op
    WORLD = auto()  # all that an unknown op can reach


class Buffer(NamedTuple):
    """Accesses to one buffer are compared cell by cell; to two that may alias, as wholes."""

    source: Value | Op | None  # a global is known by its `memref.global`
    origin: Origin

    @property
    def type(self) -> MemRef | None:
        source = self.source
        if isinstance(source, Op):
            return _ranked(source.data.type) if isinstance(source.data, Declaration) else None
        return _ranked(source.type) if source else None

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
    buffer: Buffer
    # The buffer's cell, over the positions of the view's subscripts. None if they are the same.
    cells: tuple[Expr, ...] | None = None

    def locate(self, subscripts: tuple[Expr, ...]) -> tuple[Expr, ...]:
        if self.cells is None:
            return subscripts
        by_position: dict[Atom, Expr] = dict(enumerate(subscripts))
        return tuple(cell.substitute(by_position.get) for cell in self.cells)


def may_hold_memory(kind: Type | None) -> bool:
    is_tensor = isinstance(kind, Opaque) and kind.key.startswith(("tensor", "complex", "vector"))
    return not is_tensor and not isinstance(kind, Scalar | Vector)


def _ranked(kind: Type | None) -> MemRef | None:
    return kind if isinstance(kind, MemRef) and kind.shape is not None else None


def _kept_axes(window: Window, source: MemRef, result: MemRef) -> list[int] | None:
    """Which axes a subview keeps, if there is no doubt about it."""
    sizes = [size.as_constant for size in window.sizes]
    shape = list(result.shape or ())
    if len(sizes) == len(shape):
        return list(range(len(sizes)))
    # Between axes of size 1 the choice makes no difference: the subscript is 0.
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        if len(kept) < len(shape) and shape[len(kept)] == size:
            kept.append(axis)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) and len(sizes) == len(source.shape or ()) else None


def _exact_step(value: Value) -> tuple[Value, tuple[Expr, ...] | None] | None:
    """The memref that `value` is a view of, with the cells in it, if they can be followed."""
    op = value.op
    if op is None or op.is_broken or not op.uses or not is_earlier(op.uses[0].value, op):
        return None
    parent = op.uses[0].value
    source, result = _ranked(parent.type), _ranked(value.type)
    if source is None or result is None:
        return None
    rank = len(source.shape or ())
    if op.name in RENAMING_VIEWS and rank == len(result.shape or ()):
        return parent, None
    window = op.data
    if op.name != "memref.subview" or not isinstance(window, Window):
        return None
    kept = _kept_axes(window, source, result)
    if kept is None or {len(window.offsets), len(window.strides)} != {rank}:
        return None
    steps = [variable(kept.index(axis)) if axis in kept else constant(0) for axis in range(rank)]
    return parent, tuple(
        compose(offset) + step * compose(stride)
        for offset, step, stride in zip(window.offsets, steps, window.strides)
    )


def parents_of(value: Value) -> list[Value] | None:
    """The memrefs that `value` is a view of, or a choice between."""
    op = value.op
    if op and op.name in VIEWS and op.uses and not op.is_broken:
        return [op.uses[0].value]
    sources = sources_of(value)
    return None if sources is None else [use.value for use in sources]


def _buffer(value: Value) -> Buffer:
    op, block = value.op, value.block
    if op and effect_of(op) is Effect.ALLOCATE:
        return Buffer(value, Origin.LOCAL)
    if op and op.name == "memref.get_global" and (target := resolve_symbol(op.symbol, op)):
        return Buffer(target, Origin.GLOBAL)
    function = block.parent if block and block is block.region.blocks[0] else None
    if function and is_function_like(function):
        return Buffer(value, Origin.ARGUMENT)
    return Buffer(value, Origin.UNKNOWN if parents_of(value) is None else Origin.DERIVED)


@memoized
def view_of(value: Value) -> View:
    cells: tuple[Expr, ...] | None = None
    while step := _exact_step(value):
        value, in_parent = step
        cells = in_parent if cells is None else View(WORLD, in_parent).locate(cells)
    return View(_buffer(value), cells)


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
    """The buffers that are not themselves derived, and that this one may be part of."""
    if buffer.origin is Origin.DERIVED and buffer.value:
        return _origins(buffer.value)
    return frozenset([buffer])
