"""Folds constants through memory, in those iterations in which a term's operands are constant."""

from itertools import product

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.lowering.constants import term_of_number
from affine_lsp.equivalence.model.arithmetic import Number, are_same, exact_function, may_be_poison
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Constant,
    Index,
    Read,
    Term,
    type_of,
)
from affine_lsp.ir.op_table import COMMUTATIVE
from affine_lsp.ir.types import Scalar
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import SET
from affine_lsp.polyhedral.sets.points import universe

_MAX_CASES, _MAX_DEPTH = 8, 48
# The right operand with which an op gives its left one, and that with which it gives the right.
_NEUTRAL: dict[str, Number] = {
    **{f"arith.{name}": 0 for name in "addi subi ori xori shli shrsi shrui".split()},
    **{"arith.muli": 1, "arith.divsi": 1, "arith.divui": 1, "arith.andi": -1},
    **{"arith.addf": -0.0, "arith.subf": 0.0, "arith.mulf": 1.0, "arith.divf": 1.0},
}
_ABSORBING: dict[str, Number] = {"arith.muli": 0, "arith.andi": 0, "arith.ori": -1}
_CANCELLING = ("arith.subi", "arith.xori")
_IDEMPOTENT = ("arith.andi", "arith.ori", "arith.maxsi", "arith.minsi")
_INVERSES = {
    "arith.negf": "arith.negf",
    "arith.truncf": "arith.extf",
    "arith.bitcast": "arith.bitcast",
}


def _undone(term: Apply) -> Term | None:
    """Returns the value that the term only converts there and back."""
    inner = term.operands[0] if len(term.operands) == 1 else None
    original = term.expr.as_variable if term.expr else None
    is_plain = isinstance(inner, Apply) and not (inner.operation.flags or term.operation.flags)
    if (
        isinstance(inner, Apply)
        and is_plain
        and inner.operation.name == _INVERSES.get(term.operation.name)
    ):
        kind = inner.operation.operand_type or inner.operation.type
        return inner.operands[0] if kind == term.operation.type else None
    if isinstance(original, Apply | Read) and original is not term:
        return original if type_of(original) == term.operation.type else None
    return None


class Folding:
    """In the second version, an operand that may be poison must not be folded away."""

    def __init__(self, flow: Flow, is_second: bool) -> None:
        self._flow, self._is_second = flow, is_second
        self._constants: dict[tuple[Term, int], list[tuple[isl.Set, Number]]] = {}
        self._depth = 0

    def constants(self, term: Term, depth: int) -> list[tuple[isl.Set, Number]]:
        """Finds some iterations, of this many counters, in which the term is a known number."""
        if (term, depth) not in self._constants and self._depth < _MAX_DEPTH:
            self._constants[term, depth] = []  # A recurrence is not followed.
            self._depth += 1
            try:
                self._constants[term, depth] = self._find(term, depth)[:_MAX_CASES]
            finally:
                self._depth -= 1
        return self._constants.get((term, depth), [])

    def _find(self, term: Term, depth: int) -> list[tuple[isl.Set, Number]]:
        if isinstance(term, Constant):
            return [(universe(depth), term.value)]
        if isinstance(term, Index):
            return [] if term.expr.terms else [(universe(depth), term.expr.const)]
        found = []
        if isinstance(term, Read):
            for source in self._flow.sources(term):
                for points, value in self.constants(source.term, source.domain.depth):
                    reading = source.function.intersect_range(points).domain()
                    found.append((reading.add_dims(SET, depth - term.domain.depth), value))
        elif isinstance(term, Apply):
            found = self._computed(term, depth)
            for points, simpler in self._reduced(term, depth):
                found += [(points & own, value) for own, value in self.constants(simpler, depth)]
        next_step()
        return [(points, value) for points, value in found if not points.is_empty()]

    def _computed(self, term: Apply, depth: int) -> list[tuple[isl.Set, Number]]:
        function, found = exact_function(term.operation), []
        if function is None:
            return []
        for cases in product(*(self.constants(operand, depth) for operand in term.operands)):
            value = function(*(number for _, number in cases))
            if value is not None:
                points = universe(depth)
                for own, _ in cases:
                    points &= own
                found.append((points, value))
        return found

    def _reduced(self, term: Apply, depth: int) -> list[tuple[isl.Set, Term]]:
        """Simplifies it by the identities that MLIR's folders use."""
        name, operands, kind = term.operation.name, term.operands, term.operation.type
        if (inner := _undone(term)) is not None:
            return [(universe(depth), inner)]
        may_drop = not (self._is_second and may_be_poison(term))
        if name == SELECT and operands[1] is operands[2] and may_drop:
            return [(universe(depth), operands[1])]
        if name == SELECT:
            cases = self.constants(operands[0], depth)
            return [(points, operands[1 if value else 2]) for points, value in cases]
        if len(operands) != 2 or not isinstance(kind, Scalar):
            return []
        is_safe = not (self._is_second and term.operation.flags)
        if operands[0] is operands[1] and name in _IDEMPOTENT:
            return [(universe(depth), operands[0])]
        if operands[0] is operands[1] and name in _CANCELLING and may_drop:
            return [(universe(depth), term_of_number(0, kind))]
        found = []
        for k in (1, 0) if name in COMMUTATIVE else (1,):
            for points, value in self.constants(operands[k], depth):
                if name in _NEUTRAL and are_same(value, _NEUTRAL[name]) and is_safe:
                    found.append((points, operands[1 - k]))
                elif name in _ABSORBING and value == _ABSORBING[name] and may_drop:
                    found.append((points, operands[k]))
        return found

    def simpler(self, term: Term, depth: int) -> list[tuple[isl.Set, Term]]:
        """Terms that equal this one in some iterations, and are constants or its operands."""
        if not isinstance(term, Apply) or not isinstance(kind := term.operation.type, Scalar):
            return []
        cases = self.constants(term, depth)
        folded = [(points, term_of_number(value, kind, term.op)) for points, value in cases]
        return folded + self._reduced(term, depth)
