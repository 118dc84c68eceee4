"""Compares terms by their values, where those follow from the counters and from constants.

Nothing here guesses: a value that depends on an input, or on an op that is not known, is None.
"""

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import Point, few_points, resized
from affine_lsp.equivalence.dataflow.stepping import Stepper
from affine_lsp.equivalence.lowering.constants import term_of_element
from affine_lsp.equivalence.model.arithmetic import Number, are_same, exact_function, is_integer
from affine_lsp.equivalence.model.integers import Integers, drops_poison
from affine_lsp.equivalence.model.parameters import Parameters
from affine_lsp.equivalence.model.piecewise import substitute, variables_in
from affine_lsp.equivalence.model.relations import function_of, where
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Constant,
    Domain,
    Index,
    Read,
    Term,
    digest_of,
)
from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT, SET, to_int
from affine_lsp.polyhedral.sets.points import universe

_MAX_READS = 4
_MAX_OPERATIONS = 8
_MAX_DEPTH = 150


def unequal(pairs: isl.Map, left: Expr, right: Expr) -> isl.Map:
    """Returns the pairs in which two affine expressions differ."""
    size = pairs.dim(IN)
    shifted = substitute(right, lambda a: variable(a + size) if isinstance(a, int) else None)
    difference = left - shifted
    if difference == constant(0):
        return isl.Map.empty(pairs.get_space())
    cases = ((difference - 1, False),), ((-difference - 1, False),)
    points = where(pairs.wrap().flatten(), cases)
    return isl.Map.from_range(points).move_dims(IN, 0, OUT, 0, size)


class Formulas:
    """Gives an integer term as a function of the counters, also where it passes through memory."""

    def __init__(self, flow: Flow, parameters: Parameters) -> None:
        self._flow, self._parameters = flow, parameters

    def _expr(self, term: Term, fixed: dict[Atom, Expr], integers: Integers, fuel: int) -> Expr:
        """Reads, and operations that are not understood, are atoms of it."""
        if isinstance(term, Index):
            return substitute(term.expr, fixed.get)
        if isinstance(term, Apply) and is_integer(term.operation.type) and fuel:
            operands = [self._expr(each, fixed, integers, fuel - 1) for each in term.operands[:3]]
            if len(term.operands) == len(operands):
                value = integers.value(term.operation, operands, may_wrap=True)
                if value is not None and not drops_poison(term.operation, operands, value):
                    return value
        return variable(term)

    def function(self, term: Term, points: isl.Set, fuel: int = _MAX_READS) -> isl.Map | None:
        """Returns the term's value at those of the points for which it can be told."""
        size, fixed = points.dim(SET), dict[Atom, Expr]()
        points = points.detect_equalities()
        for k in range(size):
            if (value := points.plain_get_val_if_fixed(SET, k)).is_int():
                fixed[k] = constant(to_int(value))
        integers = Integers(self._parameters, Domain(size, points=points))
        expr = self._expr(term, fixed, integers, _MAX_OPERATIONS)
        reads = list(dict.fromkeys(a for a in variables_in(expr) if isinstance(a, Read)))
        columns: dict[Atom, Expr] = {read: variable(k) for k, read in enumerate(reads, size)}
        affine = self._parameters.affine(substitute(expr, columns.get))
        if affine is None or len(reads) > fuel:
            return None
        known = isl.Map.identity(points.get_space().map_from_set()).intersect_domain(points)
        for read in reads:
            known = known.flat_range_product(self._of_read(read, points, fuel - 1))
        next_step()
        return known.apply_range(function_of((affine,), size + len(reads)))

    def _of_read(self, read: Read, points: isl.Set, fuel: int) -> isl.Map:
        size = points.dim(SET)
        values = isl.Map.from_domain_and_range(points, isl.Set.empty(universe(1).get_space()))
        for source in self._flow.sources(read):
            step = resized(source.function, size, source.domain.depth).intersect_domain(points)
            own = None if step.is_empty() else self.function(source.term, step.range(), fuel)
            values = values if own is None else values | step.apply_range(own)
        return values


class Numbers:
    """Computes a term in single iterations."""

    def __init__(self, flow: Flow) -> None:
        self._stepper, self._tables = Stepper(flow, {}), flow.program.tables
        self._known: dict[tuple[Term, Point], Number | None] = {}

    def at(self, term: Term, point: Point, depth: int = 0) -> Number | None:
        if isinstance(term, Constant):
            return term.value
        if isinstance(term, Index):
            return self._stepper.value(term.expr, point)
        if (term, point) not in self._known and depth < _MAX_DEPTH:
            self._known[term, point] = self._computed(term, point, depth + 1)
        return self._known.get((term, point))

    def _computed(self, term: Term, point: Point, depth: int) -> Number | None:
        if isinstance(term, Read):
            source = self._stepper.source(term, point)
            return None if source is None else self.at(*source, depth)
        if not isinstance(term, Apply):
            return None
        function, table = exact_function(term.operation), self._tables.get(term.operation)
        values = []
        for operand in term.operands if function or table else ():
            if (value := self.at(operand, point, depth)) is None:
                return None
            if term.operation.name == SELECT:
                return self.at(term.operands[1 if value else 2], point, depth)
            values.append(value)
        if not table:
            return function(*values) if function else None
        position = 0
        for index, size in zip(values, table[1]):
            if not 0 <= index < size:
                return None
            position = position * size + int(index)
        element = table[0].at(position)
        return self.at(term_of_element(element), ()) if element else None


def are_equal_numbers(
    numbers: tuple[Numbers, Numbers], left: Term, right: Term, pairs: isl.Map
) -> bool:
    """Tells whether there are few pairs, and both terms are one known number in each."""
    if digest_of(left):
        pairs = resized(pairs, 0, pairs.dim(OUT))
    if digest_of(right):
        pairs = resized(pairs, pairs.dim(IN), 0)
    size, points = pairs.dim(IN), few_points(pairs.wrap().flatten())
    for point in points or ():
        first = numbers[0].at(left, point[:size])
        if first is None or not are_same(first, numbers[1].at(right, point[size:])):
            return False
    return points is not None
