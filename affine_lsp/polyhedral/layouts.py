"""Finds points and maxima, for normalization, where some expressions are not negative.

Both functions raise `Inexpressible` or `OutOfBudget`.
"""

from collections.abc import Sequence

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.sets import extremes
from affine_lsp.polyhedral.sets.expressions import Inexpressible
from affine_lsp.polyhedral.sets.points import Points, all_points, function_on


def _where(facts: Sequence[Expr], others: Sequence[Expr]) -> Points:
    """Returns the points that satisfy the facts, over the variables of `others` too."""
    exprs = (*facts, *others)
    if not all(map(is_affine, exprs)):
        raise Inexpressible
    atoms = tuple(dict.fromkeys(atom for expr in exprs for atom in expr.variables()))
    return all_points(atoms).where((tuple((f, False) for f in facts),))


def find_point(facts: Sequence[Expr], nonzero: Sequence[Expr] = ()) -> dict[Atom, int] | None:
    """Finds values that make every fact `>= 0`, and one of any `nonzero` other than 0."""
    with budget():
        points = _where(facts, nonzero)
        sides = (side for expr in nonzero for side in (-expr - 1, expr - 1))
        parts = (points.where((((side, False),),)) for side in sides)
        for part in parts if nonzero else [points]:
            if not part.is_empty:
                return dict(zip(part.variables, extremes.small_point(part.set)[1]))
        return None


def greatest_value(expr: Expr, facts: Sequence[Expr]) -> int:
    """Returns the greatest value of `expr`. The facts must bound it, and hold somewhere."""
    with budget():
        points = _where(facts, [expr])
        value = extremes.greatest(points.set.apply(function_on([expr], points.variables)), 0)
        assert value is not None
        return value
