"""What normalization asks of isl: points and maxima where some expressions are not negative.

Both functions raise `NotAffine` or `OutOfBudget`.
"""

from collections.abc import Sequence

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.expressions import to_aff, to_int


class _Space:
    def __init__(self, exprs: Sequence[Expr]) -> None:
        self.atoms = list(dict.fromkeys(atom for expr in exprs for atom in expr.variables()))
        self._space = isl.Space.set_alloc(isl.DEFAULT_CONTEXT, 0, len(self.atoms))
        local = isl.LocalSpace.from_space(self._space)
        self.zero = isl.Aff.zero_on_domain(local)
        self._columns = {
            atom: isl.Aff.var_on_domain(local, isl.dim_type.set, position)
            for position, atom in enumerate(self.atoms)
        }

    def aff(self, expr: Expr) -> isl.Aff:
        return to_aff(expr, self._columns, self.zero)

    def where(self, facts: Sequence[Expr]) -> isl.Set:
        points = isl.Set.universe(self._space)
        for fact in facts:
            points = points.intersect(self.aff(fact).ge_set(self.zero))
        return points


def find_point(facts: Sequence[Expr], nonzero: Sequence[Expr] = ()) -> dict[Atom, int] | None:
    """Values that make every fact `>= 0` and, if any is given, one of `nonzero` other than 0."""
    with budget():
        space = _Space([*facts, *nonzero])
        points = space.where(facts)
        parts = (points.intersect(space.aff(expr).ne_set(space.zero)) for expr in nonzero)
        for part in parts if nonzero else [points]:
            if not part.is_empty():
                point = part.sample_point()
                return {
                    atom: to_int(point.get_coordinate_val(isl.dim_type.set, position))
                    for position, atom in enumerate(space.atoms)
                }
        return None


def greatest(expr: Expr, facts: Sequence[Expr]) -> int:
    """The facts must bound `expr`, and hold somewhere."""
    with budget():
        space = _Space([expr, *facts])
        return to_int(space.where(facts).max_val(space.aff(expr)))
