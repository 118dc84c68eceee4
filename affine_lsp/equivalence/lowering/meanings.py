"""Describes what an SSA value stands for: a term, a memref, or the lanes of a vector."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.piecewise import ALWAYS, conjunction, negation, where_true
from affine_lsp.equivalence.model.program import View, lanes_of, scalar_in
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Buffer,
    Builtin,
    Every,
    Index,
    Operation,
    Term,
    indices,
)
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import Type, Vector

Position = tuple[Expr, ...]
_MAX_HEIGHT = 24
_MAX_NESTED_ARMS = 6


@dataclass(frozen=True)
class Memref:
    """Describes a memref value, which is each of these views where its cases hold."""

    alternatives: tuple[tuple[Cases, View], ...]

    @staticmethod
    def of(view: View) -> Memref:
        return Memref(((ALWAYS, view),))


@dataclass(eq=False)
class Lanes:
    """Describes a vector, as a function from the position of a lane to its term.

    The position may be symbolic, so a vector costs the same whatever its width. The function runs
    where the lane is used. So it may read only such buffers as `kept` makes, which never change.
    """

    type: Vector
    compute: Callable[[Position], Term]
    height: int = 0  # This is the length of the longest chain of such functions below it.
    _known: dict[object, Term] = field(default_factory=dict)

    def at(self, builder: Builder, position: Position) -> Term:
        key = builder.domain, builder.guard, position
        if key not in self._known:
            self._known[key] = self.compute(position)
        return self._known[key]


Operand = Term | Lanes
Meaning = Term | Lanes | Memref


def sizes_of(kind: Type | None) -> tuple[Expr, ...]:
    return tuple(map(constant, lanes_of(kind)))


def lane_of(builder: Builder, operand: Operand, position: Position) -> Term:
    """A scalar is the same in every lane."""
    return operand.at(builder, position) if isinstance(operand, Lanes) else operand


def value_buffer(builder: Builder, kind: Vector) -> Buffer:
    buffer = builder.buffer("a vector", kind.element, sizes_of(kind))
    buffer.is_value = True
    return buffer


def lanes_in(builder: Builder, buffer: Buffer, kind: Vector, op: Op) -> Lanes:
    return Lanes(kind, lambda position: builder.read(buffer, position, op))


def kept(
    builder: Builder, kind: Type | None, compute: Callable[[Position], Term], op: Op
) -> Operand:
    """Computes a scalar, or all lanes of a vector, at this place."""
    if not isinstance(kind, Vector):
        return compute(())
    buffer = value_buffer(builder, kind)
    with builder.every_cell(sizes_of(kind)) as position:
        builder.write(buffer, position, compute(position), op)
    return lanes_in(builder, buffer, kind, op)


def derived(
    builder: Builder,
    kind: Type | None,
    compute: Callable[[Position], Term],
    operands: Sequence[Operand],
    op: Op,
) -> Operand:
    """Works like `kept` for a function of the operands alone, which can wait until it is used."""
    height = 1 + max((each.height for each in operands if isinstance(each, Lanes)), default=0)
    if isinstance(kind, Vector) and height < _MAX_HEIGHT:
        return Lanes(kind, compute, height)
    return kept(builder, kind, compute, op)


def packed(builder: Builder, operand: Operand) -> Term:
    """Returns one term for a whole vector."""
    if not isinstance(operand, Lanes):
        return operand
    with builder.every_cell(sizes_of(operand.type)) as position:
        lanes = Every(operand.at(builder, position), builder.domain, len(position))
    return Apply(Operation(Builtin.VECTOR, operand.type), (lanes,))


def unpacked(term: Term, kind: Type | None) -> Operand:
    """Undoes `packed`."""
    if not isinstance(kind, Vector):
        return term
    operation = Operation(Builtin.LANE, kind.element)
    return Lanes(kind, lambda position: Apply(operation, (term, *indices(position))))


def selected(
    builder: Builder,
    condition: Operand | Cases,
    arms: tuple[Operand, Operand],
    kind: Type | None,
    op: Op,
) -> Operand:
    """Returns the first arm where the condition holds, and the second elsewhere."""
    kind = next((arm.type for arm in arms if isinstance(arm, Lanes)), kind)
    chosen, other = (arm if isinstance(arm, Lanes) else unpacked(arm, kind) for arm in arms)

    def compute(position: Position) -> Term:
        holds = condition if isinstance(condition, tuple) else lane_of(builder, condition, position)
        lanes = lane_of(builder, chosen, position), lane_of(builder, other, position)
        return builder.select(holds, *lanes, scalar_in(kind))

    return derived(builder, kind, compute, (chosen, other), op)


class Variable:
    """Holds a scalar or a vector that one iteration of a loop hands to the next."""

    def __init__(
        self, builder: Builder, name: str, kind: Type | None, first: Operand, op: Op
    ) -> None:
        self._builder = builder
        self.type = first.type if isinstance(first, Lanes) else kind
        self.buffer = builder.buffer(name, scalar_in(self.type), sizes_of(self.type))
        self._held: Operand | None = None  # `get` has given this since the last `set`.
        self.set(first, op)

    def get(self, op: Op) -> Operand:
        builder = self._builder
        self._held = kept(builder, self.type, lambda lane: builder.read(self.buffer, lane, op), op)
        return self._held

    def set(self, operand: Operand, op: Op) -> None:
        builder = self._builder
        if isinstance(self.type, Vector):
            lanes = operand if isinstance(operand, Lanes) else unpacked(operand, self.type)
            with builder.every_cell(sizes_of(self.type)) as position:
                self._set_lane(position, lane_of(builder, lanes, position), op)
        else:
            self._set_lane((), packed(builder, operand), op)
        self._held = None

    def _set_lane(self, position: Position, term: Term, op: Op) -> None:
        """Writes nothing where the value stays, so that dataflow finds where it was last set."""
        builder = self._builder
        old = None if self._held is None else lane_of(builder, self._held, position)
        pending = [(ALWAYS, term)]
        while pending:
            cases, term = pending.pop()
            if (arms := _affine_arms(term)) and _may_keep(term, old, _MAX_NESTED_ARMS):
                pending += [(conjunction(cases, own), arm) for own, arm in arms]
            elif term is not old:
                with builder.where(cases):
                    builder.write(self.buffer, position, term, op)


def _affine_arms(term: Term) -> list[tuple[Cases, Term]]:
    """Returns the arms of a `select` whose condition is affine, each with its cases."""
    if not isinstance(term, Apply) or term.operation.name != SELECT:
        return []
    condition, chosen, other = term.operands
    if not isinstance(condition, Index):
        return []
    cases = where_true(condition.expr)
    return [(cases, chosen), (negation(cases), other)]


def _may_keep(term: Term, old: Term | None, depth: int) -> bool:
    arms = _affine_arms(term) if depth else []
    return term is old or any(_may_keep(arm, old, depth - 1) for _, arm in arms)
