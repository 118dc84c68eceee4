"""Finds when a change would run the iterations of a window, whether or not it is legal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memory.domains import Level, domain_of
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.copies import Copy
from affine_lsp.polyhedral.legality.places import place_schedule, runs_in
from affine_lsp.polyhedral.model.events import Site, events_of
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.pictures.windows import SIDE, Point, Window, at_values, enumerated
from affine_lsp.polyhedral.schedule import Change
from affine_lsp.polyhedral.scop import Parameter
from affine_lsp.polyhedral.sets.expressions import IN, OUT, PARAM, to_val
from affine_lsp.polyhedral.sets.extremes import least
from affine_lsp.polyhedral.sets.points import function_on


@dataclass(frozen=True)
class NewOrder:
    """Holds the copies that a change makes of each statement, whose times give its order."""

    region: ScopRegion
    # Each statement has its copies, in the order of the old text.
    copies: Mapping[Op, Sequence[Copy]]
    length: int  # The longest time has this many coordinates.

    @property
    def outer_depth(self) -> int:
        return len(domain_of(self.region.roots[0]).levels)


def _time_of(copy: Copy) -> list[Expr]:
    """Returns a copy's time: positions in the new text and counters by turns, outermost first."""
    time = []
    for enclosing in copy.place.bands:
        time += [constant(enclosing.serial), enclosing.band.counter.expr]
    time.append(constant(copy.place.serial))
    for inner in copy.inner_variables:
        time += [constant(inner.loop), inner.expr]
    return [*time, constant(copy.old.site.statement)]


def new_order_of(region: ScopRegion, change: Change) -> NewOrder:
    copies: dict[Op, list[Copy]] = {}
    for run in runs_in(place_schedule(region.scop, change.schedule)):
        for statement in run.statements:
            op = region.ops[statement.number]
            if region.numbers.get(op) == statement.number:
                events = events_of(region.scop, Site(statement.number))
                copies.setdefault(op, []).append(Copy(run, events))
    length = max((len(_time_of(copy)) for own in copies.values() for copy in own), default=0)
    return NewOrder(region, dict(sorted(copies.items(), key=lambda it: it[0].start)), length)


def _by_old_iteration(copy: Copy, exprs: Sequence[Expr]) -> isl.Map:
    next_step()
    return copy.origin.reverse().apply_range(function_on(exprs, copy.variables))


def _times(order: NewOrder, op: Op, fixed: Mapping[Atom, int]) -> isl.Map:
    """Maps the op's iterations, with the loops around the region, to their new times."""
    padding = [constant(0)] * order.length
    pieces = (
        _by_old_iteration(copy, [*_time_of(copy), *padding][: order.length])
        for copy in order.copies[op]
    )
    parameters = (atom for atom in order.region.atoms if isinstance(atom, Parameter))
    values = {f"n{each.number}": fixed.get(order.region.atoms[each], 0) for each in parameters}
    times = at_values(reduce(isl.Map.union, pieces).wrap(), values).unwrap()
    return times.insert_dims(IN, 0, order.outer_depth)


def _tile_depths(copy: Copy) -> list[int]:
    return [depth for depth, counter in enumerate(copy.place.counters) if counter.counts_tiles]


def _representative(order: NewOrder, level: Level) -> Op | None:
    """Returns the first of a loop's deepest statements, whose times stand for the loop's."""
    inside = (op for op in order.copies if level.loop.contains(op))
    return max(inside, key=lambda op: len(domain_of(op).levels), default=None)


def starts_across_tiles(
    order: NewOrder, levels: Sequence[Level], axes: Sequence[int]
) -> dict[int, int]:
    """Returns where a window has to start to show the corner at which the first tiles meet."""
    op = _representative(order, levels[axes[-1]])
    if op is None or not (depths := _tile_depths(copy := order.copies[op][0])):
        return {}
    tiles = _by_old_iteration(copy, [copy.place.counters[depth].expr for depth in depths])
    for k in range(tiles.dim(PARAM)):
        tiles = tiles.wrap().lower_bound_val(PARAM, k, to_val(0)).unwrap()
    starts, variables = {}, copy.old.variables
    for axis in axes:
        next_step()
        k, step = axis - order.outer_depth, levels[axis].dim.step.const
        moved = [variable(atom) for atom in variables]
        moved[k] += step
        crossings = tiles.lex_lt_map(tiles).intersect(function_on(moved, variables))
        first, border = least(tiles.domain(), k), least(crossings.range(), k)
        if first is not None and border is not None and border - first >= (SIDE - 1) * step:
            starts[axis] = border - SIDE // 2 * step
        if first is not None:
            # The borders of skewed tiles slant, so the next axis looks at the middle of this one.
            middle = tiles.fix_val(IN, k, to_val(starts.get(axis, first) + SIDE // 2 * step))
            tiles = tiles if middle.is_empty() else middle
    return starts


def ranks_and_tiles(order: NewOrder, window: Window) -> dict[Point, tuple[int, Point]]:
    """Returns, for each point, how many others would start before it, and its tile's counters."""
    size, found = len(window.levels), list[tuple[Point, Point, Point]]()
    for level, iterations in window.siblings.items():
        if op := _representative(order, level):
            times, depths = _times(order, op, window.fixed), _tile_depths(order.copies[op][0])
            times = times.project_out(IN, size, times.dim(IN) - size)
            for iteration in enumerated(iterations):
                next_step()
                own = times
                for k, value in enumerate(iteration):
                    own = own.fix_val(IN, k, to_val(value))
                for time in enumerated(own.range().lexmin()):
                    tile = tuple(time[2 * depth + 1] for depth in depths)
                    found.append((time, window.point(level, iteration), tile))
    return {point: (rank, tile) for rank, (_, point, tile) in enumerate(sorted(found))}


def flipped_pairs(
    order: NewOrder, window: Window, dependence: Dependence, pairs: isl.Map
) -> isl.Map:
    """Returns those of the pairs whose sink would run first, or at the same time as its source."""
    source, sink = dependence.source.op, dependence.sink.op
    if source not in order.copies or sink not in order.copies:
        return isl.Map.empty(pairs.get_space())
    first, second = (_times(order, op, window.fixed) for op in (source, sink))
    first = first.add_dims(IN, pairs.dim(IN) - first.dim(IN)).intersect_domain(pairs.domain())
    second = second.add_dims(IN, pairs.dim(OUT) - second.dim(IN)).intersect_domain(pairs.range())
    bands = order.copies[source][0].place.bands
    parallel = {2 * depth + 1 for depth, place in enumerate(bands) if place.band.is_parallel}
    # Each pair of events, with its two times: the first position in which they differ decides.
    tied = first.product(second).intersect_domain(pairs.wrap()).flatten_range().wrap()
    flipped, start = isl.Set.empty(tied.get_space()), pairs.dim(IN) + pairs.dim(OUT)
    for k in range(order.length):
        next_step()
        both = isl.Map.from_range(tied)
        mine, theirs = start + k, start + order.length + k
        flipped = flipped.union(both.order_gt(OUT, mine, OUT, theirs).range())
        if k in parallel:
            flipped = flipped.union(both.order_lt(OUT, mine, OUT, theirs).range())
        tied = both.equate(OUT, mine, OUT, theirs).range()
    return flipped.unwrap().domain().unwrap()
