"""Finds the range of one generated loop, and the plainest way to write it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, filterfalse
from operator import or_

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.control import range_cases
from affine_lsp.ir.memory.domains import Cases, both
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.generation.ast_builder import (
    Bound,
    HullBound,
    Range,
    Unwritable,
    ranges_for,
)
from affine_lsp.polyhedral.schedule import Band
from affine_lsp.polyhedral.scop import Parameter
from affine_lsp.polyhedral.sets.points import Points

MAX_UNROLLED = 256


def cases_of(counter: Expr, found: Range) -> Cases:
    """Returns the constraints that a range puts on its counter, apart from its guard."""
    lower, upper = ([b for b in side if isinstance(b, Expr)] for side in (found.lower, found.upper))
    cases = range_cases(counter, lower, upper, found.step)
    for bound in found.lower:
        if isinstance(bound, HullBound):
            if found.step != 1:
                raise Unwritable("a loop with a step would start at the least of two values")
            cases = both(cases, tuple(((counter - each, False),) for each in bound.options))
    for bound in found.upper:
        if isinstance(bound, HullBound):
            cases = both(cases, tuple(((each - counter - 1, False),) for each in bound.options))
    return cases


def _with_own_bounds(own: Range | None, found: Range, counter: Expr, inside: Points) -> Range:
    """Puts the user's own bounds in place of isl's, where they give the same values."""
    if own is None or found.is_single:
        return found
    inside = inside.where((found.guard,))
    values = inside.where(cases_of(counter, found))

    def is_same(other: Range) -> bool:
        others = inside.where(cases_of(counter, other))
        return values <= others and others <= values

    if own.lower != found.lower and len(own.lower) <= len(found.lower):
        other = found._replace(lower=own.lower)
        found = other if is_same(other) else found
    if own.upper != found.upper and len(own.upper) <= len(found.upper):
        other = found._replace(upper=own.upper)
        found = other if is_same(other) else found
    return found


def _depends_on_counter(bound: Bound) -> bool:
    exprs = bound.options if isinstance(bound, HullBound) else (bound,)
    return any(not isinstance(atom, Parameter) for expr in exprs for atom in expr.variables())


def _as_box(
    own: Range, found: Range, counter: Expr, inside: Points, parts: Sequence[Points]
) -> Range:
    """Keeps a loop rectangular when it is widened, if all in it needs a guard anyway."""
    if found.is_single or found.step != 1 or any(map(_depends_on_counter, own.lower + own.upper)):
        return found
    values = inside.where(cases_of(counter, found))
    if any(values <= part for part in parts):
        return found
    lower = tuple(filterfalse(_depends_on_counter, found.lower))
    upper = tuple(filterfalse(_depends_on_counter, found.upper))
    return found._replace(lower=lower or found.lower, upper=upper or found.upper)


def _taken(found: Range, counter: Expr, needed: Points) -> Points:
    """Returns those of the needed points that a range visits."""
    return needed.where(both(cases_of(counter, found), (found.guard,)))


def _partition(needed: Points, parts: Sequence[Points]) -> list[Points]:
    """Splits the values by which parts run. isl would not, where a part has only one value."""
    pieces = [needed]
    for part in parts:
        next_step()
        pieces = [half for piece in pieces for half in (piece & part, piece - part)]
        pieces = [piece for piece in pieces if not piece.is_empty]
    return pieces


def new_ranges(
    band: Band, own: Range | None, parts: Sequence[Points], context: Points
) -> list[Range]:
    """Returns loops that take each value which some part needs exactly once."""
    counter, inside = band.counter.expr, context.over(parts[0].variables)
    needed = reduce(or_, parts)
    pieces = _partition(needed, parts) if band.is_separated else [needed]
    found = ranges_for(pieces, context, band.is_separated)
    ranges = [_with_own_bounds(own, each, counter, inside) for each in found]
    if own and not band.where and not band.is_separated:
        ranges = [_as_box(own, each, counter, inside, parts) for each in ranges]
    taken = [_taken(each, counter, needed) for each in ranges]
    overlaps = any(not (a & b).is_empty for a, b in combinations(taken, 2))
    if overlaps or (len(ranges) > 1 and not band.is_separated) or not needed <= reduce(or_, taken):
        raise Unwritable("no affine bounds were found for a loop")
    return ranges


def unrolled(found: Range) -> list[Range]:
    """Returns a range of one value for each iteration."""
    (lower, *others) = found.lower
    upper = found.upper
    spans = [each - lower for each in upper if isinstance(each, Expr) and isinstance(lower, Expr)]
    if others or len(spans) != len(upper) or any(span.terms for span in spans):
        raise Unwritable("the number of iterations is not a constant")
    assert isinstance(lower, Expr)
    offsets = range(0, min(span.const for span in spans), found.step)
    if len(offsets) > MAX_UNROLLED:
        raise Unwritable(
            f"{len(offsets):,} copies of the body are past the limit of {MAX_UNROLLED}"
        )
    return [Range((lower + k,), (lower + k + 1,), 1, found.guard, True) for k in offsets]
