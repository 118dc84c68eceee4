"""Buffers of cells, and the views of them that memref values are."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import product
from math import prod

from affine_lsp.equivalence.interpreter.inputs import Inputs
from affine_lsp.equivalence.interpreter.stops import Misuse, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import Cell, Datum
from affine_lsp.ir.affine import AffineMap, Expr, constant, total, variable
from affine_lsp.ir.types import MemRef, Strided, Type, Vector

Subscripts = tuple[int, ...]


class Home(Enum):
    ARGUMENT = auto()
    GLOBAL = auto()
    CONSTANT = auto()
    HEAP = auto()
    STACK = auto()


@dataclass(frozen=True, slots=True)
class Filled:
    """Gives every cell the same contents."""

    datum: Datum
    is_stand_in: bool = False  # Nothing has written the cells, and this number stands in for that.

    def __call__(self, _address: int) -> Datum:
        return self.datum


@dataclass(frozen=True, slots=True)
class MadeUp:
    """Gives each cell of an input a number of its own."""

    inputs: Inputs
    element: Type
    salt: int
    row: int  # The length of a matrix's rows, or 0.

    def __call__(self, address: int) -> Datum:
        return self.inputs.number(self.element, self.salt, address, self.row)


class Cells(dict[int, Datum]):
    """Holds the cells that a run has touched, by address.

    The others still hold what `initial` gives.
    """

    __slots__ = ("initial",)

    def __init__(self, initial: Callable[[int], Datum]) -> None:
        super().__init__()
        self.initial = initial

    def __missing__(self, address: int) -> Datum:
        datum = self[address] = self.initial(address)
        return datum

    def forget(self, datum: Datum) -> None:
        """Every cell now holds this."""
        self.clear()
        self.initial = Filled(datum)


@dataclass(slots=True, eq=False)
class Buffer:
    name: str
    element: Type  # A buffer of vectors has a cell for each lane.
    addresses: range
    home: Home
    cells: Cells
    ending: Misuse | None = None  # Once the buffer has ended, any access is this misuse.


@dataclass(frozen=True, slots=True)
class MappedLayout:
    """Describes a layout without strides, whose results index a row-major `shape`."""

    results: tuple[Expr, ...]
    shape: Subscripts
    inverse: dict[int, Subscripts] = field(default_factory=dict, compare=False)

    def mapped(self, subscripts: Subscripts) -> Subscripts:
        return applied(self.results, subscripts)

    def position(self, subscripts: Subscripts) -> int:
        return sum(a * b for a, b in zip(self.mapped(subscripts), row_major(self.shape)))


@dataclass(frozen=True, slots=True)
class View:
    """An element's address is `base`, plus `scale` times what the offset and the strides give."""

    buffer: Buffer
    element: Type
    sizes: Subscripts
    strides: Subscripts
    offset: int = 0
    base: int = 0
    scale: int = 1  # An element takes so many cells: its lanes, or its bytes in a pool of bytes.
    layout: MappedLayout | None = None  # If there is one, it replaces the strides.

    def cell(self, subscripts: Subscripts) -> Cell:
        return Cell(self.buffer.name, subscripts)

    def out_of_bounds(self, subscripts: Subscripts) -> Undefined:
        wanted = tuple(max(size, index + 1) for size, index in zip(self.sizes, subscripts))
        return Undefined(Misuse.OUT_OF_BOUNDS, self.cell(subscripts), self.sizes, wanted)

    def address(self, subscripts: Subscripts) -> int:
        position = self.offset
        for index, size, stride in zip(subscripts, self.sizes, self.strides):
            if not 0 <= index < size:
                raise self.out_of_bounds(subscripts)
            position += index * stride
        if self.layout:
            position = self.layout.position(subscripts)
        address, addresses = self.base + position * self.scale, self.buffer.addresses
        if not addresses.start <= address <= addresses.stop - self.scale:
            raise Undefined(Misuse.OUT_OF_BOUNDS, self.cell((address,)), (len(addresses),))
        return address

    def subscripts_at(self, address: int) -> Subscripts | None:
        """Returns the element that holds a cell, or None if the view does not show it."""
        position = (address - self.base) // self.scale
        if layout := self.layout:
            if not layout.inverse:
                layout.inverse.update((layout.position(each), each) for each in self.elements())
            return layout.inverse.get(position)
        rest, subscripts = position - self.offset, [0] * len(self.sizes)
        for axis in sorted(range(len(self.sizes)), key=lambda axis: -self.strides[axis]):
            if self.strides[axis] > 0 and self.sizes[axis] > 1:
                subscripts[axis], rest = divmod(rest, self.strides[axis])
        is_shown = not rest and all(0 <= a < b for a, b in zip(subscripts, self.sizes))
        return tuple(subscripts) if is_shown else None

    def elements(self) -> Iterator[Subscripts]:
        return product(*map(range, self.sizes))

    @property
    def is_contiguous(self) -> bool:
        axes = zip(self.sizes, self.strides, row_major(self.sizes))
        return not self.layout and all(size == 1 or a == b for size, a, b in axes)


