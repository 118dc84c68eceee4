"""Follows the dataflow of a single iteration."""

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import Point
from affine_lsp.equivalence.model.piecewise import substitute
from affine_lsp.equivalence.model.terms import Read, Term
from affine_lsp.ir.affine import Atom, Expr, constant
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import PARAM, SET, to_int, to_val
from affine_lsp.polyhedral.sets.points import universe


class Stepper:
    """Its answers hold for all values of those parameters that it is given no value for."""

    def __init__(self, flow: Flow, values: dict[str, int]) -> None:
        self.flow, self._values = flow, values
        self._steps: dict[tuple[Read, Point], tuple[Term, Point] | None] = {}

    def value(self, expr: Expr, point: Point) -> int | None:
        def known(atom: Atom) -> Expr | None:
            if isinstance(atom, int):
                return constant(point[atom])
            return constant(self._values[atom]) if atom in self._values else None

        return substitute(expr, known).as_constant

    def source(self, read: Read, point: Point) -> tuple[Term, Point] | None:
        """Returns the term that the read sees and its iteration, if there is only one."""
        key = read, point[: read.domain.depth]
        if key not in self._steps:
            self._steps[key] = self._step(*key)
            next_step()
        return self._steps[key]

    def _step(self, read: Read, point: Point) -> tuple[Term, Point] | None:
        start, found = universe(len(point)), []
        for k, coordinate in enumerate(point):
            start = start.fix_val(SET, k, to_val(coordinate))
        for source in self.flow.sources(read):
            reached = self._for_values(start.apply(source.function))
            if not reached.is_empty():
                found.append((source.term, reached))
        if len(found) != 1 or not found[0][1].is_singleton():
            return None
        term, reached = found[0]
        sample = reached.sample_point()
        return term, tuple(
            to_int(sample.get_coordinate_val(SET, k)) for k in range(reached.dim(SET))
        )

    def _for_values(self, points: isl.Set) -> isl.Set:
        for k in range(points.dim(PARAM)):
            if (value := self._values.get(points.get_dim_name(PARAM, k) or "")) is not None:
                points = points.fix_val(PARAM, k, to_val(value))
        return points.project_out_all_params()
