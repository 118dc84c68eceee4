"""Gives an access of a file its access relation, over the file's own values.

A scop holds one nest, and names everything by position. These relations can be compared across the
nests of a function, and each is kept for as long as the text of its nest stays the same.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.access import Access, Doubt, Lane, allocation_depth, physical_cells
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH
from affine_lsp.ir.op_table import CONDITIONALS
from affine_lsp.polyhedral.budget import OutOfBudget, budget, spend
from affine_lsp.polyhedral.relations.access_relation import AccessRelation, lane_bounds
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import Params, Points, function_on, points_of


@dataclass(frozen=True, slots=True, eq=False)
class OpRelation(AccessRelation):
    """An op's access relation also knows whether its cells or its runs are in doubt.

    It has no `position`, which an edit above would change. The op knows where it stands.
    """

    access: Access
    variables: tuple[Atom, ...]  # These are the coordinates of an event.
    params: Params
    # A buffer defined inside n loops is another in each iteration: its cells start with those n.
    allocation_depth: int

    @property
    def doubt(self) -> Doubt | None:
        return self.access.doubt or (Doubt.CONTROL if self.access.domain.opaque_control else None)

    @property
    def has_known_cells(self) -> bool:
        return not self.access.doubt

    def runs_before(self, other: AccessRelation) -> bool:
        assert isinstance(other, OpRelation)
        first, second = self.access, other.access
        return first.op.start < second.op.start and not _exclude_each_other(first, second)

    def comparable_depth(self, other: AccessRelation) -> int | None:
        assert isinstance(other, OpRelation)
        if self.buffer != other.buffer or self.allocation_depth != other.allocation_depth:
            return None
        # Local buffers of two iterations never overlap, but two that were chosen at run time may.
        is_chosen = self.access.buffer.origin is not Origin.LOCAL and self.access.doubt
        return self.allocation_depth if is_chosen else 0

    def certain_depth(self, other: AccessRelation) -> int | None:
        assert isinstance(other, OpRelation)
        domain = self.access.domain
        control = domain.opaque_control
        if control is None:
            return 0
        # Under control that is not modelled, it is sure to run only when an op beside it does.
        if not control.contains(other.access.op):
            return None
        return sum(level.loop.start <= control.start for level in domain.levels)


def _exclude_each_other(first: Access, second: Access) -> bool:
    """Tells whether one iteration never runs both, though their domains do not say so."""
    if second.domain.opaque_control and first.op.regions and first.op.contains(second.op):
        return True  # The first stands for all the arms of a conditional.
    if not (first.domain.opaque_control and second.domain.opaque_control):
        return False
    inner = first.op
    for parent in first.op.ancestors():
        if parent.contains(second.op):
            return parent.name in CONDITIONALS and not second.op.ancestor_in(inner.block)
        inner = parent
    return False


def doubt_between(first: OpRelation, second: OpRelation) -> Doubt | None:
    """Returns why the conflicts of the two may not be real, if there is a reason."""
    return first.doubt or second.doubt or (Doubt.ALIAS if first.buffer != second.buffer else None)


def params_in(relations: Iterable[OpRelation]) -> Params:
    return {name: atom for relation in relations for name, atom in relation.params.items()}


def event_points(access: Access) -> Points:
    """Returns the events of an access."""
    if len(access.domain.levels) > MAX_LOOP_DEPTH:
        raise OutOfBudget(f"loops are nested deeper than the limit of {MAX_LOOP_DEPTH}")
    points = points_of(access.domain)
    if not access.lanes:
        return points
    lanes = map(Lane, range(len(access.lanes)))
    return points.over([*points.variables, *lanes]).where(lane_bounds(access.lanes))


def _relation(access: Access) -> OpRelation:
    events = event_points(access)
    params = dict(events.params)
    cells = function_on(physical_cells(access), events.variables, params)
    cells = cells.intersect_domain(events.set)
    depth = allocation_depth(access)
    for k in range(depth):
        cells = cells.insert_dims(OUT, k, 1).equate(IN, k, OUT, k)
    loops = tuple(access.domain.variables)
    return OpRelation(cells, access.buffer, loops, (), access, events.variables, params, depth)


def relation_of(access: Access) -> OpRelation:
    """Returns an access's relation, which is built once and kept with the access."""
    spend(0)
    if access.relation is None:
        with budget():
            built = _relation(access)
        access.relation = built
    relation: OpRelation = access.relation
    return relation
