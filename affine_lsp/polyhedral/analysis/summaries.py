"""Puts relations in terms that can be shown: conditions, source iterations and footprints."""

from collections.abc import Sequence
from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.function.flows import EventPairs
from affine_lsp.polyhedral.model.op_relations import OpRelation, params_in, relation_of
from affine_lsp.polyhedral.relations.footprints import (
    cells_by_iteration,
    smallest_axis,
    subscripts_along,
)
from affine_lsp.polyhedral.sets.expressions import OUT, SET, from_aff, to_val
from affine_lsp.polyhedral.sets.extremes import lexmax, small_point, solved
from affine_lsp.polyhedral.sets.points import Params, Points

_MAX_COUNTED = 20_000  # A footprint that is no box is counted up to this many cells.
_MAX_PIECES = 3


def conditions_of(relation: OpRelation, events: isl.Set, params: Params) -> Cases:
    """Returns what has to hold for an event of the access to be one of `events`."""
    every = Points(relation.variables, relation.events, relation.params)
    return Points(relation.variables, events, relation.params | params).conditions(every)


@dataclass(frozen=True, slots=True)
class FlowPiece:
    """Says from which iteration of a write some events of a read get their values."""

    when: Cases  # Its variables are those of the reader.
    # This is the writer's iteration in the same variables, or None if it is not shown.
    iteration: tuple[Expr, ...] | None


def pieces_of(link: EventPairs) -> list[FlowPiece]:
    """Describes a flow of values as its reader sees it."""
    write, read = link.first, link.second
    params, lanes = link.params, len(write.variables) - write.depth
    function = link.pairs.reverse().project_out(OUT, write.depth, lanes).coalesce()
    whole = [FlowPiece(conditions_of(read, function.domain(), params), None)]
    if write.doubt or not read.has_known_cells or not function.is_single_valued():
        return whole
    if (formulas := solved(function)) is None:
        return whole
    parts: list[tuple[isl.Set, isl.MultiAff]] = []
    formulas.coalesce().foreach_piece(lambda s, f: parts.append((s, f)))
    if len(parts) > _MAX_PIECES:
        return whole
    pieces = []
    for events, affs in parts:
        exprs = (from_aff(affs.get_aff(k), read.variables, params) for k in range(write.depth))
        pieces.append(FlowPiece(conditions_of(read, events, params), tuple(exprs)))
    return pieces


@dataclass(frozen=True, slots=True)
class Footprint:
    """Counts the cells that some accesses touch."""

    cells: int | None  # It is None if the number depends on a symbol.
    is_exact: bool  # Otherwise it is an upper bound.


def _cells_of_first_iteration(cells: isl.Map) -> int | None:
    first = cells.domain()
    for k, value in enumerate(small_point(first)[1]):
        first = first.fix_val(SET, k, to_val(value))
    sample = cells.intersect_domain(first).range()
    return Points(tuple(range(sample.dim(SET))), sample, {}).count(_MAX_COUNTED)


def _has_one_shape(cells: isl.Map) -> bool:
    """Tells whether the cells of each iteration are those of any other, only shifted."""
    next_step()
    offsets = cells.sum(lexmax(cells).neg())
    return isl.Map.from_domain_and_range(offsets.domain(), offsets.range()).is_subset(offsets)


def footprint_of(accesses: Sequence[Access], outer: int) -> Footprint:
    """Counts the cells of one buffer that are touched in one iteration of the `outer` loops."""
    relations, kind = list(map(relation_of, accesses)), accesses[0].buffer.type
    spacing = accesses[0].part_size or 1  # In a pool of bytes, only every nth cell is an element.
    whole = kind.cells // spacing if kind and kind.cells is not None else None
    if not all(relation.has_known_cells for relation in relations):
        return Footprint(whole, False)
    first = relations[0]
    cells = cells_by_iteration(relations, outer)
    if first.allocation_depth:
        cells = cells.project_out(OUT, 0, first.allocation_depth).coalesce()
    if cells.is_empty():
        return Footprint(0, True)
    count = _cells_of_first_iteration(cells)
    is_sure = not any(relation.doubt for relation in relations)
    if count is not None and not outer:
        return Footprint(count, is_sure)
    bound = 1
    counters = first.variables[:outer]
    params = params_in(relations)
    for position in range(cells.dim(OUT)):
        axis = smallest_axis(subscripts_along(cells, position, counters, params))
        if axis is None:
            return Footprint(whole, False)
        bound *= -(-axis.size // spacing)
    return Footprint(bound, is_sure and bound == count and _has_one_shape(cells))
