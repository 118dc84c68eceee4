"""Finds the cells that one iteration of some loops touches, and a box that holds them."""

from collections.abc import Iterable, Sequence
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import Atom, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.polyhedral.relations.access_relation import AccessRelation
from affine_lsp.polyhedral.schedule import Axis
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import Params, Points


def cells_by_iteration(relations: Iterable[AccessRelation], depth: int) -> isl.Map:
    """Maps the `depth` outermost counters, which the accesses share, to the cells they touch."""
    maps = (each.map.project_out(IN, depth, each.map.dim(IN) - depth) for each in relations)
    return reduce(isl.Map.union, maps).coalesce()


def subscripts_along(cells: isl.Map, axis: int, counters: Sequence[Atom], params: Params) -> Points:
    """Returns the points made of an iteration's counters and a subscript that it has on `axis`."""
    own = cells.project_out(OUT, axis + 1, cells.dim(OUT) - axis - 1).project_out(OUT, 0, axis)
    return Points((*counters, Lane(axis)), own.wrap().flatten(), params)


def is_one_subscript(subscripts: Points) -> bool:
    """Tells whether no iteration has more than one of the `subscripts_along` an axis."""
    return subscripts.is_determined_by(subscripts.variables[:-1])


def smallest_axis(subscripts: Points) -> Axis | None:
    """Returns the shortest stretch of a constant size that holds each iteration's subscripts."""
    if is_one_subscript(subscripts):
        return Axis(1)
    subscript, axes = variable(subscripts.variables[-1]), []
    for start in subscripts.extremes(highest=False):
        if offsets := subscripts.range_of(subscript - start):
            low, high = offsets
            axes.append(Axis(high - low + 1, start + low))
    return min(axes, key=lambda axis: axis.size, default=None)
