"""Questions that a proposer may ask of a scop, or of a schedule that is not proven yet."""

from collections.abc import Sequence
from itertools import product

from affine_lsp.ir.affine import variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.polyhedral.budget import cached, next_step
from affine_lsp.polyhedral.legality.events import (
    Copy,
    Events,
    cells_by_iteration,
    conflicts_in_order,
    line_along,
    may_meet,
    points_in,
    references_in,
    same_cell,
)
from affine_lsp.polyhedral.legality.ordering import race
from affine_lsp.polyhedral.legality.places import place_schedule
from affine_lsp.polyhedral.schedule import Axis, Change, Schedule, Storage
from affine_lsp.polyhedral.scop import Domain, Loop, Scop, Variable
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import Points, all_points, points_where, with_values
from affine_lsp.polyhedral.sizes import generalized, generalized_change


def points_of_domain(scop: Scop, domain: Domain) -> Points:
    return points_where(domain.variables, (*scop.context, *domain.conditions))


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


def _may_conflict(first: Events, second: Events) -> bool:
    return (first.reference.writes or second.reference.writes) and may_meet(first, second)


def stays_parallel(scop: Scop, change: Change, counter: Variable) -> bool:
    """Whether no two iterations of the counter's loops conflict, but in private buffers."""
    found = generalized_change(scop, change)
    return _stays_parallel(*(found[:2] if found else (scop, change)), counter)


@cached(256)
def _stays_parallel(scop: Scop, change: Change, counter: Variable) -> bool:
    private = {storage.buffer for storage in change.storage}
    copies = [
        copy
        for copy in _copies_under(scop, change.schedule, counter)
        if copy.old.reference.buffer not in private
    ]
    return not any(
        race(first, second, first.place.counters.index(counter))
        for first, second in product(copies, repeat=2)
        if _may_conflict(first.old, second.old)
    )


def is_parallel(scop: Scop, loop: Loop) -> bool:
    """Whether no two of its iterations conflict, as it stands."""
    found = generalized(scop)
    return _is_parallel(found[0] if found else scop, loop.number)


@cached(512)
def _is_parallel(scop: Scop, number: int) -> bool:
    loop = scop.loop(number)
    depth = len(loop.domain.variables)
    for first, second in product(references_in(scop, scop.statements_in(loop.body)), repeat=2):
        if _may_conflict(first, second):
            next_step()
            pairs = same_cell(first, second).order_lt(IN, depth, OUT, depth)
            for k in range(depth):
                pairs = pairs.equate(IN, k, OUT, k)
            if not pairs.is_empty():
                return False
    return True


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


def _copies_under(scop: Scop, schedule: Schedule, counter: Variable) -> Sequence[Copy]:
    runs = (run for place in place_schedule(scop, schedule) for run in place.runs())
    return [
        Copy(run, events)
        for run in runs
        if counter in run.counters
        for events in references_in(scop, run.statements)
    ]


def _lines_touched(scop: Scop, schedule: Schedule, buffer: int, counter: Variable) -> list[Points]:
    """For each axis, the subscripts that an iteration of the counter's loop touches."""
    copies = [c for c in _copies_under(scop, schedule, counter) if c.old.reference.buffer == buffer]
    counters = copies[0].place.counters[: copies[0].place.counters.index(counter) + 1]
    cells, lines = cells_by_iteration(copies, len(counters)), []
    for position in range(cells.dim(OUT)):
        next_step()
        line = line_along(cells, position).wrap().flatten()
        lines.append(points_in(scop, (*counters, Lane(position)), line))
    return lines


@cached(512)
def _general_lines(
    scop: Scop, schedule: Schedule, buffer: int, counter: Variable
) -> list[Points | None]:
    """None for an axis of which one cell is enough, at all sizes."""
    lines = _lines_touched(scop, schedule, buffer, counter)
    return [None if _is_one_cell(line) else line for line in lines]


def _is_one_cell(line: Points) -> bool:
    return not line.is_empty and line.is_determined_by(line.variables[:-1])


def smallest_storage(scop: Scop, schedule: Schedule, buffer: int, counter: Variable) -> Storage:
    """A private buffer that holds just what one iteration of the counter's loop touches."""
    lines: Sequence[Points | None]
    if found := generalized_change(scop, Change(schedule)):
        general, change, sizes = found
        lines = [
            line and points_in(scop, line.variables, with_values(line.set, sizes.values))
            for line in _general_lines(general, change.schedule, buffer, counter)
        ]
    else:
        lines = _lines_touched(scop, schedule, buffer, counter)
    axes = list[Axis | None]()
    for line, extent in zip(lines, scop.buffers[buffer].shape or ()):
        next_step()
        axis = _smallest_axis(line) if line else Axis(1)
        axes.append(axis if axis and (extent is None or axis.size < extent) else None)
    return Storage(buffer, counter, tuple(axes))
