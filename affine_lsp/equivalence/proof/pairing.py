"""Guesses which operands of the two versions belong together.

A guess only tells the proof what to try next, and is never a value. So a wrong one can lose a
proof, but cannot give a wrong one.
"""

from collections.abc import Hashable, Sequence
from zlib import crc32

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import Point, nearest, nearest_parameters, with_parameters
from affine_lsp.equivalence.dataflow.stepping import Stepper
from affine_lsp.equivalence.model.arithmetic import bits_of, is_commutative
from affine_lsp.equivalence.model.parameters import Parameters
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Builtin,
    Constant,
    Index,
    Read,
    Term,
    digest_of,
)
from affine_lsp.polyhedral.sets.expressions import IN, SET

_DEPTHS = (0, 1, 2, 4)
_TYPICAL_SIZE = 8
_MAX_COPIES = 16
_MAX_HEIGHT = 64
_RING = {"arith.addi": int.__add__, "arith.subi": int.__sub__, "arith.muli": int.__mul__}


def _may_be_equal(first: Term, second: Term, depth: int = 3) -> bool:
    if isinstance(first, Read) or isinstance(second, Read):
        return True
    if not isinstance(first, Apply) or not isinstance(second, Apply):
        is_constant = isinstance(first, Constant)
        return type(first) is type(second) and (
            not is_constant or digest_of(first) == digest_of(second)
        )
    if SELECT in (first.operation.name, second.operation.name):
        return True
    if (first.operation.name, first.operation.attributes) != (
        second.operation.name,
        second.operation.attributes,
    ):
        return False
    orders = [second.operands]
    if is_commutative(first.operation):
        orders.append(second.operands[::-1])
    return not depth or any(
        all(_may_be_equal(a, b, depth - 1) for a, b in zip(first.operands, order))
        for order in orders
    )


def _mark(*parts: object) -> int:
    """Unlike `hash`, it is the same in every run."""
    return crc32(repr(parts).encode(errors="surrogatepass"))


class Outlines:
    """Judges operands by their own operations, and by the arguments that they read."""

    def __init__(self) -> None:
        self._known: dict[Term, int] = {}

    def _outline(self, root: Term) -> int:
        known, pending = self._known, [root]
        while pending:
            term = pending[-1]
            operands = term.operands if isinstance(term, Apply) and not _is_input(term) else ()
            if missing := [operand for operand in operands if operand not in known]:
                pending += missing
                continue
            parts = [known[operand] for operand in operands]
            if isinstance(term, Read):
                known[term] = _mark(term.buffer.contents and term.buffer.contents.attributes)
            elif isinstance(term, Apply) and _is_input(term):
                known[term] = _mark(term.operation.attributes)
            elif isinstance(term, Apply):
                parts = sorted(parts) if is_commutative(term.operation) else parts
                known[term] = _mark(term.operation.name, term.operation.attributes, parts)
            else:
                known[term] = _mark(digest_of(term))
            pending.pop()
        return known[root]

    def looks_swapped(self, first: Apply, second: Apply) -> bool:
        def likeness(order: Sequence[Term]) -> tuple[int, int]:
            pairs = list(zip(first.operands, order))
            alike = sum(self._outline(a) == self._outline(b) for a, b in pairs)
            return 2 if alike == 2 else sum(_may_be_equal(a, b) for a, b in pairs), alike == 2

        return likeness(second.operands[::-1]) > likeness(second.operands)


def _is_input(term: Apply) -> bool:
    return term.operation.name == Builtin.INITIAL


class Sampler:
    """Judges operands by where they come from in one pair of iterations."""

    def __init__(self, flows: tuple[Flow, Flow], parameters: Parameters) -> None:
        self._flows, self._parameters = flows, parameters
        self._steppers: dict[Hashable, list[Stepper]] = {}
        self._known: dict[tuple[Stepper, Term, Point, int], int] = {}

    def _unfolded(self, stepper: Stepper, term: Term, point: Point, depth: int, height: int) -> int:
        """Computes in a made-up model, in which only integer sums and products are themselves."""
        for _ in range(_MAX_COPIES):
            if isinstance(term, Read) and (found := stepper.source(term, point)):
                term, point = found
            elif (arm := _taken_arm(stepper, term, point)) is not None:
                term = arm
        if isinstance(term, Index):
            return stepper.value(term.expr, point) or 0
        if not isinstance(term, Apply):
            return _mark(digest_of(term))
        if (key := (stepper, term, point, depth)) not in self._known:
            operation, is_ring = term.operation, term.operation.name in _RING and depth > 0
            operands = term.operands if (depth or _is_input(term)) and height else ()
            below = depth if is_ring else max(depth - 1, 0)
            parts = [self._unfolded(stepper, each, point, below, height - 1) for each in operands]
            if is_ring and parts:
                self._known[key] = _RING[operation.name](*parts) % 2 ** bits_of(operation.type)
            else:
                parts = sorted(parts) if is_commutative(operation) else parts
                self._known[key] = _mark(operation.name, operation.attributes, parts)
        return self._known[key]

    def _marks(self, stepper: Stepper, term: Term, point: Point) -> list[Hashable]:
        marks = [self._unfolded(stepper, term, point, depth, _MAX_HEIGHT) for depth in _DEPTHS]
        while isinstance(term, Apply) and term.operands:
            term = term.operands[0]
        cells = term.cells if isinstance(term, Read) else ()
        return [*marks, tuple(stepper.value(cell, point) for cell in cells)]

    def marks(
        self, lefts: Sequence[Term], rights: Sequence[Term], pairs: isl.Map
    ) -> list[list[list[Hashable]]]:
        """Describes the terms of each side more and more deeply, and last by their subscripts."""
        points, ranges = pairs.wrap().flatten(), self._parameters.ranges
        values = {
            name: min(_TYPICAL_SIZE + k, ends[1]) for k, (name, ends) in enumerate(ranges.items())
        }
        values |= nearest_parameters(points, values, _TYPICAL_SIZE)
        both = nearest(with_parameters(points, values), range(2, 2 + points.dim(SET)))
        if (key := tuple(values.items())) not in self._steppers:
            self._steppers[key] = [Stepper(flow, values) for flow in self._flows]
        places = both[: pairs.dim(IN)], both[pairs.dim(IN) :]
        return [
            [self._marks(stepper, term, point) for term in terms]
            for stepper, terms, point in zip(self._steppers[key], (lefts, rights), places)
        ]

    def looks_swapped(self, first: Apply, second: Apply, pairs: isl.Map) -> bool:
        (a, b), (c, d) = self.marks(first.operands, second.operands, pairs)

        def likeness(left: list[Hashable], right: list[Hashable]) -> int:
            agree = [x == y for x, y in zip(left, right)]
            return 3 * sum(agree[:-1]) + agree[-1]

        return likeness(a, d) + likeness(b, c) > likeness(a, c) + likeness(b, d)

    def classes(
        self, lefts: Sequence[Term], rights: Sequence[Term], pairs: isl.Map
    ) -> list[list[Hashable]]:
        """Gives those terms one label that seem to be equal."""
        return [[marks[-2] for marks in side] for side in self.marks(lefts, rights, pairs)]


def _taken_arm(stepper: Stepper, term: Term, point: Point) -> Term | None:
    if not isinstance(term, Apply) or term.operation.name != SELECT:
        return None
    condition = term.operands[0]
    if not isinstance(condition, Index):
        return None
    return term.operands[1 if stepper.value(condition.expr, point) else 2]
