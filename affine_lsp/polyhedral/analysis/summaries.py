"""Relations put in terms that can be shown: conditions, source iterations and footprints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.memory.access import Access, Lane
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.analysis.dataflow import EventPairs
from affine_lsp.polyhedral.analysis.relations import AccessRelation, relation_of
from affine_lsp.polyhedral.analysis.witnesses import small_point
from affine_lsp.polyhedral.sets.expressions import IN, OUT, SET, from_aff, to_val
from affine_lsp.polyhedral.sets.points import Params, Points

_MAX_COUNTED = 20_000


def conditions_of(relation: AccessRelation, events: isl.Set, params: Params) -> Cases:
    """When an event of the access is one of `events`."""
    return Points(relation.variables, events, relation.params | params).conditions(
        relation.points(relation.events)
    )


@dataclass(frozen=True, slots=True)
class Piece:
    when: Cases  # over the reader's variables
    iteration: tuple[Expr, ...] | None  # the writer's, over them too


def pieces_of(link: EventPairs) -> list[Piece]:
    """A flow of values, seen from the reader."""
    write, read = link.first, link.second
    params, lanes = link.params, len(write.variables) - write.depth
    function = link.pairs.reverse().project_out(OUT, write.depth, lanes).coalesce()
    whole = [Piece(conditions_of(read, function.domain(), params), None)]
    if write.doubt or read.cell_doubt or not function.is_single_valued():
        return whole
    parts: list[tuple[isl.Set, isl.MultiAff]] = []
    function.lexmin_pw_multi_aff().coalesce().foreach_piece(lambda s, f: parts.append((s, f)))
    pieces = []
    for events, affs in parts:
        exprs = (from_aff(affs.get_aff(k), read.variables, params) for k in range(write.depth))
        pieces.append(Piece(conditions_of(read, events, params), tuple(exprs)))
    return pieces if len(pieces) <= 3 else whole


def _cells_by_iteration(relations: Sequence[AccessRelation], depth: int) -> isl.Map:
    """From the first `depth` variables, which the relations share, to their cells."""
    parts = (
        t.relation.project_out(IN, depth, len(t.variables) - depth).project_out(
            OUT, 0, t.allocation_depth
        )
        for t in relations
    )
    return reduce(isl.Map.union, parts).coalesce()


def _width(cells: Points) -> int | None:
    """How many consecutive values hold the last variable, given the others."""
    if cells.is_determined_by(cells.variables[:-1]):
        return 1
    offsets = (variable(cells.variables[-1]) - start for start in cells.extremes(highest=False))
    ranges = filter(None, map(cells.range_of, offsets))
    return min((high - low + 1 for low, high in ranges), default=None)


def _widths(relations: Sequence[AccessRelation], depth: int) -> list[int | None]:
    """Of what one iteration touches along each axis of a buffer; None where no constant fits."""
    cells = _cells_by_iteration(relations, depth)
    params = {name: atom for relation in relations for name, atom in relation.params.items()}
    rank, widths = cells.dim(OUT), list[int | None]()
    for axis in range(rank):
        line = cells.project_out(OUT, axis + 1, rank - axis - 1).project_out(OUT, 0, axis)
        variables = (*relations[0].variables[:depth], Lane(axis))
        widths.append(_width(Points(variables, line.wrap().flatten(), params)))
    return widths


@dataclass(frozen=True, slots=True)
class Footprint:
    cells: int | None  # None if it depends on a symbol
    is_exact: bool  # or else an upper bound


def footprint_of(accesses: Sequence[Access], outer: int) -> Footprint:
    """Of accesses to one buffer, in one iteration of the `outer` loops around them."""
    relations, kind = list(map(relation_of, accesses)), accesses[0].buffer.type
    whole, spacing = kind.cells if kind else None, accesses[0].part_size or 1
    whole = whole and whole // spacing
    if any(relation.cell_doubt for relation in relations):
        return Footprint(whole, False)
    cells = _cells_by_iteration(relations, outer)
    if cells.is_empty():
        return Footprint(0, True)
    first = cells.domain()
    for k, value in enumerate(small_point(first)[1]):
        first = first.fix_val(SET, k, to_val(value))
    sample = cells.intersect_domain(first).range()
    count = Points(tuple(range(sample.dim(SET))), sample, {}).count(_MAX_COUNTED)
    is_sure = not any(relation.doubt for relation in relations)
    if count is not None and not outer:
        return Footprint(count, is_sure)
    sizes = [width and -(-width // spacing) for width in _widths(relations, outer)]
    if None in sizes:
        return Footprint(whole, False)
    bound = reduce(lambda product, size: product * (size or 0), sizes, 1)
    return Footprint(bound, is_sure and bound == count)
