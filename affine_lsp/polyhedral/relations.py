"""An access as a relation from its *events* to cells.

An event is an iteration together with a lane, so that an exact access touches one cell in each.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from functools import lru_cache

import islpy as isl

from affine_lsp.ir.affine import AffineMap, Atom, Expr, variable
from affine_lsp.ir.memory.accesses import Access, Doubt, Lane
from affine_lsp.ir.memory.buffers import Origin, has_opaque_symbols
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH, is_invariant
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef, Shape
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.expressions import IN, OUT, PARAM, SET, to_val
from affine_lsp.polyhedral.points import (
    Params,
    Points,
    function_of,
    points_of,
    positional,
    positions_of,
    universe,
)


@dataclass(frozen=True, slots=True, eq=False)
class AccessRelation:
    access: Access
    variables: tuple[Atom, ...]  # of an event: induction variables, then lanes
    depth: int  # how many are induction variables
    relation: isl.Map
    params: Params
    cell_doubt: Doubt | None
    # A buffer defined inside n loops is another in each iteration: its cells start with those n.
    allocation_depth: int = 0
    anchor: Op | None = None  # the loop at the start of whose body a planned edit puts the op
    is_final: bool = False  # stands for all that follows a planned edit
    _text: list[str] = field(default_factory=list, init=False)

    @property
    def text(self) -> str:
        """Equal for equal relations, so that a nest that is read again finds its old answers."""
        if not self._text:
            self._text.append(sys.intern(self.relation.to_str()))
        return self._text[0]

    @property
    def position(self) -> tuple[int, int]:
        """Orders the ops of one iteration."""
        start = sys.maxsize if self.is_final else self.access.op.start
        return (self.anchor.start, start + 1) if self.anchor else (start, 0)

    @property
    def doubt(self) -> Doubt | None:
        return self.cell_doubt or (Doubt.CONTROL if self.access.domain.opaque_control else None)

    @property
    def events(self) -> isl.Set:
        return self.relation.domain()

    def points(self, events: isl.Set) -> Points:
        return Points(self.variables, events, self.params)


@lru_cache(maxsize=256)
def _shared_cells(layout: AffineMap, shape: Shape) -> isl.Map | None:
    """From subscripts to addresses, if the layout sends two subscripts to one."""
    if has_opaque_symbols(layout):
        return None  # assumed not to, or the access would have no cells
    dims = range(layout.dims)
    unshifted = (e.substitute(lambda a: None if a in dims else Expr({})) for e in layout.results)
    function, inside = function_of(tuple(unshifted), layout.dims), universe(layout.dims)
    for axis, extent in enumerate(shape):
        inside = inside.lower_bound_val(SET, axis, to_val(0))
        if extent is not None:
            inside = inside.upper_bound_val(SET, axis, to_val(extent - 1))
    return None if function.intersect_domain(inside).is_injective() else function


def has_own_cells(kind: MemRef) -> bool:
    """Whether different subscripts name different cells."""
    layout = kind.layout_map
    return layout is None or _shared_cells(layout, kind.shape or ()) is None


def _allocation_depth(access: Access) -> int:
    value, buffer = access.buffer.value, access.buffer
    if value is None or buffer.origin is Origin.ARGUMENT:
        return 0
    return sum(not is_invariant(value, level.loop) for level in access.domain.levels)


def _wraps(relation: isl.Map, shape: Shape) -> bool:
    """Whether a vector runs past the end of its row, and so into the next."""
    cells = relation.range().drop_unused_params()
    if shape[-1] is None or cells.dim(PARAM):
        return False
    return not cells.lower_bound_val(SET, len(shape) - 1, to_val(shape[-1])).is_empty()


def events_of(access: Access) -> Points:
    if len(access.domain.levels) > MAX_LOOP_DEPTH:
        raise OutOfBudget(f"loops are nested deeper than the limit of {MAX_LOOP_DEPTH}")
    points = points_of(access.domain)
    if not access.lanes:
        return points
    lanes = [Lane(axis) for axis in range(len(access.lanes))]
    bounds = [
        (bound, False)
        for lane, count in zip(map(variable, lanes), access.lanes)
        for bound in (lane, count - lane - 1)
    ]
    return points.over([*points.variables, *lanes]).where((tuple(bounds),))


def _touch(access: Access) -> AccessRelation:
    events, kind = events_of(access), access.buffer.type
    positions, params = positions_of(events.variables), dict(events.params)
    shape, doubt = (kind.shape or ()) if kind else (), access.doubt
    cells = access.cells if access.cells is not None else (None,) * len(shape)
    exprs = tuple(cell and positional(cell, positions, params) for cell in cells)
    relation = function_of(exprs, len(positions)).intersect_domain(events.set)
    is_vector = access.is_transfer and access.lanes and len(shape) > 1
    if is_vector and not access.box and not doubt and _wraps(relation, shape):
        relation, doubt = isl.Map.from_domain(events.set).add_dims(OUT, len(shape)), Doubt.EFFECT
    if kind and (layout := kind.layout_map) and (shared := _shared_cells(layout, shape)):
        relation = relation.apply_range(shared)
    if allocation_depth := _allocation_depth(access):
        relation = with_allocation_depth(relation, 0, allocation_depth)
        if access.buffer.origin is not Origin.LOCAL:
            doubt = doubt or Doubt.ALIAS
    depth = len(access.domain.levels)
    return AccessRelation(
        access, events.variables, depth, relation, params, doubt, allocation_depth
    )


def with_allocation_depth(relation: isl.Map, old: int, new: int) -> isl.Map:
    relation = relation.insert_dims(OUT, old, new - old)
    for k in range(old, new):
        relation = relation.equate(IN, k, OUT, k)
    return relation


def relation_of(access: Access) -> AccessRelation:
    if access.touch is None:
        access.touch = _touch(access)
    touch: AccessRelation = access.touch
    return touch
