"""What each op reads and writes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import gcd
from typing import Any

from affine_lsp.ir.affine import Atom, Expr, Interval, constant, variable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.aliasing import has_distinct_arguments
from affine_lsp.ir.memory.buffers import WORLD, Buffer, Origin, View, view_of
from affine_lsp.ir.memory.compose import compose, extent_of, shape_of
from affine_lsp.ir.memory.domains import Domain, domain_of, domains_in, is_invariant, is_transparent
from affine_lsp.ir.memory.escapes import callee_of, summary_of, touched_operands
from affine_lsp.ir.memory.inequalities import congruence, is_nonnegative
from affine_lsp.ir.memory.injectivity import has_opaque_symbols, shared_addresses
from affine_lsp.ir.memory.pools import part_size
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure, reaches_any_memory
from affine_lsp.ir.ops import Block, Indexing, Op, Value
from affine_lsp.ir.types import MemRef, Strided, Type, Vector
from affine_lsp.ir.verifier.affine_rules import is_induction_variable

_PRECISE = (Effect.LOAD, Effect.STORE, Effect.COPY)


class Doubt(Enum):
    """Why the cells of an access are only bounded."""

    SUBSCRIPT = auto()  # not affine
    DATA = auto()  # a subscript depends on data
    EFFECT = auto()  # the op does not say which cells
    LAYOUT = auto()  # different subscripts may name one cell
    CONTROL = auto()  # it is not known for which iterations it runs
    ALIAS = auto()  # two buffers may overlap, or one is chosen anew in each iteration
    WRAP = auto()  # a vector may run past the end of its row, and so into the next


@dataclass(frozen=True, slots=True)
class Lane:
    """Counts the elements of a vector, or of a copy, along one axis."""

    axis: int


@dataclass(slots=True, eq=False)
class Access:
    op: Op
    domain: Domain
    buffer: Buffer
    writes: bool
    memref: Value | None = None  # as the op names it
    subscripts: tuple[Expr, ...] | None = None  # composed, in the memref's own terms
    lanes: tuple[Expr, ...] = ()  # how many along each of the last axes, then of any `parts`
    cells: tuple[Expr | None, ...] | None = None  # in the buffer; None for "any"
    box: tuple[Interval | None, ...] = ()  # holds those cells
    residues: tuple[tuple[int, int, int], ...] = ()  # axes whose cells have a modulus and remainder
    doubt: Doubt | None = Doubt.EFFECT
    # In a pool of bytes, an element is this many cells, each of `part_size` bytes. If it is
    # several, the last lane counts them.
    parts: int = 1
    part_size: int | None = None
    _during: dict[int, Access] | None = None
    relation: Any = None  # where the polyhedral layer keeps its own form of it

    @property
    def name(self) -> str:
        return self.memref.spelling if self.memref else self.buffer.name

    @property
    def is_exact(self) -> bool:
        """Whether both its cells and the iterations in which it runs are known."""
        return not self.doubt and not self.domain.opaque_control

    @property
    def is_dealloc(self) -> bool:
        return effect_of(self.op) is Effect.FREE

    @property
    def is_transfer(self) -> bool:
        """Whether the op is a load or a store."""
        return self.subscripts is not None and isinstance(self.op.data, Indexing)

    @property
    def moved_type(self) -> Type | None:
        return self.op.uses[0].type if self.writes else self.op.result_types[0]

    @property
    def axis_lanes(self) -> tuple[Expr, ...]:
        """The lanes that go along the memref's axes."""
        return self.lanes[:-1] if self.parts > 1 else self.lanes

    @property
    def element_subscripts(self) -> tuple[Expr, ...]:
        """Those of each element that is moved, over the lanes."""
        subscripts = self.subscripts or ()
        first = len(subscripts) - len(self.axis_lanes)
        moving = (start + variable(Lane(k)) for k, start in enumerate(subscripts[first:]))
        return (*subscripts[:first], *moving)

    @property
    def last_subscripts(self) -> tuple[Expr, ...]:
        """Those of the last element that is moved."""
        if not self.lanes:
            return self.subscripts or ()
        return tuple(_at_last_lanes(expr, self.lanes) for expr in self.element_subscripts)

    @property
    def holder(self) -> Buffer | Value | None:
        """What users think of as its buffer: for a pool of bytes, the view."""
        return self.memref if self.part_size else self.buffer

    @property
    def cell_bytes(self) -> int | None:
        kind = self.buffer.type
        return self.part_size or (kind.element.bytes if kind else None)

    @property
    def only_cell(self) -> tuple[int, ...] | None:
        cell = tuple(ends[0] for ends in self.box if ends and ends[0] == ends[1])
        return cell if self.cells is not None and len(cell) == len(self.cells) else None


