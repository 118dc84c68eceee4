"""Questions that a proposer may ask of a scop, or of a schedule that is not proven yet."""

from collections.abc import Sequence
from itertools import product

from affine_lsp.ir.affine import variable
from affine_lsp.ir.memory.accesses import Lane
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.events import (
    Copy,
    Events,
    cells_by_iteration,
    conflicts_in_order,
    line_along,
    points_in,
    references_in,
    same_cell,
)
from affine_lsp.polyhedral.legality.places import place_schedule
from affine_lsp.polyhedral.schedule import Axis, Schedule, Storage
from affine_lsp.polyhedral.scop import Domain, Loop, Scop, Variable
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import Points, all_points


def points_of_domain(scop: Scop, domain: Domain) -> Points:
    return all_points(domain.variables).where_all((*scop.context, *domain.conditions))


def meeting_iterations(first: Events, second: Events, depths: tuple[int, int]) -> Points:
    """Where the two touch one cell: over the first `depths` variables of `second`, then `first`."""
    next_step()
    pairs = same_cell(second, first)
    pairs = pairs.project_out(IN, depths[1], len(second.variables) - depths[1])
    pairs = pairs.project_out(OUT, depths[0], len(first.variables) - depths[0])
    variables = (*second.variables[: depths[1]], *first.variables[: depths[0]])
    return points_in(first.scop, variables, pairs.wrap().flatten())


def distances_in(scop: Scop, loops: Sequence[Loop]) -> Points:
    """Of all dependences inside a perfect band that starts at the root, over its variables."""
    variables, depth = [loop.variable for loop in loops], len(loops)
    inside = [
        e
        for e in references_in(scop, scop.statements_in(scop.roots))
        if len(e.statement.domain.variables) >= depth
    ]
    distances = all_points(variables).where(())
    for source, sink in product(inside, repeat=2):
        is_conflict = source.reference.writes or sink.reference.writes
        if is_conflict and (pairs := conflicts_in_order(source, sink)) is not None:
            next_step()
            for side in (IN, OUT):
                pairs = pairs.project_out(side, depth, pairs.dim(side) - depth)
            distances |= points_in(scop, variables, pairs.deltas())
    return distances


def _smallest_axis(cells: Points) -> Axis | None:
    """One that holds the values of the last variable, given the others."""
    if cells.is_empty:
        return None
    if cells.is_determined_by(cells.variables[:-1]):
        return Axis(1)
    axes = [
        Axis(ends[1] - ends[0] + 1, start + ends[0])
        for start in cells.extremes(highest=False)
        if (ends := cells.range_of(variable(cells.variables[-1]) - start))
    ]
    return min(axes, key=lambda axis: axis.size, default=None)


def _copies_under(scop: Scop, schedule: Schedule, buffer: int, counter: Variable) -> Sequence[Copy]:
    runs = (run for place in place_schedule(scop, schedule) for run in place.runs())
    return [
        Copy(run, events)
        for run in runs
        if counter in run.counters
        for events in references_in(scop, run.statements)
        if events.reference.buffer == buffer
    ]


def smallest_storage(scop: Scop, schedule: Schedule, buffer: int, counter: Variable) -> Storage:
    """A private buffer that holds just what one iteration of the counter's loop touches."""
    copies, axes = _copies_under(scop, schedule, buffer, counter), list[Axis | None]()
    counters = copies[0].place.counters[: copies[0].place.counters.index(counter) + 1]
    cells = cells_by_iteration(copies, len(counters))
    for position, extent in enumerate(scop.buffers[buffer].shape or ()):
        next_step()
        line = line_along(cells, position).wrap().flatten()
        axis = _smallest_axis(points_in(scop, (*counters, Lane(position)), line))
        axes.append(axis if axis and (extent is None or axis.size < extent) else None)
    return Storage(buffer, counter, tuple(axes))
