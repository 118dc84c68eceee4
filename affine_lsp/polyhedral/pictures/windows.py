"""Picks a *window*: a few iterations of one or two loops, chosen to show their dependences."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.domains import Level, body_domain
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.model.op_relations import params_in
from affine_lsp.polyhedral.relations.conflicts import outer_pairs
from affine_lsp.polyhedral.sets.expressions import IN, OUT, PARAM, SET, to_int, to_val
from affine_lsp.polyhedral.sets.extremes import least, small_point
from affine_lsp.polyhedral.sets.points import Points, points_of, universe

SIDE = 6
MAX_SIBLINGS = 4
# It has the values of the axes and, where there are siblings, the number of one.
Point = tuple[int, ...]


@dataclass(frozen=True)
class Window:
    """Holds the points to draw. Each is an iteration of the last axis, with all inside it.

    Sibling loops that walk a buffer as the last axis does are drawn along that axis too.
    """

    levels: tuple[Level, ...]  # They go down to the last axis.
    axes: tuple[int, ...]  # These are positions in `levels`, the outer one first.
    fixed: Mapping[Atom, int]  # It fixes the symbols, and the other loops around the last axis.
    symbols: Mapping[str, int]  # The keys are their names in isl.
    # Each has the iterations that are shown of it, in the order of the text.
    siblings: Mapping[Level, isl.Set]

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
    wanted: Dependence | None = None,
) -> Window | None:
    """Returns the window that shows the most, or None if no iteration runs.

    `axes` are places in `levels`, outer first, of loops with known bounds. Each is shown from its
    first value, or from the one in `starts`. With `wanted`, the window goes to wherever it holds
    both ends of a pair of that dependence, and is None if there is no such place.
    """
    size = axes[-1] + 1
    own = levels[size - 1]
    is_alone = wanted and wanted.carrier is own.loop  # Its siblings would only distract from that.
    spaces = {
        at: _iterations(at) for at in _siblings(levels, axes, () if is_alone else dependences)
    }
    space = spaces[own].set
    for axis, start in (starts or {}).items():
        space = space.lower_bound_val(SET, axis, to_val(start))
    ends = (wanted.source, wanted.sink) if wanted else ()
    if space.is_empty() or any(_level_of(end, size - 1) not in spaces for end in ends):
        return None
    inside = [
        d
        for d in dependences
        if _level_of(d.source, size - 1) is own is _level_of(d.sink, size - 1)
    ]
    carried = [dependence for dependence in inside if dependence.depth - 1 in axes]
    chosen, values = small_point(_telling_slices(space, levels, axes, carried, wanted))
    extra = [wanted] if wanted else []
    symbols = _symbols_that_matter(spaces.values(), inside + extra, carried + extra)
    held = dict(zip((k for k in range(size) if k not in axes), values))
    fixed = {atom: chosen.get(name, 0) for name, atom in symbols.items()}
    fixed |= {levels[k].variable: value for k, value in held.items()}
    plane = universe(size)
    for k, value in held.items():
        plane = plane.fix_val(SET, k, to_val(value))
    counts = {axis: SIDE if axis == axes[-1] else max(SIDE // len(spaces), 2) for axis in axes}
    box = _first_box(at_values(space, chosen), plane, counts)
    runs = {level: at_values(each.set, chosen) for level, each in spaces.items()}
    if wanted:
        pairs = at_values(outer_pairs(wanted.pairs, size).wrap(), chosen).unwrap()
        if (pairs := _within(pairs, plane)).is_empty():
            return None
        if _within(pairs, box).is_empty():
            box = _box_around(pairs, reduce(isl.Set.union, runs.values()), plane, counts)
    shown = {level: each.intersect(box) for level, each in runs.items()}
    siblings = {level: points for level, points in shown.items() if not points.is_empty()}
    return Window(tuple(levels[:size]), tuple(axes), fixed, chosen, siblings)


def _within(pairs: isl.Map, points: isl.Set) -> isl.Map:
    next_step()
    return pairs.intersect_domain(points).intersect_range(points)


def _symbols_that_matter(
    spaces: Collection[Points], inside: Sequence[Dependence], carried: Sequence[Dependence]
) -> dict[str, Atom]:
    """Returns those on which the points or the arrows depend, by their names in isl."""
    params = {name: atom for each in spaces for name, atom in each.params.items()}
    for dependence in inside:
        params |= params_in(dependence.ends)
    sets = (*(each.set for each in spaces), *(d.pairs.wrap() for d in carried))
    used = set[str]().union(*map(_symbols, sets))
    return {name: atom for name, atom in params.items() if name in used}


def _first_box(space: isl.Set, box: isl.Set, counts: Mapping[int, int]) -> isl.Set:
    """Narrows a box to the first values of each axis, as many as `counts` gives for it."""
    for axis, count in counts.items():
        box = _between(box, axis, _first_values(space.intersect(box), axis, count))
    return box


def _box_around(pairs: isl.Map, space: isl.Set, box: isl.Set, counts: Mapping[int, int]) -> isl.Set:
    """Narrows a box to the two ends of the first pair. Between far ends it leaves a gap."""
    _, ends = small_point(pairs.wrap().flatten())
    for axis, count in counts.items():
        low, high = sorted(ends[axis :: pairs.dim(IN)])
        points = space.intersect(box)
        head = _first_values(points.lower_bound_val(SET, axis, to_val(low)), axis, count)
        if high in head:
            box = _between(box, axis, head)
        else:
            tail = _first_values(points.lower_bound_val(SET, axis, to_val(high)), axis, count // 2)
            box = _between(box, axis, head[: count - len(tail)]).union(_between(box, axis, tail))
    return box


def _symbols(points: isl.Set) -> set[str]:
    points = points.drop_unused_params()
    return {points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))}


def _at_natural_symbols(pairs: isl.Map) -> isl.Map:
    """Leaves out negative symbols, which would show more but are seldom meant."""
    natural = pairs.wrap()
    for k in range(natural.dim(PARAM)):
        natural = natural.lower_bound_val(PARAM, k, to_val(0))
    return natural.unwrap()


def _telling_slices(
    space: isl.Set,
    levels: Sequence[Level],
    axes: Sequence[int],
    carried: Sequence[Dependence],
    wanted: Dependence | None,
) -> isl.Set:
    """Returns values of symbols and other loops that show `wanted`, and then the most besides."""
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
    if wanted:
        pairs, real = (outer_pairs(each, size) for each in (wanted.pairs, wanted.real_pairs))
        wishes += [pairs, real, _at_natural_symbols(pairs)]
    for count in (1, SIDE // 2, SIDE - 1):
        for axis in axes:
            reach = to_val(count * (levels[axis].dim.step.as_constant or 1))
            far = universe(size).lower_bound_val(SET, axis, reach)
            wishes.append(
                every.intersect(every.deltas_map().intersect_range(far).domain().unwrap())
            )
    for pairs in (outer_pairs(dependence.pairs, size) for dependence in carried):
        next_step()
        wishes.append(_at_natural_symbols(pairs))
    best = slices(every)
    for wish in wishes:
        next_step()
        if not (narrower := best.intersect(slices(wish))).is_empty():
            best = narrower.coalesce()
    return best


def with_values(points: isl.Set, symbols: Mapping[str, int]) -> isl.Set:
    """Fixes the parameters. One that is not among `symbols` is 0."""
    for k in range(points.dim(PARAM)):
        value = symbols.get(points.get_dim_name(PARAM, k) or "", 0)
        points = points.fix_val(PARAM, k, to_val(value))
    return points


def at_values(points: isl.Set, symbols: Mapping[str, int]) -> isl.Set:
    """Fixes the parameters as `with_values` does, and drops them."""
    return with_values(points, symbols).project_out(PARAM, 0, points.dim(PARAM))


def _first_values(points: isl.Set, axis: int, count: int) -> list[int]:
    values: list[int] = []
    while len(values) < count and (value := least(points, axis)) is not None:
        next_step()
        values.append(value)
        points = points.lower_bound_val(SET, axis, to_val(value + 1))
    return values


def _between(box: isl.Set, axis: int, values: Sequence[int]) -> isl.Set:
    box = box.lower_bound_val(SET, axis, to_val(values[0]))
    return box.upper_bound_val(SET, axis, to_val(values[-1]))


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
