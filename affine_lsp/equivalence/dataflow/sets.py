"""Picks single points out of isl's sets, and reshapes relations between iterations."""

from collections.abc import Mapping, Sequence
from math import prod

import islpy as isl

from affine_lsp.equivalence.model.relations import parameters_of
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT, PARAM, SET, to_int, to_val
from affine_lsp.polyhedral.sets.extremes import greatest, least

Point = tuple[int, ...]


def with_parameters(points: isl.Set, values: Mapping[str, int]) -> isl.Set:
    """Those that have a value get it, and are no parameters any more."""
    for k, name in reversed(list(enumerate(parameters_of(points)))):
        if name in values:
            points = points.fix_val(PARAM, k, to_val(values[name])).project_out(PARAM, k, 1)
    return points


def nearest(points: isl.Set, wish: Sequence[int]) -> Point:
    """Picks a point with each coordinate as near to the wish as can be.

    The set has points, and no parameters.

    Where the wish is too short, it is 0.
    """
    found = []
    for k in range(points.dim(SET)):
        next_step()
        wanted = to_val(wish[k] if k < len(wish) else 0)
        above = points.lower_bound_val(SET, k, wanted)
        value = greatest(points, k) if above.is_empty() else least(above, k)
        assert value is not None
        points = points.fix_val(SET, k, to_val(value))
        found.append(value)
    return tuple(found)


def nearest_parameters(points: isl.Set, wish: Mapping[str, int], default: int) -> dict[str, int]:
    names = parameters_of(points)
    values = isl.Set.from_params(points.params()).move_dims(SET, 0, PARAM, 0, len(names))
    return dict(zip(names, nearest(values, [wish.get(name, default) for name in names])))


def _ends(points: isl.Set, axis: int) -> tuple[int, int]:
    low, high = least(points, axis), greatest(points, axis)
    assert low is not None and high is not None
    return low, high


def first_points(points: isl.Set, limit: int) -> list[Point]:
    """Lists the points of a bounded set without parameters, or the `limit` least of them."""
    size = points.dim(SET)
    if points.is_empty():
        return []
    if size == 0:
        return [()]
    box = points
    for k in reversed(range(size)):
        low, high = _ends(points, k)
        length = min(high - low + 1, max(limit, 1))
        box = box.upper_bound_val(SET, k, to_val(low + length - 1))
        limit //= length
    found: list[Point] = []

    def note(point: isl.Point) -> None:
        found.append(tuple(to_int(point.get_coordinate_val(SET, k)) for k in range(size)))

    box.foreach_point(note)
    next_step()
    return sorted(found)


def few_points(points: isl.Set, limit: int = 256) -> list[Point] | None:
    """Returns all that it has for any parameters, unless they are many."""
    points = points.project_out_all_params()
    if points.is_empty():
        return []
    if not points.is_bounded():
        return None
    sides = (_ends(points, k) for k in range(points.dim(SET)))
    is_small = prod(high - low + 1 for low, high in sides) <= limit
    return first_points(points, limit) if is_small else None


def resized(pairs: isl.Map, left: int, right: int) -> isl.Map:
    """Drops the last dimensions of each side, or adds free ones, so that it has this many."""
    for kind, size in ((IN, left), (OUT, right)):
        if (extra := pairs.dim(kind) - size) > 0:
            pairs = pairs.project_out(kind, size, extra)
        elif extra:
            pairs = pairs.add_dims(kind, -extra)
    return pairs


def in_same_iterations(pairs: isl.Map, depth: int) -> isl.Map:
    """Keeps the pairs whose first counters, this many, are equal."""
    for k in range(depth):
        pairs = pairs.equate(IN, k, OUT, k)
    return pairs


def hull_of(pairs: isl.Map) -> isl.Map:
    return isl.Map.from_basic_map(pairs.affine_hull())
