"""Finds the shape that a layout asks for, or why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import TypeGuard

from affine_lsp.ir.affine import AffineMap, Atom, Division, Expr, constant, divide, variable
from affine_lsp.ir.types import MemRef, Shape, Type
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.layouts import find_point, greatest_value
from affine_lsp.polyhedral.sets.expressions import Inexpressible


class Defect(Enum):
    NEGATIVE = auto()
    OVERLAP = auto()
    NOT_AFFINE = auto()
    TOO_HARD = auto()
    UNKNOWN_SYMBOL = auto()


@dataclass(frozen=True)
class LayoutFault:
    defect: Defect
    indices: tuple[tuple[int, ...], ...] = ()  # These show the fault.
    place: tuple[int, ...] = ()  # This is where they go.


@dataclass(frozen=True)
class Size:
    """This variable stands for the logical size along a dynamic axis."""

    axis: int


@dataclass(frozen=True)
class Reshaping:
    """`extents` are over `Size`s and the layout's symbols, which go by their positions."""

    layout: AffineMap
    extents: tuple[Expr, ...]
    clamped: frozenset[int]  # These extents can fall below 0 when the buffer is empty.
    trusts_symbols: bool  # A negative symbol would make the layout negative.

    @property
    def shape(self) -> Shape:
        return tuple(extent.as_constant for extent in self.extents)

    def place(self, indices: Sequence[Expr], symbols: Sequence[Expr] = ()) -> tuple[Expr, ...]:
        return self.layout.apply([*indices, *symbols])

    def extents_for(self, sizes: Sequence[Expr], symbols: Sequence[Expr] = ()) -> list[Expr]:
        known: dict[Atom, Expr] = {Size(axis): size for axis, size in enumerate(sizes)}
        known.update(enumerate(symbols, self.layout.dims))
        return [extent.substitute(known.get) for extent in self.extents]

    def holder_of(self, axis: int) -> tuple[int, int] | None:
        """Returns a new axis that still shows a dynamic size, and how much longer it is."""
        for position, extent in enumerate(self.extents):
            if extent.terms == {Size(axis): 1} and position not in self.clamped:
                return position, extent.const
        return None


def has_layout(kind: Type | None) -> TypeGuard[MemRef]:
    if not isinstance(kind, MemRef) or kind.layout is None:
        return False
    return kind.shape is not None and not isinstance(kind.layout, str)


def symbols_in(layout: AffineMap) -> list[int]:
    """Returns the symbols that a result depends on, counted from 0."""
    positions = {atom for result in layout.results for atom in result.variables()}
    return [k for k in range(layout.symbols) if layout.dims + k in positions]


def is_linear(layout: AffineMap) -> bool:
    """Tells whether it is a strided layout, the only kind for which MLIR defines addresses."""
    return len(layout.results) == 1 and all(isinstance(a, int) for a in layout.results[0].terms)


def evaluated(exprs: Sequence[Expr], point: dict[Atom, int]) -> tuple[int, ...]:
    return tuple(e.substitute(lambda atom: constant(point.get(atom, 0))).const for e in exprs)


def inside(indices: Sequence[Expr], shape: Shape) -> list[Expr]:
    """Returns the facts that keep indices in bounds. A dynamic size bounds nothing."""
    uppers = [-index + max(size - 1, 0) for index, size in zip(indices, shape) if size is not None]
    return [*indices, *uppers]


@lru_cache(maxsize=4096)
def reshape(shape: Shape, layout: AffineMap) -> Reshaping | LayoutFault:
    indices = [variable(axis) for axis in range(layout.dims)]
    symbols = [variable(layout.dims + k) for k in symbols_in(layout)]
    box = inside(indices, shape)
    try:
        if fault := _negative(layout, box + symbols) or _overlap(layout, shape):
            return fault
        extents = tuple(_extent(result, shape) for result in layout.results)
        sizes = [variable(Size(axis)) for axis in range(layout.dims)]
        clamped = [k for k, e in enumerate(extents) if _can_be_negative(e, sizes + symbols)]
        trusts = bool(symbols) and _negative(layout, box) is not None
    except Inexpressible:
        return LayoutFault(Defect.NOT_AFFINE)
    except OutOfBudget:
        return LayoutFault(Defect.TOO_HARD)
    return Reshaping(layout, extents, frozenset(clamped), trusts)


def _can_be_negative(expr: Expr, facts: list[Expr]) -> bool:
    return bool(expr.terms) and find_point([*facts, -expr - 1]) is not None


def _negative(layout: AffineMap, facts: list[Expr]) -> LayoutFault | None:
    for result in layout.results:
        if (point := find_point([*facts, -result - 1])) is not None:
            index = tuple(point[axis] for axis in range(layout.dims))
            return LayoutFault(Defect.NEGATIVE, (index,), evaluated(layout.results, point))
    return None


def _overlap(layout: AffineMap, shape: Shape) -> LayoutFault | None:
    first = [variable(axis) for axis in range(layout.dims)]
    second = [variable(("other", axis)) for axis in range(layout.dims)]
    gaps = [here - there for here, there in zip(layout.results, layout.apply(second))]
    facts = [*inside(first, shape), *inside(second, shape), *gaps, *(-gap for gap in gaps)]
    point = find_point(facts, [a - b for a, b in zip(first, second)]) if first else None
    if point is None:
        return None
    pair = sorted((evaluated(first, point), evaluated(second, point)))
    return LayoutFault(Defect.OVERLAP, tuple(pair), evaluated(layout.results, point))


def _extent(result: Expr, shape: Shape) -> Expr:
    """Returns one more than the greatest value, except that a tile is always whole."""
    only = next(iter(result.terms), None)
    if isinstance(only, Division) and only.kind == "mod" and result == variable(only):
        return only.right
    sizes = [shape[k] if k < len(shape) else None for k in _positions(result)]
    if 0 in sizes:
        return constant(0)
    if None not in sizes:
        box = inside([variable(axis) for axis in range(len(shape))], shape)
        return constant(greatest_value(result, box) + 1)
    return _as_tile_count(_bound(result, shape, upper=True) + 1)


def _positions(expr: Expr) -> list[int]:
    return [atom for atom in expr.variables() if isinstance(atom, int)]


def _bound(expr: Expr, shape: Shape, upper: bool) -> Expr:
    bound = constant(expr.const)
    for atom, factor in expr.terms.items():
        high = upper == (factor > 0)
        if isinstance(atom, Division) and atom.kind == "mod":
            end = atom.right - 1 if high else constant(0)
        elif isinstance(atom, Division):
            end = divide(atom.kind, _bound(atom.left, shape, high), atom.right)
        elif isinstance(atom, int) and atom < len(shape):
            size = shape[atom]
            end = variable(Size(atom)) if size is None else constant(size)
            end = end - 1 if high else constant(0)
        else:
            end = variable(atom)
        bound += end * factor
    return bound


def _as_tile_count(extent: Expr) -> Expr:
    """Rewrites `(n - 1) floordiv 4 + 1` as `n ceildiv 4`, which reads better."""
    for atom, factor in extent.terms.items():
        if isinstance(atom, Division) and atom.kind == "floordiv" and atom.left.const == -1:
            tiles = divide("ceildiv", atom.left + 1, atom.right)
            extent += (tiles - 1 - variable(atom)) * factor
    return extent
