"""The first few iterations of one or two loops, with the dependences among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.domains import Level, body_domain
from affine_lsp.polyhedral.dependences import Dependence
from affine_lsp.polyhedral.expressions import IN, OUT, PARAM, SET, to_int, to_val
from affine_lsp.polyhedral.points import points_of, universe
from affine_lsp.polyhedral.relations import relation_of
from affine_lsp.polyhedral.witnesses import small_point

SIDE = 6
Point = tuple[int, ...]


@dataclass(frozen=True, order=True)
class Arrow:
    source: Point
    sink: Point
    dependence: int  # its place among those that the window was given


@dataclass(frozen=True)
class Window:
    """A point is an iteration of the last axis, with all that runs inside it."""

    axes: tuple[str, ...]
    fixed: tuple[tuple[str, int], ...]  # symbols, and the other loops around the last axis
    points: tuple[Point, ...]
    arrows: tuple[Arrow, ...]


def window_of(
    levels: Sequence[Level], axes: Sequence[int], dependences: Sequence[Dependence]
) -> Window | None:
    """`axes` are places in `levels`, outer first, of loops with known bounds. None if none runs."""
    size = axes[-1] + 1
    last = levels[size - 1]
    space = points_of(body_domain(last.loop)).over([level.variable for level in levels[:size]])
    if space.is_empty:
        return None
    inside = {
        number: dependence
        for number, dependence in enumerate(dependences)
        if dependence.shared >= size
        and dependence.source.domain.variables[size - 1] is last.variable
    }
    params = dict(space.params)
    for dependence in inside.values():
        params |= relation_of(dependence.source).params | relation_of(dependence.sink).params

    held = [k for k in range(size) if k not in axes]
    carried = [d for d in inside.values() if d.depth - 1 in axes]
    chosen, values = small_point(_telling_slices(space.set, levels, axes, carried))
    used = _symbols(space.set).union(*(_symbols(d.pairs.wrap()) for d in carried))
    symbols = {name: chosen.get(name, 0) for name in params}
    points = _at(space.set, symbols)
    for k, value in zip(held, values):
        points = points.fix_val(SET, k, to_val(value))
    for axis in axes:
        points = _first_values(points, axis)

    fixed = [(spelling_of(params[name]), symbols[name]) for name in params if name in used]
    fixed += [(levels[k].variable.spelling, value) for k, value in zip(held, values)]
    return Window(
        tuple(levels[axis].variable.spelling for axis in axes),
        tuple(fixed),
        tuple(sorted(_listed(points, axes))),
        tuple(sorted(_arrows(points, axes, inside, symbols))),
    )


def _symbols(points: isl.Set) -> set[str]:
    points = points.drop_unused_params()
    return {points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))}


def _telling_slices(
    space: isl.Set, levels: Sequence[Level], axes: Sequence[int], carried: Sequence[Dependence]
) -> isl.Set:
    """The values of symbols and other loops that fill the window best, and show most in it."""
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
    for pairs in (_outermost(dependence.pairs, size) for dependence in carried):
        natural = pairs.wrap()
        for k in range(natural.dim(PARAM)):
            natural = natural.lower_bound_val(PARAM, k, to_val(0))
        wishes.append(natural.unwrap())  # negative symbols would show more, but are seldom meant
    best = slices(every)
    for wish in wishes:
        if not (narrower := best.intersect(slices(wish))).is_empty():
            best = narrower.coalesce()
    return best


def _outermost(pairs: isl.Map, size: int) -> isl.Map:
    for side in (IN, OUT):
        pairs = pairs.project_out(side, size, pairs.dim(side) - size)
    return pairs


def _at(points: isl.Set, symbols: dict[str, int]) -> isl.Set:
    count = points.dim(PARAM)
    for k in range(count):
        value = symbols.get(points.get_dim_name(PARAM, k) or "", 0)
        points = points.fix_val(PARAM, k, to_val(value))
    return points.project_out(PARAM, 0, count)


def _first_values(points: isl.Set, axis: int) -> isl.Set:
    rest = points
    for _ in range(SIDE):
        value = to_int(rest.dim_min_val(axis))
        rest = rest.lower_bound_val(SET, axis, to_val(value + 1))
        if rest.is_empty():
            break
    return points.upper_bound_val(SET, axis, to_val(value))


def _listed(points: isl.Set, axes: Sequence[int]) -> list[Point]:
    found: list[Point] = []
    points.foreach_point(
        lambda point: found.append(tuple(to_int(point.get_coordinate_val(SET, k)) for k in axes))
    )
    return found


def _arrows(
    points: isl.Set, axes: Sequence[int], inside: dict[int, Dependence], symbols: dict[str, int]
) -> Iterator[Arrow]:
    """For two ops, only the nearest pairs: the rest follow from them, and would hide them."""
    size = points.dim(SET)
    by_ends: dict[tuple[Access, Access], dict[int, Dependence]] = {}
    for number, dependence in inside.items():
        by_ends.setdefault((dependence.source, dependence.sink), {})[number] = dependence
    for (source, _), group in by_ends.items():
        drawn = [number for number, dependence in group.items() if dependence.depth - 1 in axes]
        if not drawn:
            continue
        pieces = {number: _at(d.pairs.wrap(), symbols).unwrap() for number, d in group.items()}
        pairs = reduce(isl.Map.union, pieces.values())
        sources, sinks = (points.add_dims(SET, pairs.dim(side) - size) for side in (IN, OUT))
        if source.writes:
            nearest = pairs.intersect_range(sinks).reverse().lexmax().reverse()
        else:
            nearest = pairs.intersect_domain(sources).lexmin()
        nearest = nearest.intersect_domain(sources).intersect_range(sinks)
        for number in drawn:
            shown = _outermost(nearest.intersect(pieces[number]), size).wrap()
            for ends in _listed(shown, [*axes, *(size + axis for axis in axes)]):
                yield Arrow(ends[: len(axes)], ends[len(axes) :], number)
