"""What normalization asks of isl: points and maxima where some expressions are not negative.

Both functions raise `NotAffine` or `OutOfBudget`.
"""

from collections.abc import Sequence

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.polyhedral.analysis.witnesses import small_point
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.sets import extremes
from affine_lsp.polyhedral.sets.expressions import NotAffine
from affine_lsp.polyhedral.sets.points import (
    Points,
    function_of,
    positional,
    positions_of,
    universe,
)


def _where(facts: Sequence[Expr], others: Sequence[Expr]) -> Points:
    """Over all the variables of both."""
    exprs = (*facts, *others)
    if not all(map(is_affine, exprs)):
        raise NotAffine
    atoms = tuple(dict.fromkeys(atom for expr in exprs for atom in expr.variables()))
    return Points(atoms, universe(len(atoms)), {}).where((tuple((f, False) for f in facts),))


def find_point(facts: Sequence[Expr], nonzero: Sequence[Expr] = ()) -> dict[Atom, int] | None:
    """Values that make every fact `>= 0` and, if any is given, one of `nonzero` other than 0."""
    with budget():
        points = _where(facts, nonzero)
        sides = (side for expr in nonzero for side in (-expr - 1, expr - 1))
        parts = (points.where((((side, False),),)) for side in sides)
        for part in parts if nonzero else [points]:
            if not part.is_empty:
                return dict(zip(part.variables, small_point(part.set)[1]))
        return None


def greatest(expr: Expr, facts: Sequence[Expr]) -> int:
    """The facts must bound `expr`, and hold somewhere."""
    with budget():
        points = _where(facts, [expr])
        positions = positions_of(points.variables)
        function = function_of((positional(expr, positions, {}),), len(positions))
        value = extremes.greatest(points.set.apply(function), 0)
        assert value is not None
        return value