def row_major(sizes: Sequence[int]) -> Subscripts:
    return tuple(prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def applied(exprs: Sequence[Expr], subscripts: Subscripts) -> Subscripts:
    """Returns the values of a map's results, whose variables are positions."""
    results = AffineMap(len(subscripts), 0, tuple(exprs)).apply(map(constant, subscripts))
    if any(each.terms for each in results):
        raise Stuck("has a layout that divides by a number that is not positive")
    return tuple(each.const for each in results)


def lane_count(kind: Type) -> int:
    return prod(kind.shape) if isinstance(kind, Vector) else 1


def lane_type(kind: Type) -> Type:
    return kind.element if isinstance(kind, Vector) else kind


@dataclass(frozen=True, slots=True)
class Placement:
    """Says where the elements of a new memref lie."""

    strides: Subscripts
    offset: int
    positions: range
    layout: MappedLayout | None = None


def _extents(results: Sequence[Expr], sizes: Subscripts) -> list[range]:
    """Returns a range for each result of a layout, which holds all of its values."""
    if not all(sizes):
        return [range(0)] * len(results)
    ranges: dict[object, tuple[int, int]] = {axis: (0, n - 1) for axis, n in enumerate(sizes)}
    intervals = [each.interval(ranges) for each in results]
    if None in intervals:
        raise Stuck("has a layout that is not affine")
    return [range(low, high + 1) for low, high in filter(None, intervals)]


def placement_of(
    kind: MemRef, sizes: Subscripts, symbols: Subscripts, storage: Subscripts | None = None
) -> Placement:
    """`storage` is the shape that the layout's results index, if something else has fixed it."""
    if kind.layout is None:
        return Placement(row_major(sizes), 0, range(prod(sizes)))
    affine = kind.layout_map
    if affine is None or len(symbols) != affine.symbols:
        raise Stuck(f"has the type `{kind.text}`, whose layout is not modelled")
    axes = list(range(affine.dims))
    results = affine.apply([*map(variable, axes), *map(constant, symbols)])
    extents = _extents(results, sizes)
    shape = tuple(extent.stop for extent in extents) if storage is None else storage
    if len(results) > 1 and any(e.start < 0 or e.stop > size for e, size in zip(extents, shape)):
        raise Stuck(f"has the type `{kind.text}`, whose layout leaves its storage")
    positions = extents[0] if len(results) == 1 else range(prod(shape))
    positions = range(min(positions.start, 0), max(positions.stop, prod(shape)))
    position = total(each * stride for each, stride in zip(results, row_major(shape)))
    if all(atom in axes for atom in position.terms):
        return Placement(tuple(position.terms.get(k, 0) for k in axes), position.const, positions)
    return Placement((0,) * len(axes), 0, positions, MappedLayout(results, shape))


def new_memref(
    name: str, kind: MemRef, sizes: Subscripts, placement: Placement, home: Home, cells: Cells
) -> View:
    lanes, positions = lane_count(kind.element), placement.positions
    addresses = range(positions.start * lanes, positions.stop * lanes)
    buffer = Buffer(name, lane_type(kind.element), addresses, home, cells)
    strides, offset = placement.strides, placement.offset
    return View(buffer, kind.element, sizes, strides, offset, 0, lanes, placement.layout)


def fits(view: View, kind: MemRef) -> bool:
    """Tells whether the view has all the sizes, strides and the offset that the type fixes."""
    if kind.shape is None:
        return True
    if len(kind.shape) != len(view.sizes):
        return False
    if any(fixed not in (None, size) for fixed, size in zip(kind.shape, view.sizes)):
        return False
    layout = Strided(row_major(view.sizes), 0) if kind.layout is None else kind.layout
    if not isinstance(layout, Strided) or not all(view.sizes):
        return True
    axes = zip(layout.strides, view.strides, view.sizes)
    are_strides_right = all(size == 1 or fixed in (None, stride) for fixed, stride, size in axes)
    return not view.layout and are_strides_right and layout.offset in (None, view.offset)
