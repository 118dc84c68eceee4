"""What each SSA value stands for at the place that the lowering has reached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.program import View
from affine_lsp.equivalence.model.terms import Index, NotModelled, Term
from affine_lsp.ir.affine import Atom, Expr, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.compose import Extent
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import Type


@dataclass(frozen=True)
class Memref:
    """A memref value, which is each of these views where its cases hold."""

    alternatives: tuple[tuple[Cases, View], ...]

    @staticmethod
    def of(view: View) -> "Memref":
        return Memref(((((),), view),))


Meaning = Term | Memref


class Bindings:
    """Each method takes the op that asks, which is blamed if there is no answer."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self.parameters = builder, builder.parameters
        self.values: dict[Value, Meaning] = {}

    def is_memref(self, value: Value) -> bool:
        return isinstance(self.values.get(value), Memref)

    def meaning(self, value: Value, op: Op) -> Meaning:
        return self.values.get(value) or self.term(value, op)

    def term(self, value: Value, op: Op) -> Term:
        meaning = self.values.get(value)
        if meaning is None or isinstance(meaning, Memref):
            raise NotModelled(op, f"passes on `{value.spelling}`, which cannot be followed")
        return meaning

    def memref(self, value: Value, op: Op) -> Memref:
        if not isinstance(meaning := self.values.get(value), Memref):
            raise NotModelled(op, f"uses `{value.spelling}`, whose memory is not known")
        return meaning

    def view(self, value: Value, op: Op) -> View:
        (_, view), *others = self.memref(value, op).alternatives
        if others:
            raise NotModelled(op, f"uses `{value.spelling}`, which is one of several memrefs")
        return view

    def operands(self, values: Sequence[Value], op: Op) -> list[Term | View]:
        return [self.view(v, op) if self.is_memref(v) else self.term(v, op) for v in values]

    def index(self, expr: Expr, op: Op) -> Term:
        """For an expression of the IR, in which a position is one of a view's subscripts."""

        def leaf(atom: Atom) -> Term:
            if isinstance(atom, Extent):
                return Index(self.view(atom.memref, op).sizes[atom.axis])
            if isinstance(atom, Value):
                return self.term(atom, op)
            assert isinstance(atom, int)
            return Index(variable(Lane(atom)))

        return self.builder.term_of(expr, leaf, op)

    def affine(self, exprs: Sequence[Expr], op: Op) -> tuple[Expr, ...]:
        found = self.parameters.exprs_of([self.index(expr, op) for expr in exprs])
        if found is None:
            raise NotModelled(op, "has a size, an offset or a stride that is not affine")
        return found

    def by_cases(
        self, op: Op, kind: Type | None, arms: Sequence[tuple[Cases, Callable[[], Term]]]
    ) -> Term:
        """The value that each arm gives where its cases hold."""
        if len(arms) == 1:
            return arms[0][1]()
        chosen = self.builder.scalar(op.results[0].spelling, kind)
        for cases, compute in arms:
            with self.builder.where(cases):
                self.builder.write(chosen, (), compute(), op)
        return self.builder.read(chosen, (), op)
