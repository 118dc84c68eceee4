"""Finds least and greatest values, also where isl's own answers cannot be trusted.

Its extreme of a union can be 0 when one of the pieces is empty, so each piece is asked alone. Where
an output is inside a `mod` or a division, its `lexmax` can be wrong and can spoil its operand in
place, so it gets a copy and its answer is checked.
"""

import islpy as isl

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import DIV, IN, OUT, PARAM, SET, to_int, to_val


def _pieces(points: isl.Set) -> list[isl.Set]:
    points = points.project_out(PARAM, 0, points.dim(PARAM))
    return [isl.Set.from_basic_set(p) for p in points.get_basic_sets() if not p.is_empty()]


def _divides_outputs(piece: isl.BasicMap) -> bool:
    for k in range(piece.dim(DIV)):
        try:
            if piece.get_div(k).involves_dims(IN, piece.dim(IN), piece.dim(OUT)):
                return True
        except isl.Error:  # It has no formula yet.
            return True
    return False


def _unshared(relation: isl.Map) -> isl.Map:
    """Returns a real copy. isl's own `copy` would only count another reference."""
    return relation.wrap().unwrap()


def _is_solved_rightly(piece: isl.Map) -> bool:
    last = _unshared(piece).lexmax()
    at_most = isl.Map.lex_ge(piece.get_space().range())
    return last.is_subset(piece) and piece.is_subset(last.apply_range(at_most))


def lexmax(relation: isl.Map) -> isl.Map:
    """Maps each input to the last of its outputs."""
    doubtful = filter(_divides_outputs, relation.get_basic_maps())
    if all(_is_solved_rightly(isl.Map.from_basic_map(piece)) for piece in doubtful):
        return _unshared(relation).lexmax()
    earlier = isl.Map.lex_gt(relation.get_space().range())
    return relation.subtract(relation.apply_range(earlier))


def solved(function: isl.Map) -> isl.PwMultiAff | None:
    """Returns formulas for a relation with one output for each input, or None if isl errs."""
    formulas = _unshared(function).lexmin_pw_multi_aff()
    is_doubtful = any(map(_divides_outputs, function.get_basic_maps()))
    is_wrong = is_doubtful and not isl.Map.from_pw_multi_aff(formulas).is_equal(function)
    return None if is_wrong else formulas


def least(points: isl.Set, axis: int) -> int | None:
    """Returns the least value on an axis, or None if the set is empty or has no such bound."""
    values = [piece.dim_min_val(axis) for piece in _pieces(points)]
    return min(map(to_int, values), default=None) if all(v.is_int() for v in values) else None


def greatest(points: isl.Set, axis: int) -> int | None:
    """Returns the greatest value on an axis, or None if the set is empty or has no such bound."""
    values = [piece.dim_max_val(axis) for piece in _pieces(points)]
    return max(map(to_int, values), default=None) if all(v.is_int() for v in values) else None


def small_point(points: isl.Set) -> tuple[dict[str, int], list[int]]:
    """Returns the smallest values of the parameters that give any point, and the first point.

    A parameter is negative only if it has to be. The set must not be empty.
    """
    points = points.drop_unused_params()
    names = [points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))]
    points, values = points.move_dims(SET, 0, PARAM, 0, len(names)), []
    for k in range(points.dim(SET)):
        next_step()
        value = least(points, k)
        if value is None or (k < len(names) and value < 0):
            natural = points.lower_bound_val(SET, k, to_val(0))
            value = greatest(points, k) if natural.is_empty() else least(natural, k)
        assert value is not None, "the set has a point"
        points = points.fix_val(SET, k, to_val(value))
        values.append(value)
    return dict(zip(names, values)), values[len(names) :]
