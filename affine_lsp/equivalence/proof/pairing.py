"""Guesses which operands of two commutative ops belong together. The proof checks the guess."""

from collections.abc import Hashable

import islpy as isl

from affine_lsp.equivalence.dataflow.evaluation import Evaluator
from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.inputs import Instance
from affine_lsp.equivalence.dataflow.sets import (
    Point,
    nearest,
    nearest_parameters,
    with_parameters,
)
from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.terms import Apply, Constant, Index, Read, Term, digest_of
from affine_lsp.ir.op_table import COMMUTATIVE
from affine_lsp.polyhedral.sets.expressions import IN

_DEPTHS = (0, 1, 2, 4)
_TYPICAL_SIZE = 8
_MAX_COPIES = 16


def _may_be_equal(first: Term, second: Term, depth: int = 3) -> bool:
    if isinstance(first, Read) or isinstance(second, Read):
        return True
    if not isinstance(first, Apply) or not isinstance(second, Apply):
        return type(first) is type(second) and (
            not isinstance(first, Constant) or digest_of(first) == digest_of(second)
        )
    if first.operation != second.operation:
        return False
    orders = [second.operands, *[second.operands[::-1]] * (first.operation.name in COMMUTATIVE)]
    return not depth or any(
        all(_may_be_equal(a, b, depth - 1) for a, b in zip(first.operands, order))
        for order in orders
    )


def looks_swapped(first: Apply, second: Apply) -> bool:
    """Judges by the operands' own ops, and takes a read to be anything."""
    straight, swapped = (
        sum(map(_may_be_equal, first.operands, order))
        for order in (second.operands, second.operands[::-1])
    )
    return swapped > straight


class Sampler:
    """Judges by where the operands come from in one pair of iterations."""

    def __init__(self, flows: tuple[Flow, Flow], parameters: Parameters) -> None:
        self._flows = flows
        self._defaults = dict.fromkeys([*parameters.names, *parameters.derived], _TYPICAL_SIZE)
        self._evaluators: dict[Hashable, list[Evaluator]] = {}

    def _outline(self, evaluator: Evaluator, term: Term, point: Point, depth: int) -> int:
        for _ in range(_MAX_COPIES):
            if isinstance(term, Read) and (found := evaluator.source_of(term, point)):
                term, point = found[0].term, found[1]
        if isinstance(term, Index):
            return evaluator.index(term.expr, point)
        if not isinstance(term, Apply):
            return hash(digest_of(term))
        operands = term.operands if depth else ()
        parts = [self._outline(evaluator, operand, point, depth - 1) for operand in operands]
        is_commutative = term.operation.name in COMMUTATIVE
        return hash((term.operation, *(sorted(parts) if is_commutative else parts)))

    def _marks(self, evaluator: Evaluator, term: Term, point: Point) -> list[Hashable]:
        marks: list[Hashable] = [self._outline(evaluator, term, point, d) for d in _DEPTHS]
        while isinstance(term, Apply) and term.operands:
            term = term.operands[0]
        cells = term.cells if isinstance(term, Read) else ()
        return [*marks, tuple(evaluator.index(cell, point) for cell in cells)]

    def looks_swapped(self, first: Apply, second: Apply, pairs: isl.Map) -> bool:
        points = pairs.wrap().flatten()
        values = self._defaults | nearest_parameters(points, {}, _TYPICAL_SIZE)
        both = nearest(with_parameters(points, values), [2] * points.dim(isl.dim_type.set))
        if (key := tuple(sorted(values.items()))) not in self._evaluators:
            self._evaluators[key] = [Evaluator(flow, Instance(values)) for flow in self._flows]
        places = both[: pairs.dim(IN)], both[pairs.dim(IN) :]
        (a, b), (c, d) = (
            [self._marks(evaluator, operand, point) for operand in term.operands]
            for evaluator, term, point in zip(self._evaluators[key], (first, second), places)
        )

        def likeness(left: list[Hashable], right: list[Hashable]) -> int:
            agree = [x == y for x, y in zip(left, right)]
            return 3 * sum(agree[:-1]) + agree[-1]

        return likeness(a, d) + likeness(b, c) > likeness(a, c) + likeness(b, d)
