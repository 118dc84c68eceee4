"""Finds which values of a loop become vectors, or the op that cannot work on them.

A value is the same in all lanes, or an index that grows steadily from one lane to the next, or a
vector. This reads only the ops. Whether the iterations may run side by side is a matter of proof.
"""

from affine_lsp.editing.vector_loops import Widening
from affine_lsp.ir.affine import COMPOUND, Expr, variable
from affine_lsp.ir.constants import folded
from affine_lsp.ir.coverage import OVERFLOW
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.memory.domains import is_transparent
from affine_lsp.ir.memory.termination import may_not_return, may_trap
from affine_lsp.ir.op_table import (
    INDEX_ARITHMETIC,
    YIELDS,
    Effect,
    Trait,
    effect_of,
    has_trait,
    is_pure,
)
from affine_lsp.ir.ops import Computed, Indexing, LoopData, Op, Use, Value
from affine_lsp.ir.types import INDEX, MemRef, Scalar, Strided, Type
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, ELEMENTWISE_UNARY, SCALAR_CASTS
from affine_lsp.transforms.steps.outcomes import Objection

_ELEMENTWISE = frozenset(
    [
        *ELEMENTWISE_BINARY,
        *ELEMENTWISE_UNARY,
        *SCALAR_CASTS,
        "arith.cmpi",
        "arith.cmpf",
        "arith.select",
        "math.fma",
    ]
)
_CONTROL = ("affine.for", "affine.parallel", "affine.if", "scf.for", "scf.if")
_LANE_BITS = (8, 16, 32, 64)


def _fills_a_lane(kind: Type) -> bool:
    """A vector packs its lanes bit by bit, while a memref pads each element to whole bytes."""
    return kind == INDEX or (isinstance(kind, Scalar) and kind.bits in _LANE_BITS)


def _has_contiguous_rows(kind: MemRef) -> bool:
    layout = kind.layout
    return layout is None or (isinstance(layout, Strided) and layout.strides[-1:] == (1,))


def _index_expression(op: Op) -> Expr | None:
    if has_trait(op, Trait.APPLIES_MAP) and isinstance(op.data, Computed):
        return op.data.exprs[0]
    if op.name in INDEX_ARITHMETIC and op.is_modelled and op.result_types[0] == INDEX:
        return INDEX_ARITHMETIC[op.name](*(folded(use.value.expr) for use in op.uses))
    return None