def are_apart(first: Access, second: Access) -> bool:
    """A quick test that two accesses to one buffer never meet: by their ranges, or by the GCD."""
    for a, b in zip(first.box, second.box):
        if a and b and (a[1] < b[0] or b[1] < a[0]):
            return True
    for axis, modulus, remainder in first.residues if second.residues else ():
        for other_axis, other_modulus, other_remainder in second.residues:
            if axis == other_axis and (remainder - other_remainder) % gcd(modulus, other_modulus):
                return True
    return False


def _comes_from_data(value: Value, depth: int = 0) -> bool:
    op = value.op
    if op is None:
        is_parameter = value.block is not None and value.unit.inner is not None
        return not is_parameter and not is_induction_variable(value)
    if depth > 4 or not is_pure(op):
        return True
    return any(_comes_from_data(use.value, depth + 1) for use in op.uses)


def allocation_depth(access: Access) -> int:
    """How many of the loops around the access give it another buffer in each iteration.

    Cells are comparable only within one iteration of those. Across them, local buffers never
    meet, and others may meet anywhere: the access then has `Doubt.ALIAS`.
    """
    value, buffer = access.buffer.value, access.buffer
    if value is None or buffer.origin is Origin.ARGUMENT:
        return 0
    return sum(not is_invariant(value, level.loop) for level in access.domain.levels)


def physical_cells(access: Access) -> tuple[Expr | None, ...]:
    """Coordinates in which two accesses to one buffer meet only if all are equal; None is any.

    They are `cells`, or the layout's results where that may give two subscripts one cell.
    """
    kind = access.buffer.type
    if kind is None:
        return ()
    cells = access.cells if access.cells is not None else (None,) * len(kind.shape or ())
    addresses = shared_addresses(kind)
    if addresses is None:
        return cells
    known: dict[Atom, Expr] = {axis: cell for axis, cell in enumerate(cells) if cell}
    return tuple(
        address.substitute(known.get) if known.keys() >= set(address.variables()) else None
        for address in addresses
    )


def _at_last_lanes(expr: Expr, lanes: tuple[Expr, ...]) -> Expr:
    return expr.substitute(lambda atom: lanes[atom.axis] - 1 if isinstance(atom, Lane) else None)


def is_plainly_in_bounds(access: Access) -> bool:
    """The usual case: one element, constant sizes, and subscripts whose intervals show it."""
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
    """Whether every subscript is proven to lie within the memref that the op names."""
    memref, subscripts, domain = access.memref, access.subscripts, access.domain
    if memref is None or subscripts is None:
        return False
    return is_plainly_in_bounds(access) or all(
        is_nonnegative(first, domain) and is_nonnegative(extent_of(memref, axis) - last - 1, domain)
        for axis, (first, last) in enumerate(zip(subscripts, access.last_subscripts))
    )


def _stays_in_row(access: Access, cell: Expr, extent: Expr) -> bool:
    """Given that the vector's first element is in the row, whether its last is."""
    if not any(isinstance(atom, Lane) for atom in cell.variables()):
        return True
    last = _at_last_lanes(cell, access.lanes)
    first = cell.substitute(lambda atom: constant(0) if isinstance(atom, Lane) else None)
    # The room after the first element is not negative, so it is at least its own remainder.
    modulus, room = congruence(extent - first - 1, access.domain)
    width = (last - first).as_constant
    if width is not None and (width == 0 or (modulus and width <= room)):
        return True
    return is_nonnegative(extent - last - 1, access.domain)


def _may_wrap(access: Access, cells: tuple[Expr, ...], kind: MemRef) -> bool:
    value = access.buffer.value
    return access.is_transfer and not all(
        _stays_in_row(access, cell, extent_of(value, axis) if value else constant(size or 0))
        for axis, (cell, size) in enumerate(zip(cells, kind.shape or ()))
        if axis
    )


