"""Holds what the reading of one version knows at the op that it has reached."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from affine_lsp.equivalence.lowering.digits import Span
from affine_lsp.equivalence.lowering.effects import Effects
from affine_lsp.equivalence.lowering.meanings import (
    Lanes,
    Meaning,
    Memref,
    Operand,
    packed,
    unpacked,
)
from affine_lsp.equivalence.lowering.memory import Memory
from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.integers import expr_of, related
from affine_lsp.equivalence.model.interface import Interface, Version
from affine_lsp.equivalence.model.piecewise import atoms_in, is_affine, substitute
from affine_lsp.equivalence.model.program import Misuse, View
from affine_lsp.equivalence.model.terms import Buffer, NotModelled, Term
from affine_lsp.ir.affine import Atom, Division, Expr
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import Type


@dataclass(frozen=True)
class Approach:
    """Says how both versions are read.

    Each approach is sound, and they differ in what they prove.
    """

    # Tells whether a callee is known to be the same in both versions, and need not be inlined.
    is_proven: Callable[[Op], bool]
    # Tells whether an op with regions stands in both versions, word for word.
    is_unchanged: Callable[[Op], bool]
    # Tells whether a loop is left opaque, since it or its counterpart may have a race.
    may_race: Callable[[Op], bool]
    is_cautious: bool  # Unchanged nests and DMA are then left opaque too.
    follows_digits: bool  # Flattened indices are taken apart, as `FlatIndices` describes.


@dataclass(frozen=True)
class Hindsight:
    """Holds what an earlier reading of the same version found out."""

    escaping: frozenset[Op] = frozenset()  # These allocations are exposed from their start.
    unwritten: frozenset[str] = frozenset()  # These are keys of arguments and globals.
    splits: Mapping[Span, Expr] = field(default_factory=dict)


@dataclass
class Lowering:
    """Each method takes the op that asks, which is blamed if there is no answer."""

    version: Version
    interface: Interface
    approach: Approach
    hindsight: Hindsight
    builder: Builder
    memory: Memory
    effects: Effects
    lower_op: Callable[[Lowering, Op], None]
    values: dict[Value, Meaning] = field(default_factory=dict)
    unranked: set[Value] = field(default_factory=set)  # These arguments have their casts' type.
    globals: dict[str, View] = field(default_factory=dict)
    callers: list[Op] = field(default_factory=list)  # These functions are being inlined.
    frames: list[list[Buffer]] = field(default_factory=list)  # Each has its stack buffers.
    pools: dict[tuple[Buffer, Type], Buffer] = field(default_factory=dict)
    loop_numbers: Sequence[Expr] = ()  # These are the counters of the linalg op around.
    # A value that a loop carries is read from a variable, but may have a formula as well.
    formulas: dict[Atom, Expr] = field(default_factory=dict)
    on_slots: dict[Op, Value | None] = field(default_factory=dict)  # `ops_on_slots` gives these.
    ops_read: int = 0

    def bind(self, values: Sequence[Value], meanings: Sequence[Meaning]) -> None:
        self.values.update(zip(values, meanings))

    def is_memref(self, value: Value) -> bool:
        return isinstance(self.values.get(value), Memref)

    def meaning(self, value: Value, op: Op) -> Meaning:
        if value not in self.values:
            raise NotModelled(op, f"uses `{value.spelling}`, which cannot be followed")
        return self.values[value]

    def operand(self, value: Value, op: Op, kind: Type | None = None) -> Operand:
        """With the type of a vector, it gives lanes."""
        meaning = self.meaning(value, op)
        if isinstance(meaning, Memref):
            raise NotModelled(op, f"passes on the memref `{value.spelling}`, which is not modelled")
        return meaning if isinstance(meaning, Lanes) else unpacked(meaning, kind)

    def term(self, value: Value, op: Op) -> Term:
        return packed(self.builder, self.operand(value, op))

    def memref(self, value: Value, op: Op) -> Memref:
        if not isinstance(meaning := self.values.get(value), Memref):
            raise NotModelled(op, f"uses `{value.spelling}`, whose memory is not known")
        return meaning

    def view(self, value: Value, op: Op) -> View:
        (_, view), *others = self.memref(value, op).alternatives
        if others:
            raise NotModelled(op, f"uses `{value.spelling}`, which is one of several memrefs")
        return view

    def value_of(self, expr: Expr, op: Op) -> Expr:
        """Evaluates an expression over SSA values. A divisor that may not be positive is noted."""

        def leaf(atom: Atom) -> Expr | None:
            return expr_of(self.term(atom, op)) if isinstance(atom, Value) else None

        for atom in expr.terms:
            for each in atoms_in(Expr({atom: 1})):
                if isinstance(each, Division) and not each.divisor:
                    self._require_positive(each.right.substitute(leaf), op)
        return self.memory.digits.simplified(expr.substitute(leaf), op)

    def require_divisor(self, divisor: Expr, op: Op) -> bool:
        """Notes that an index must not be 0. Returns False if that depends on data."""
        parameters = self.builder.parameters
        if (affine := parameters.affine(divisor)) is None:
            return False
        parameters.may_overflow = True  # Dividing the least index by -1 would overflow.
        self.builder.forbid(Misuse.ZERO_DIVISOR, related("eq", affine), op)
        return True

    def _require_positive(self, divisor: Expr, op: Op) -> None:
        builder = self.builder
        if builder.integers.interval(divisor)[0] > 0:
            return
        if self.require_divisor(divisor, op):
            builder.require(Misuse.NEGATIVE_DIVISOR, [divisor], op)
        else:
            builder.precondition("a positive divisor", [builder.term_of(divisor)], op)

    def expr(self, expr: Expr, op: Op) -> Expr:
        """Works like `value_of` for a subscript, a size or a bound, which had best be affine."""
        value = self.value_of(expr, op)
        if is_affine(value):
            return value
        value = substitute(value, self.formulas.get)
        return self.builder.affine(value) or value

    def exprs(self, exprs: Sequence[Expr], op: Op) -> tuple[Expr, ...]:
        return tuple(self.expr(each, op) for each in exprs)

    @contextmanager
    def frame(self, op: Op) -> Iterator[None]:
        """Stands around the body of a function or an `alloca_scope`, with which allocas end."""
        self.frames.append([])
        yield
        for buffer in self.frames.pop():
            if buffer.depth == self.builder.domain.depth:
                self.effects.end(buffer, op)
