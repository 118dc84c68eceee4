"""The least and the greatest value of a coordinate, over all values of the parameters.

isl's own answer for a union can be 0 when one of its pieces is empty, so each piece is asked alone.
"""

import islpy as isl

from affine_lsp.polyhedral.sets.expressions import PARAM, to_int


def _pieces(points: isl.Set) -> list[isl.Set]:
    points = points.project_out(PARAM, 0, points.dim(PARAM))
    return [isl.Set.from_basic_set(p) for p in points.get_basic_sets() if not p.is_empty()]


def least(points: isl.Set, axis: int) -> int | None:
    """None if the set is empty, or has no bound on that side."""
    values = [piece.dim_min_val(axis) for piece in _pieces(points)]
    return min(map(to_int, values), default=None) if all(v.is_int() for v in values) else None


def greatest(points: isl.Set, axis: int) -> int | None:
    """None if the set is empty, or has no bound on that side."""
    values = [piece.dim_max_val(axis) for piece in _pieces(points)]
    return max(map(to_int, values), default=None) if all(v.is_int() for v in values) else None