def _cells_through(view: View, access: Access, memref: Value) -> tuple[Expr, ...]:
    cells = view.locate(access.element_subscripts)
    if view.width > 1:
        access.part_size = part_size(memref)
        access.parts = view.width // access.part_size
        if access.parts > 1:
            cells = (cells[0] + variable(Lane(len(access.lanes))) * access.part_size,)
            access.lanes += (constant(access.parts),)
    return cells


def _located(
    access: Access, memref: Value, subscripts: tuple[Expr, ...], lanes: tuple[Expr, ...]
) -> Access:
    domain, kind, view = access.domain, access.buffer.type, view_of(memref)
    access.subscripts, access.lanes = subscripts, lanes
    cells, ranges = _cells_through(view, access, memref), domain.ranges
    if access.lanes:
        counts = enumerate(access.lanes)
        ranges = ranges | {Lane(k): (0, n.const - 1) for k, n in counts if not n.terms}
    if view.cells:
        cells = tuple(cell.simplified(ranges) for cell in cells)
    if kind is None or len(cells) != len(kind.shape or ()):
        return access
    if not _has_known_layout(kind) and not has_assumed_layout(access.buffer):
        access.doubt = Doubt.LAYOUT
        return access
    if lanes and _may_wrap(access, cells, kind):
        access.doubt = Doubt.WRAP
        return access
    _set_cells(access, cells, ranges, has_layout=kind.layout is not None)
    return access


def _set_cells(
    access: Access, cells: tuple[Expr, ...], ranges: dict[Atom, Interval], has_layout: bool
) -> None:
    domain = access.domain
    known = tuple([cell if domain.is_modelled(cell) else None for cell in cells])
    access.cells, access.doubt = known, None
    if not all(known):
        values = filter(None, map(domain.varying_value, cells))
        varies = any(map(_comes_from_data, values))
        access.doubt = Doubt.DATA if varies else Doubt.SUBSCRIPT
    if access.buffer.origin is not Origin.LOCAL and allocation_depth(access) > domain.fixed:
        access.doubt = access.doubt or Doubt.ALIAS
    elif not has_layout:
        access.box = tuple(cell.interval(ranges) if cell else None for cell in known)
        found = ((axis, *congruence(cell, domain)) for axis, cell in enumerate(known) if cell)
        access.residues = tuple(residue for residue in found if residue[1] > 1)


def _has_known_layout(kind: MemRef) -> bool:
    layout = kind.layout_map
    return kind.layout is None or bool(layout and not has_opaque_symbols(layout))


def has_assumed_layout(buffer: Buffer) -> bool:
    """Whether only `assume-distinct-arguments` says that no two of its subscripts share a cell."""
    kind, value = buffer.type, buffer.value
    if kind is None or _has_known_layout(kind) or buffer.origin is not Origin.ARGUMENT:
        return False
    function = value.block.parent if value and value.block else None
    repeats = isinstance(kind.layout, Strided) and 0 in kind.layout.strides
    return bool(function and not repeats and has_distinct_arguments(function))


def _precise(op: Op, access: Access, memref: Value) -> Access:
    kind = memref.type
    if isinstance(op.data, Indexing):
        reference = op.data.references[0]
        kind, moved = reference.memref.type, access.moved_type
        assert isinstance(kind, MemRef)
        subscripts, lanes = tuple(map(compose, reference.exprs)), tuple[Expr, ...]()
        if has_trait(op, Trait.MOVES_VECTOR) and moved != kind.element:
            if not isinstance(moved, Vector) or len(moved.shape) > len(subscripts):
                return access
            lanes = tuple(map(constant, moved.shape))
        is_sound = kind.shape is not None and len(kind.shape) == len(subscripts)
        return _located(access, memref, subscripts, lanes) if is_sound else access
    if not isinstance(kind, MemRef) or kind.shape is None:
        return access
    lanes = tuple(extent_of(memref, axis) for axis in range(len(kind.shape)))
    if all(map(access.domain.is_modelled, lanes)):
        return _located(access, memref, (constant(0),) * len(lanes), lanes)
    return access


def redirected(access: Access, memref: Value) -> Access:
    """The load or store as it would be if it named another memref of the same shape."""
    fresh = Access(access.op, access.domain, view_of(memref).buffer, access.writes, memref)
    return _precise(access.op, fresh, memref)


