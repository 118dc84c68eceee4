"""Finds the cells that a load, a store or a copy touches, through its views."""

from __future__ import annotations

from affine_lsp.ir.affine import Atom, Expr, Interval, constant, variable
from affine_lsp.ir.memory.access import (
    Access,
    Doubt,
    Lane,
    allocation_depth,
    at_last_lanes,
)
from affine_lsp.ir.memory.buffers import Buffer, Origin, View, view_of
from affine_lsp.ir.memory.compose import MAX_INDEX, compose, extent_of
from affine_lsp.ir.memory.declarations import is_declared_injective
from affine_lsp.ir.memory.inequalities import congruence, is_nonnegative
from affine_lsp.ir.memory.injectivity import has_opaque_symbols
from affine_lsp.ir.memory.pools import part_size
from affine_lsp.ir.memory.trusted_strides import has_trusted_strides
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Indexing, Op, Value
from affine_lsp.ir.types import MemRef, Vector
from affine_lsp.ir.verifier.affine_rules import is_induction_variable

WITH_CELLS = (Effect.LOAD, Effect.STORE, Effect.COPY)


def _comes_from_data(value: Value, depth: int = 0) -> bool:
    op = value.op
    if op is None:
        is_parameter = value.block is not None and value.unit.inner is not None
        return not is_parameter and not is_induction_variable(value)
    if depth > 4 or not is_pure(op):
        return True
    return any(_comes_from_data(use.value, depth + 1) for use in op.uses)


def _stays_in_row(access: Access, cell: Expr, extent: Expr) -> bool:
    """Tells whether a vector's last element is in the row, given that its first is."""
    if not any(isinstance(atom, Lane) for atom in cell.variables()):
        return True
    last = at_last_lanes(cell, access.lanes)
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
    if not _has_known_layout(kind) and not has_trusted_strides(access.buffer):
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
    box = tuple([cell.interval(ranges) if cell else None for cell in known])
    if any(ends and max(-ends[0], ends[1]) > MAX_INDEX for ends in box):
        known, box = (None,) * len(cells), (None,) * len(cells)  # A subscript may wrap around.
    access.cells, access.doubt = known, None
    if not all(known):
        values = filter(None, map(domain.varying_value, cells))
        varies = any(map(_comes_from_data, values))
        access.doubt = Doubt.DATA if varies else Doubt.SUBSCRIPT
    if access.buffer.origin is not Origin.LOCAL and allocation_depth(access) > domain.fixed:
        access.doubt = access.doubt or Doubt.ALIAS
    elif not has_layout:
        access.box = box
        found = ((axis, *congruence(cell, domain)) for axis, cell in enumerate(known) if cell)
        access.residues = tuple(residue for residue in found if residue[1] > 1)


def _has_known_layout(kind: MemRef) -> bool:
    layout = kind.layout_map
    return kind.layout is None or bool(layout and not has_opaque_symbols(layout))


def has_assumed_layout(buffer: Buffer) -> bool:
    """Tells whether only an assumption says that no two of its subscripts share a cell."""
    return has_trusted_strides(buffer) and not is_declared_injective(buffer)


def with_cells(op: Op, access: Access, memref: Value) -> Access:
    """Fills in the subscripts and the cells of a load, a store or a copy, where they are known."""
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
    """Returns the access as it would be if it named another memref of the same shape."""
    fresh = Access(access.op, access.domain, view_of(memref).buffer, access.writes, memref)
    return with_cells(access.op, fresh, memref)


def during(access: Access, outer: int) -> Access:
    """Returns the access as it is within one iteration of the `outer` loops around it.

    What those loops load or compute is then a parameter, so the result may be exact where the
    access is not. Compare it only with accesses in the same iteration of those loops.
    """
    if access.is_exact or not outer or access.memref is None or access.domain.fixed == outer:
        return access
    if effect_of(access.op) not in WITH_CELLS:
        return access
    known = access._during = access._during or {}
    if outer not in known:
        domain, memref = access.domain.during(outer), access.memref
        fresh = Access(access.op, domain, access.buffer, access.writes, memref)
        fresh = with_cells(access.op, fresh, memref)
        is_same = (fresh.cells, fresh.doubt) == (access.cells, access.doubt)
        is_same &= domain.opaque_control is access.domain.opaque_control
        known[outer] = access if is_same else fresh
    return known[outer]
