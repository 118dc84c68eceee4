"""An access as a relation from its *events* to cells.

An event is an iteration together with a lane, so that an exact access touches one cell in each.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass, field

import islpy as isl

from affine_lsp.ir.affine import Atom, variable
from affine_lsp.ir.memory.access import Access, Doubt, Lane, allocation_depth, physical_cells
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH
from affine_lsp.polyhedral.budget import OutOfBudget, Shared, budget, spend
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import (
    Params,
    Points,
    function_of,
    points_of,
    positional,
    positions_of,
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
    _text: Shared[str] = field(default_factory=Shared, init=False)

    @property
    def text(self) -> str:
        """Equal for equal relations, so that a nest that is read again finds its old answers."""
        return self._text.get(lambda: sys.intern(self.relation.to_str()))

    @property
    def doubt(self) -> Doubt | None:
        return self.cell_doubt or (Doubt.CONTROL if self.access.domain.opaque_control else None)

    @property
    def events(self) -> isl.Set:
        return self.relation.domain()

    def points(self, events: isl.Set) -> Points:
        return Points(self.variables, events, self.params)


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


def _relation(access: Access) -> AccessRelation:
    events = events_of(access)
    positions, params = positions_of(events.variables), dict(events.params)
    exprs = tuple(cell and positional(cell, positions, params) for cell in physical_cells(access))
    relation = function_of(exprs, len(positions)).intersect_domain(events.set)
    born_in = allocation_depth(access)
    for k in range(born_in):
        relation = relation.insert_dims(OUT, k, 1).equate(IN, k, OUT, k)
    depth = len(access.domain.levels)
    return AccessRelation(access, events.variables, depth, relation, params, access.doubt, born_in)


def relation_of(access: Access) -> AccessRelation:
    spend(0)
    if access.relation is None:
        with budget():
            built = _relation(access)
        access.relation = built
    relation: AccessRelation = access.relation
    return relation
