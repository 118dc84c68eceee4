"""The range of one generated loop: the values that it takes, and plainer ways to write it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.domains import Cases, both
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.generation.ast_builder import (
    Bound,
    Loosest,
    Range,
    Unwritable,
    ranges_for,
)
from affine_lsp.polyhedral.schedule import Band
from affine_lsp.polyhedral.scop import Parameter, range_cases
from affine_lsp.polyhedral.sets.points import Points

MAX_UNROLLED = 256


def cases_of(counter: Expr, found: Range) -> Cases:
    lower, upper = ([b for b in side if isinstance(b, Expr)] for side in (found.lower, found.upper))
    cases = range_cases(counter, lower, upper, found.step)
    for bound in found.lower:
        if isinstance(bound, Loosest):
            if found.step != 1:
                raise Unwritable("a loop with a step would start at the least of two values")
            cases = both(cases, tuple(((counter - each, False),) for each in bound.options))
    for bound in found.upper:
        if isinstance(bound, Loosest):
            cases = both(cases, tuple(((each - counter - 1, False),) for each in bound.options))
    return cases


def _preferring(own: Range | None, found: Range, counter: Expr, inside: Points) -> Range:
    """With the user's own bounds, where they give the same values as isl's."""
    if own is None or found.is_single:
        return found
    inside = inside.where((found.guard,))
    values = inside.where(cases_of(counter, found))
    for side in ("lower", "upper"):
        mine, theirs = getattr(own, side), getattr(found, side)
        if mine != theirs and len(mine) <= len(theirs):
            other = found._replace(**{side: mine})
            if values <= (same := inside.where(cases_of(counter, other))) and same <= values:
                found = other
    return found


def _moves(bound: Bound) -> bool:
    exprs = bound.options if isinstance(bound, Loosest) else (bound,)
    return any(not isinstance(atom, Parameter) for expr in exprs for atom in expr.variables())


def _as_box(
    own: Range, found: Range, counter: Expr, inside: Points, parts: Sequence[Points]
) -> Range:
    """A rectangular loop that is widened stays one, where all in it needs a guard anyway."""
    values = inside.where(cases_of(counter, found))
    if (
        found.is_single
        or any(map(_moves, (*own.lower, *own.upper)))
        or any(values <= p for p in parts)
    ):
        return found
    lower, upper = (
        tuple(b for b in side if not _moves(b)) or side for side in (found.lower, found.upper)
    )
    return found._replace(lower=lower, upper=upper) if found.step == 1 else found


def _taken(found: Range, counter: Expr, needed: Points) -> Points:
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
    """Loops that take each value which some part needs exactly once."""
    counter, inside = band.counter.expr, context.over(parts[0].variables)
    needed = reduce(or_, parts)
    pieces = _partition(needed, parts) if band.is_separated else [needed]
    found = ranges_for(pieces, context, band.is_separated)
    ranges = [_preferring(own, each, counter, inside) for each in found]
    if own and not band.where and not band.is_separated:
        ranges = [_as_box(own, each, counter, inside, parts) for each in ranges]
    taken = [_taken(each, counter, needed) for each in ranges]
    overlaps = any(not (a & b).is_empty for a, b in combinations(taken, 2))
    if overlaps or (ranges[1:] and not band.is_separated) or not needed <= reduce(or_, taken):
        raise Unwritable("no affine bounds were found for a loop")
    return ranges


def unrolled(found: Range) -> list[Range]:
    (lower, *others), upper = found.lower, found.upper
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
