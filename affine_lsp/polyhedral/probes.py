"""Answers what a step may ask of a scop, or of a schedule that is not proven yet."""

from collections.abc import Sequence
from itertools import product

from affine_lsp.polyhedral.budget import cached, next_step
from affine_lsp.polyhedral.legality.copies import Copy, copies_in
from affine_lsp.polyhedral.legality.places import place_schedule, runs_in
from affine_lsp.polyhedral.model.events import (
    Events,
    conflicts_in_order,
    exits_and_traps,
    may_conflict,
    params_of,
    points_in,
    references_in,
)
from affine_lsp.polyhedral.model.sizes import generalized, generalized_change
from affine_lsp.polyhedral.relations.conflicts import outer_pairs, races, same_cell
from affine_lsp.polyhedral.relations.footprints import (
    cells_by_iteration,
    is_one_subscript,
    smallest_axis,
    subscripts_along,
)
from affine_lsp.polyhedral.schedule import Axis, Change, Schedule, Storage
from affine_lsp.polyhedral.scop import IterationDomain, Loop, Scop, Statement, Variable
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import Points, all_points, points_where, with_values


def points_of_domain(scop: Scop, domain: IterationDomain) -> Points:
    return points_where(domain.variables, (*scop.context, *domain.conditions))


def meeting_iterations(first: Events, second: Events, depths: tuple[int, int]) -> Points:
    """Returns the iterations in which the two sites touch one cell.

    They are over the outer `depths[1]` of `second`, and then the outer `depths[0]` of `first`.
    """
    next_step()
    pairs = same_cell(second.relation, first.relation)
    pairs = pairs.project_out(IN, depths[1], len(second.variables) - depths[1])
    pairs = pairs.project_out(OUT, depths[0], len(first.variables) - depths[0])
    variables = (*second.variables[: depths[1]], *first.variables[: depths[0]])
    return points_in(first.scop, variables, pairs.wrap().flatten())


def distances_in(scop: Scop, loops: Sequence[Loop]) -> Points:
    """Returns the distances of all dependences in a perfect band that starts at the root."""
    variables = [loop.variable for loop in loops]
    depth = len(loops)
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
            distances |= points_in(scop, variables, outer_pairs(pairs, depth).deltas())
    return distances


def must_precede(
    scop: Scop, loop: Loop, first: Sequence[Statement], second: Sequence[Statement]
) -> bool:
    """Tells whether, in one run of the loop, one of `first` has to run before one of `second`."""
    references = product(references_in(scop, first), references_in(scop, second))
    events = [(a, b) for a, b in references if may_conflict(a, b)]
    events += exits_and_traps(scop, first, second)
    outer = len(loop.domain.variables)
    return any(conflicts_in_order(a, b, outer) is not None for a, b in events)


def stays_parallel(scop: Scop, change: Change, counter: Variable) -> bool:
    """Tells whether no two iterations of the counter's bands conflict, but in private buffers."""
    if found := generalized_change(scop, change):
        scop, change, _ = found
    return _stays_parallel(scop, change, counter)


@cached(256)
def _stays_parallel(scop: Scop, change: Change, counter: Variable) -> bool:
    private = {storage.buffer for storage in change.storage}
    shared = [c for c in _copies_under(scop, change.schedule, counter) if c.buffer not in private]
    return all(
        races(first.relation, second.relation, first.place.counters.index(counter)) is None
        for first, second in product(shared, repeat=2)
        if may_conflict(first.old, second.old)
    )


def is_parallel(scop: Scop, loop: Loop) -> bool:
    """Tells whether no two iterations of the loop conflict, as it stands."""
    found = generalized(scop)
    return _is_parallel(found[0] if found else scop, loop.number)


@cached(512)
def _is_parallel(scop: Scop, number: int) -> bool:
    loop = scop.loop(number)
    return all(
        races(first.relation, second.relation, len(loop.domain.variables)) is None
        for first, second in product(references_in(scop, scop.statements_in(loop.body)), repeat=2)
        if may_conflict(first, second)
    )


def _copies_under(scop: Scop, schedule: Schedule, counter: Variable) -> list[Copy]:
    runs = runs_in(place_schedule(scop, schedule))
    return [copy for run in runs if counter in run.counters for copy in copies_in(run)]


@cached(512)
def _subscripts_touched(
    scop: Scop, schedule: Schedule, buffer: int, counter: Variable
) -> list[Points | None]:
    """Returns, for each axis, the subscripts that an iteration of the counter's band touches.

    None stands for an axis on which it touches just one.
    """
    copies = [copy for copy in _copies_under(scop, schedule, counter) if copy.buffer == buffer]
    counters = copies[0].place.counters_through(counter)
    cells = cells_by_iteration((copy.relation for copy in copies), len(counters))
    axes: list[Points | None] = []
    for position in range(cells.dim(OUT)):
        next_step()
        subscripts = subscripts_along(cells, position, counters, params_of(scop))
        is_single = not subscripts.is_empty and is_one_subscript(subscripts)
        axes.append(None if is_single else subscripts)
    return axes


def smallest_storage(scop: Scop, schedule: Schedule, buffer: int, counter: Variable) -> Storage:
    """Returns a private buffer that holds just what one iteration of the counter's band touches."""
    if found := generalized_change(scop, Change(schedule)):
        general, change, sizes = found
        touched = [
            each and points_in(scop, each.variables, with_values(each.set, sizes.values))
            for each in _subscripts_touched(general, change.schedule, buffer, counter)
        ]
    else:
        touched = _subscripts_touched(scop, schedule, buffer, counter)
    axes: list[Axis | None] = []
    for subscripts, extent in zip(touched, scop.buffers[buffer].shape or ()):
        next_step()
        axis: Axis | None = Axis(1)
        if subscripts:
            axis = None if subscripts.is_empty else smallest_axis(subscripts)
        is_smaller = axis and (extent is None or axis.size < extent)
        axes.append(axis if is_smaller else None)
    return Storage(buffer, counter, tuple(axes))