def during(access: Access, outer: int) -> Access:
    """The access as it is within one iteration of the `outer` outermost loops around it.

    What those loops load or compute is then a parameter, so the result may be exact where the
    access is not. Compare it only with accesses in the same iteration of those loops.
    """
    if access.is_exact or not outer or access.memref is None or access.domain.fixed == outer:
        return access
    if effect_of(access.op) not in _PRECISE:
        return access
    known = access._during = access._during or {}
    if outer not in known:
        domain, memref = access.domain.during(outer), access.memref
        fresh = Access(access.op, domain, access.buffer, access.writes, memref)
        fresh = _precise(access.op, fresh, memref)
        is_same = (fresh.cells, fresh.doubt) == (access.cells, access.doubt)
        is_same &= domain.opaque_control is access.domain.opaque_control
        known[outer] = access if is_same else fresh
    return known[outer]


def _accesses_of(op: Op, domain: Domain) -> Iterator[Access]:
    effect = effect_of(op)
    if effect is Effect.NONE:
        return
    touched = touched_operands(op)
    has_unknown_effects = reaches_any_memory(op)
    if callee := callee_of(op):
        summary = summary_of(callee)
        has_unknown_effects = summary.has_unknown_effects
        for writes, targets in ((False, summary.reads), (True, summary.writes)):
            touched += [(op.uses[t].value, writes) for t in targets if isinstance(t, int)]
            shared = sorted((t for t in targets if isinstance(t, Buffer)), key=lambda t: t.name)
            yield from (Access(op, domain, target, writes) for target in shared)
    for memref, writes in touched:
        access = Access(op, domain, view_of(memref).buffer, writes, memref)
        yield _precise(op, access, memref) if effect in _PRECISE else access
    if has_unknown_effects:
        yield Access(op, domain, WORLD, False)
        yield Access(op, domain, WORLD, True)


@memoized
def accesses_by_frame(top: Op) -> dict[Block, list[Access]]:
    """A unit's accesses, in the order of the text.

    From outside, an op that holds frames of its own may touch any cell of what they touch.
    """
    domains = domains_in(top)
    own_frame = domains[top.block].frame
    frames: dict[Block, list[Access]] = {own_frame: []}

    def visit(op: Op, found: list[Access]) -> None:
        if op.unit is not top.unit:
            (_, outermost), *others = accesses_by_frame(op).items()
            found += outermost
            frames.update(others)
            return
        domain = domains[op.block]
        found += _accesses_of(op, domain)
        if not op.regions:
            return
        if is_transparent(op):
            for block in op.blocks():
                for inner in block.ops:
                    visit(inner, found)
            return
        seen = {(access.buffer, access.writes) for access in found if access.op is op}
        for block in op.blocks():
            inside = frames[block] = []
            for inner in block.ops:
                visit(inner, inside)
            for access in inside:
                if (access.buffer, access.writes) not in seen:
                    seen.add((access.buffer, access.writes))
                    found.append(Access(op, domain, access.buffer, access.writes))

    if not top.unit.inner:
        visit(top, frames[own_frame])
    return frames


def start_of(access: Access) -> int:
    op = access.op
    return op.unit.start + op.offset


def within(accesses: Sequence[Access], start: int, end: int) -> Sequence[Access]:
    first = bisect_left(accesses, start, key=start_of)
    return accesses[first : bisect_left(accesses, end, first, key=start_of)]


def accesses_in(op: Op) -> Sequence[Access]:
    """Those of the op and of all inside it, as its own frame sees them."""
    top = op.head
    accesses = accesses_by_frame(top)[domains_in(top)[op.block].frame]
    return accesses if op is top else within(accesses, op.start, op.end)


def accesses_during(op: Op) -> list[Access]:
    """Like `accesses_in`, for one run of the op: whatever is fixed while it runs is a parameter."""
    outer = len(domain_of(op).levels)
    return [during(access, outer) for access in accesses_in(op)]


def own_accesses(head: Op) -> Sequence[Access]:
    """Those of a unit, without those of its parts."""
    return () if head.unit.parts else all_accesses(head)


def all_accesses(top: Op) -> list[Access]:
    return [access for frame in accesses_by_frame(top).values() for access in frame]