class _Survey:
    """Makes one pass over a loop's ops, given the inner results that are known to be vectors."""

    def __init__(self, loop: Op, merged: dict[Op, set[int]]) -> None:
        self._merged = merged
        # Each of these indices comes from an op with `nuw`, and is poison where that goes below 0.
        self._poisoned_by: dict[Value, Op] = {}
        self.found = Widening(slopes={loop.body.arguments[0]: 1})

    def _varies(self, value: object) -> bool:
        return value in self.found.vectors or value in self.found.slopes

    def _slope(self, expr: Expr) -> int | None:
        """Returns how much an index grows from one lane to the next, if that is a constant."""
        slope = 0
        for atom, factor in expr.terms.items():
            if isinstance(atom, COMPOUND) and any(map(self._varies, variable(atom).variables())):
                return None
            if atom in self.found.vectors:
                return None
            slope += factor * self.found.slopes.get(atom, 0) if isinstance(atom, Value) else 0
        return slope

    def _poison_in(self, operands: list[Use]) -> Op | None:
        return next(filter(None, (self._poisoned_by.get(use.value) for use in operands)), None)

    def _widen(self, op: Op, operands: list[Use], results: list[int]) -> None:
        kinds = [use.type or use.value.type for use in operands]
        if not all(isinstance(k, Scalar) for k in (*kinds, *(op.result_types[k] for k in results))):
            raise Objection("{op} works on values that are not plain numbers", op)
        if source := self._poison_in(operands):
            reason = "{op} has `nuw`, so it may be poison in the lane that the others count from"
            raise Objection(reason, source)
        self.found.ops[op] = results
        self.found.operands |= dict.fromkeys(operands)
        self.found.vectors.update(value for value in op.results if value.number in results)

    def _visit_access(self, op: Op, data: Indexing) -> None:
        (reference,) = data.references
        slopes, kind = list(map(self._slope, reference.exprs)), reference.memref.type
        is_store = effect_of(op) is Effect.STORE
        if all(slope == 0 for slope in slopes):
            if is_store and self._varies(op.uses[0].value):
                reason = "all lanes of {op} would write one cell, as a reduction does"
                raise Objection(f"{reason}; vectorize a loop that moves its last subscript", op)
            return
        assert isinstance(kind, MemRef)
        if has_trait(op, Trait.MOVES_VECTOR):
            raise Objection("{op} moves a vector already", op)
        if not _fills_a_lane(kind.element):
            reason = f"{{op}} moves {kind.element.text}, and lanes have 8, 16, 32 or 64 bits"
            raise Objection(reason, op)
        if slopes != [*[0] * (len(slopes) - 1), 1] or not _has_contiguous_rows(kind):
            self.found.strided.append(op)
        self._widen(op, op.uses[:1] if is_store else [], [] if is_store else [0])

    def _visit_computation(self, op: Op) -> None:
        expr = _index_expression(op)
        if expr and is_affine(expr) and (slope := self._slope(expr)) is not None:
            self.found.slopes |= dict.fromkeys(op.results, slope)
            is_unsigned = "nuw" in op.flags.get(OVERFLOW.name, "")
            if source := op if is_unsigned else self._poison_in(op.uses):
                self._poisoned_by |= dict.fromkeys(op.results, source)
        elif op.name not in _ELEMENTWISE or not op.is_modelled:
            raise Objection("{op} differs from lane to lane, and has no form for vectors", op)
        elif may_trap(op):
            raise Objection("{op} may trap, which a vector op need not do in the same way", op)
        else:
            has_one_choice = has_trait(op, Trait.SELECTS) and not self._varies(op.uses[0].value)
            self._widen(op, op.uses[1:] if has_one_choice else op.uses, [0])

    def _visit_control(self, op: Op) -> None:
        inits = op.data.inits if isinstance(op.data, LoopData) else ()
        if any(self._varies(use.value) for use in op.uses if use not in inits):
            what = "bounds" if isinstance(op.data, LoopData) else "condition"
            raise Objection(f"the {what} of {{op}} would differ from lane to lane", op)
        merged = self._merged.setdefault(op, set())
        merged.update(k for k, use in enumerate(inits) if self._varies(use.value))
        if not merged:
            return
        if has_trait(op, Trait.CONCURRENT):
            raise Objection("{op} reduces values that differ from lane to lane", op)
        results = sorted(merged)
        self._widen(op, [inits[k] for k in results if inits], results)
        self.found.vectors.update(op.body.arguments[1 + k] for k in results if inits)

    def _visit_yield(self, op: Op) -> None:
        assert op.parent
        merged = self._merged.setdefault(op.parent, set())
        merged.update(k for k, use in enumerate(op.uses) if self._varies(use.value))
        if merged:
            self._widen(op, [op.uses[k] for k in sorted(merged)], [])

    def visit(self, op: Op) -> None:
        if may_not_return(op):
            raise Objection("{op} may not return, so the iterations have to run one by one", op)
        if op.name in YIELDS:
            self._visit_yield(op)
        elif op.name in _CONTROL and is_transparent(op):
            self._visit_control(op)
        elif effect_of(op) in (Effect.LOAD, Effect.STORE) and isinstance(op.data, Indexing):
            self._visit_access(op, op.data)
        elif not is_pure(op):
            raise Objection("{op} has effects that the lanes of a vector cannot share", op)
        elif any(self._varies(use.value) for use in op.uses):
            self._visit_computation(op)


def widening_of(loop: Op) -> Widening:
    """Returns what becomes a vector if an affine loop is vectorized. Raises `Objection`.

    It allows any stride, and lists the accesses whose stride is not 1 under `strided`.
    """
    merged: dict[Op, set[int]] = {}
    while True:  # A yield can make vectors of values that ops above it use.
        known = sum(map(len, merged.values()))
        survey = _Survey(loop, merged)
        for op in loop.walk()[1:]:
            if op.parent is not loop or op.name not in YIELDS:
                survey.visit(op)
        if sum(map(len, merged.values())) == known:
            return survey.found


def widest_element(widening: Widening) -> int:
    """Returns the bytes of the widest number that the vector ops give or store."""
    kinds = [value.type for value in widening.vectors] + [use.type for use in widening.operands]
    return max((kind.bytes or 1 for kind in kinds if kind and kind != INDEX), default=8)
