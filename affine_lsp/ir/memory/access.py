"""Defines an access, which is one read or write of a buffer, and what its cells tell."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from math import gcd
from typing import Any

from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.compose import extent_of, shape_of
from affine_lsp.ir.memory.domains import Domain, is_invariant
from affine_lsp.ir.memory.inequalities import is_nonnegative
from affine_lsp.ir.memory.injectivity import shared_addresses
from affine_lsp.ir.memory.trusted_strides import has_trusted_strides
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Indexing, Op, Value
from affine_lsp.ir.types import Type


class Doubt(Enum):
    """Says why the cells of an access are only bounded."""

    SUBSCRIPT = auto()  # A subscript is not affine.
    DATA = auto()  # A subscript depends on data.
    EFFECT = auto()  # The op does not say which cells it touches.
    LAYOUT = auto()  # Different subscripts may name one cell.
    CONTROL = auto()  # It is not known in which iterations the op runs.
    ALIAS = auto()  # Two buffers may overlap, or one is chosen anew in each iteration.
    WRAP = auto()  # A vector may run past the end of its row, and so into the next.


@dataclass(frozen=True, slots=True)
class Lane:
    """Counts the elements of a vector, or of a copy, along one axis."""

    axis: int


@dataclass(slots=True, eq=False)
class Access:
    """An access says which cells of a buffer an op reads or writes, and in which iterations."""

    op: Op
    domain: Domain
    buffer: Buffer
    writes: bool
    memref: Value | None = None  # The op names the buffer by this value.
    # They are composed, and index the memref that the op names.
    subscripts: tuple[Expr, ...] | None = None
    # These count the lanes along each of the last axes, and then those of any `parts`.
    lanes: tuple[Expr, ...] = ()
    # These index the buffer. None stands for any cell.
    cells: tuple[Expr | None, ...] | None = None
    box: tuple[Interval | None, ...] = ()  # This box holds those cells.
    # Each is an axis, with a modulus and the remainder that all its cells leave.
    residues: tuple[tuple[int, int, int], ...] = ()
    doubt: Doubt | None = Doubt.EFFECT
    # In a pool of bytes, an element is this many cells, each of `part_size` bytes. If it is
    # several, the last lane counts them.
    parts: int = 1
    part_size: int | None = None
    _during: dict[int, Access] | None = None
    relation: Any = None  # The polyhedral layer keeps its own form of the access here.

    @property
    def name(self) -> str:
        return self.memref.spelling if self.memref else self.buffer.name

    @property
    def is_exact(self) -> bool:
        """Tells whether both its cells and the iterations in which it runs are known."""
        return not self.doubt and not self.domain.opaque_control

    @property
    def is_dealloc(self) -> bool:
        return effect_of(self.op) is Effect.FREE

    @property
    def is_transfer(self) -> bool:
        """Tells whether the op is a load or a store."""
        return self.subscripts is not None and isinstance(self.op.data, Indexing)

    @property
    def moved_type(self) -> Type | None:
        return self.op.uses[0].type if self.writes else self.op.result_types[0]

    @property
    def axis_lanes(self) -> tuple[Expr, ...]:
        """Gives the lanes that go along the memref's axes."""
        return self.lanes[:-1] if self.parts > 1 else self.lanes

    @property
    def element_subscripts(self) -> tuple[Expr, ...]:
        """Gives the subscripts of each element that is moved, over the lanes."""
        subscripts = self.subscripts or ()
        first = len(subscripts) - len(self.axis_lanes)
        moving = (start + variable(Lane(k)) for k, start in enumerate(subscripts[first:]))
        return (*subscripts[:first], *moving)

    @property
    def last_subscripts(self) -> tuple[Expr, ...]:
        """Gives the subscripts of the last element that is moved."""
        if not self.lanes:
            return self.subscripts or ()
        return tuple(at_last_lanes(expr, self.lanes) for expr in self.element_subscripts)

    @property
    def holder(self) -> Buffer | Value | None:
        """Gives what users think of as its buffer, which for a pool of bytes is the view."""
        return self.memref if self.part_size else self.buffer

    @property
    def cell_bytes(self) -> int | None:
        kind = self.buffer.type
        return self.part_size or (kind.element.bytes if kind else None)

    @property
    def only_cell(self) -> tuple[int, ...] | None:
        if self.cells is None or len(self.box) != len(self.cells):
            return None
        cell = []
        for ends in self.box:
            if not ends or ends[0] != ends[1]:
                return None
            cell.append(ends[0])
        return tuple(cell)


def are_apart(first: Access, second: Access) -> bool:
    """Tests quickly, by their ranges or by the GCD, that two accesses to a buffer never meet."""
    for a, b in zip(first.box, second.box):
        if a and b and (a[1] < b[0] or b[1] < a[0]):
            return True
    for axis, modulus, remainder in first.residues if second.residues else ():
        for other_axis, other_modulus, other_remainder in second.residues:
            if axis == other_axis and (remainder - other_remainder) % gcd(modulus, other_modulus):
                return True
    return False


def allocation_depth(access: Access) -> int:
    """Counts the loops around the access that give it another buffer in each iteration.

    Cells are comparable only within one iteration of those. Across them, local buffers never
    meet, and others may meet anywhere: the access then has `Doubt.ALIAS`.
    """
    value, buffer = access.buffer.value, access.buffer
    if value is None or buffer.origin is Origin.ARGUMENT:
        return 0
    return sum(not is_invariant(value, level.loop) for level in access.domain.levels)


def physical_cells(access: Access) -> tuple[Expr | None, ...]:
    """Returns coordinates that two accesses to one buffer share if they meet. None is any.

    They are `cells`, or the layout's results where that may give two subscripts one cell.
    """
    kind = access.buffer.type
    if kind is None:
        return ()
    cells = access.cells if access.cells is not None else (None,) * len(kind.shape or ())
    addresses = shared_addresses(kind)
    if addresses is None or has_trusted_strides(access.buffer):
        return cells
    known: dict[Atom, Expr] = {axis: cell for axis, cell in enumerate(cells) if cell}
    return tuple(
        address.substitute(known.get) if known.keys() >= set(address.variables()) else None
        for address in addresses
    )


def at_last_lanes(expr: Expr, lanes: tuple[Expr, ...]) -> Expr:
    return expr.substitute(lambda atom: lanes[atom.axis] - 1 if isinstance(atom, Lane) else None)


def is_plainly_in_bounds(access: Access) -> bool:
    """Proves the usual case: one element, constant sizes, and subscripts with intervals."""
    memref, subscripts = access.memref, access.subscripts
    if memref is None or subscripts is None or access.lanes:
        return False
    shape = shape_of(memref)
    for subscript, size in zip(subscripts, shape):
        ends = subscript.interval(access.domain.ranges)
        if ends is None or size is None or ends[0] < 0 or ends[1] >= size:
            return False
    return len(shape) == len(subscripts)


def is_in_bounds(access: Access) -> bool:
    """Tells whether every subscript is proven to lie within the memref that the op names."""
    memref, subscripts, domain = access.memref, access.subscripts, access.domain
    if memref is None or subscripts is None:
        return False
    return is_plainly_in_bounds(access) or all(
        is_nonnegative(first, domain) and is_nonnegative(extent_of(memref, axis) - last - 1, domain)
        for axis, (first, last) in enumerate(zip(subscripts, access.last_subscripts))
    )
