"""Picks a *window*: a few iterations of one or two loops, with the dependences among them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.domains import Level, body_domain
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.model.op_relations import relation_of
from affine_lsp.polyhedral.relations.conflicts import outer_pairs
from affine_lsp.polyhedral.sets.expressions import IN, OUT, PARAM, SET, to_int, to_val
from affine_lsp.polyhedral.sets.extremes import least, small_point
from affine_lsp.polyhedral.sets.points import Points, points_of, universe

SIDE = 6
MAX_SIBLINGS = 4
Point = tuple[int, ...]  # the values of the axes and, where there are siblings, the number of one


@dataclass(frozen=True, order=True)
class Arrow:
    """Joins two points of a window that a dependence orders."""

    source: Point
    sink: Point
    dependence: int  # its place among those that the window was given


@dataclass(frozen=True)
class Window:
    """Holds the points to draw. Each is an iteration of the last axis, with all inside it.

    Sibling loops that walk a buffer as the last axis does are drawn along that axis too.
    """

    levels: tuple[Level, ...]  # down to the last axis
    axes: tuple[int, ...]  # places in `levels`, outer first
    fixed: Mapping[Atom, int]  # symbols, and the other loops around the last axis
    symbols: Mapping[str, int]  # by their names in isl
    siblings: Mapping[Level, isl.Set]  # the iterations shown of each, in the order of the text

    def at_symbols(self, pairs: isl.Map) -> isl.Map:
        return at_values(pairs.wrap(), self.symbols).unwrap()

    def sibling_of(self, access: Access) -> Level | None:
        level = _level_of(access, len(self.levels) - 1)
        return level if level in self.siblings else None

    def events_of(self, level: Level, size: int) -> isl.Set:
        """Returns the events of `size` coordinates that fall on the points of one sibling."""
        return self.siblings[level].add_dims(SET, size - len(self.levels))

    def point(self, level: Level, iteration: Sequence[int]) -> Point:
        values = tuple(iteration[axis] for axis in self.axes)
        return (*values, list(self.siblings).index(level)) if len(self.siblings) > 1 else values

    def points(self) -> list[Point]:
        return sorted(
            self.point(level, iteration)
            for level, iterations in self.siblings.items()
            for iteration in enumerated(iterations)
        )


def _level_of(access: Access, depth: int) -> Level | None:
    levels = access.domain.levels
    return levels[depth] if depth < len(levels) else None


def _iterations(level: Level) -> Points:
    levels = body_domain(level.loop).levels
    variables = [outer.variable for outer in levels[: levels.index(level) + 1]]
    return points_of(body_domain(level.loop)).over(variables)


def _walk_one_axis(dependence: Dependence, first: Level, second: Level) -> bool:
    """Tells whether the source's loop and the sink's move along one axis of their buffer."""
    return any(
        mine and theirs and first.variable in mine.variables()
        for mine, theirs in zip(dependence.source.cells or (), dependence.sink.cells or ())
        if theirs and second.variable in theirs.variables()
    )


def _siblings(
    levels: Sequence[Level], axes: Sequence[int], dependences: Sequence[Dependence]
) -> list[Level]:
    """Returns the last axis, and the nearest loops beside it that it exchanges cells with."""
    own, found = levels[axes[-1]], {levels[axes[-1]]}
    for dependence in dependences if len(axes) == 2 else ():
        first, second = (_level_of(end, axes[1]) for end in (dependence.source, dependence.sink))
        is_beside = first and second and own in (first, second) and dependence.shared > axes[0]
        if first and second and is_beside and _walk_one_axis(dependence, first, second):
            alike = (at for at in (first, second) if at.dim.step == own.dim.step)
            found |= {at for at in alike if not body_domain(at.loop).opaque_control}
    nearest = sorted(found, key=lambda at: (abs(at.loop.start - own.loop.start), at.loop.start))
    return sorted(nearest[:MAX_SIBLINGS], key=lambda level: level.loop.start)


def window_of(
    levels: Sequence[Level],
    axes: Sequence[int],
    dependences: Sequence[Dependence],
    starts: Mapping[int, int] | None = None,
) -> Window | None:
    """Returns the window that shows the most, or None if no iteration runs.

    `axes` are places in `levels`, outer first, of loops with known bounds. Each is shown from its
    first value, or from the one in `starts`.
    """
    size = axes[-1] + 1
    own = levels[size - 1]
    spaces = {level: _iterations(level) for level in _siblings(levels, axes, dependences)}
    space = spaces[own].set
    for axis, start in (starts or {}).items():
        space = space.lower_bound_val(SET, axis, to_val(start))
    if space.is_empty():
        return None
    inside = [
        d
        for d in dependences
        if _level_of(d.source, size - 1) is own is _level_of(d.sink, size - 1)
    ]
    carried = [dependence for dependence in inside if dependence.depth - 1 in axes]
    chosen, values = small_point(_telling_slices(space, levels, axes, carried))
    symbols = _symbols_that_matter(spaces.values(), inside, carried)
    held = dict(zip((k for k in range(size) if k not in axes), values))
    fixed = {atom: chosen.get(name, 0) for name, atom in symbols.items()}
    fixed |= {levels[k].variable: value for k, value in held.items()}
    box = _first_box(at_values(space, chosen), held, axes, len(spaces))
    shown = {level: at_values(each.set, chosen).intersect(box) for level, each in spaces.items()}
    siblings = {level: points for level, points in shown.items() if not points.is_empty()}
    return Window(tuple(levels[:size]), tuple(axes), fixed, chosen, siblings)


def _symbols_that_matter(
    spaces: Collection[Points], inside: Sequence[Dependence], carried: Sequence[Dependence]
) -> dict[str, Atom]:
    """Returns those on which the points or the arrows depend, by their names in isl."""
    params = {name: atom for each in spaces for name, atom in each.params.items()}
    for dependence in inside:
        params |= relation_of(dependence.source).params | relation_of(dependence.sink).params
    sets = (*(each.set for each in spaces), *(d.pairs.wrap() for d in carried))
    used = set[str]().union(*map(_symbols, sets))
    return {name: atom for name, atom in params.items() if name in used}


def _first_box(
    space: isl.Set, held: Mapping[int, int], axes: Sequence[int], siblings: int
) -> isl.Set:
    """Returns the box around the first iterations. Sibling loops share its rows."""
    box = universe(space.dim(SET))
    for k, value in held.items():
        box = box.fix_val(SET, k, to_val(value))
    for axis in axes:
        count = SIDE if axis == axes[-1] else max(SIDE // siblings, 2)
        box = box.intersect(_first_values(space.intersect(box), axis, count))
    return box


def _symbols(points: isl.Set) -> set[str]:
    points = points.drop_unused_params()
    return {points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))}


def _telling_slices(
    space: isl.Set, levels: Sequence[Level], axes: Sequence[int], carried: Sequence[Dependence]
) -> isl.Set:
    """Returns the values of symbols and other loops that fill the window, and show most in it."""
    size = space.dim(SET)

    def slices(pairs: isl.Map) -> isl.Set:
        for k in set(range(size)).difference(axes):
            pairs = pairs.equate(IN, k, OUT, k)
        found = pairs.domain()
        for axis in reversed(axes):
            found = found.project_out(SET, axis, 1)
        return found

    every = isl.Map.from_domain_and_range(space, space)
    wishes = []
    for count in (1, SIDE // 2, SIDE - 1):
        for axis in axes:
            reach = to_val(count * (levels[axis].dim.step.as_constant or 1))
            far = universe(size).lower_bound_val(SET, axis, reach)
            wishes.append(
                every.intersect(every.deltas_map().intersect_range(far).domain().unwrap())
            )
    for pairs in (outer_pairs(dependence.pairs, size) for dependence in carried):
        next_step()
        natural = pairs.wrap()
        for k in range(natural.dim(PARAM)):
            natural = natural.lower_bound_val(PARAM, k, to_val(0))
        wishes.append(natural.unwrap())  # negative symbols would show more, but are seldom meant
    best = slices(every)
    for wish in wishes:
        next_step()
        if not (narrower := best.intersect(slices(wish))).is_empty():
            best = narrower.coalesce()
    return best


def at_values(points: isl.Set, symbols: Mapping[str, int]) -> isl.Set:
    """Fixes and drops the parameters. One that is not among `symbols` is 0."""
    count = points.dim(PARAM)
    for k in range(count):
        value = symbols.get(points.get_dim_name(PARAM, k) or "", 0)
        points = points.fix_val(PARAM, k, to_val(value))
    return points.project_out(PARAM, 0, count)


def _first_values(points: isl.Set, axis: int, count: int) -> isl.Set:
    """Returns the slab of the whole space in which `axis` has its first values among `points`."""
    values: list[int] = []
    while len(values) < count and (value := least(points, axis)) is not None:
        next_step()
        values.append(value)
        points = points.lower_bound_val(SET, axis, to_val(value + 1))
    slab = universe(points.dim(SET)).lower_bound_val(SET, axis, to_val(values[0]))
    return slab.upper_bound_val(SET, axis, to_val(values[-1]))


def enumerated(points: isl.Set) -> list[Point]:
    """Enumerates a small set, a step for each piece of it."""
    found: set[Point] = set()
    dims = range(points.dim(SET))

    def note(point: isl.Point) -> None:
        found.add(tuple(to_int(point.get_coordinate_val(SET, k)) for k in dims))
        if len(found) % SIDE**2 == 0:
            next_step()

    for piece in points.get_basic_sets():
        next_step()
        isl.Set.from_basic_set(piece).foreach_point(note)
    return sorted(found)


def direct_pairs(
    window: Window, dependences: Sequence[Dependence]
) -> Iterator[tuple[int, isl.Map]]:
    """Yields, by the number of each dependence, its pairs of events within the window.

    A pair with a write to its cell in between is left out: it follows from the others, and would
    hide them.
    """
    between: dict[Access, dict[Access, list[isl.Map]]] = {}
    pieces = []
    for dependence in dependences:
        next_step()
        pieces.append(pairs := window.at_symbols(dependence.pairs))
        between.setdefault(dependence.source, {}).setdefault(dependence.sink, []).append(pairs)
    for number, (dependence, pairs) in enumerate(zip(dependences, pieces)):
        source, sink = dependence.source, dependence.sink
        first, second = window.sibling_of(source), window.sibling_of(sink)
        is_one_point = first is second and dependence.depth > len(window.levels)
        if not first or not second or is_one_point:
            continue
        next_step()
        starts, ends = (
            window.events_of(first, pairs.dim(IN)),
            window.events_of(second, pairs.dim(OUT)),
        )
        pairs = pairs.intersect_domain(starts).intersect_range(ends)
        detours = (
            (there, onward)
            for middle, theres in between[source].items()
            if middle.writes
            for there in theres
            for onward in between.get(middle, {}).get(sink, ())
        )
        for there, onward in detours:
            next_step()
            if pairs.is_empty():
                break
            detour = there.intersect_domain(starts).apply_range(onward.intersect_range(ends))
            pairs = pairs.subtract(detour).coalesce()
        yield number, pairs


def arrows_of(window: Window, number: int, dependence: Dependence, pairs: isl.Map) -> list[Arrow]:
    """Returns the arrows between the points on which these pairs of events fall."""
    first, second = window.sibling_of(dependence.source), window.sibling_of(dependence.sink)
    assert first
    assert second
    size = len(window.levels)
    return [
        Arrow(window.point(first, ends[:size]), window.point(second, ends[size:]), number)
        for ends in enumerated(outer_pairs(pairs, size).wrap().flatten())
    ]
