"""Follows two different values back through their dataflow, to where they part."""

from dataclasses import dataclass, replace

from affine_lsp.equivalence.dataflow.evaluation import Evaluator
from affine_lsp.equivalence.dataflow.inputs import Value
from affine_lsp.equivalence.dataflow.sets import Point
from affine_lsp.equivalence.model.arithmetic import are_same
from affine_lsp.equivalence.model.interface import key_of
from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Builtin,
    Domain,
    Read,
    Term,
    op_of,
)
from affine_lsp.equivalence.outcomes import Cell, Making, Origin, Step
from affine_lsp.ir.op_table import COMMUTATIVE, Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import spend

_MAKINGS: dict[str, Making] = {
    Builtin.INITIAL: Making.INPUT,
    Builtin.ARGUMENT: Making.INPUT,
    Builtin.UNDEFINED: Making.UNDEFINED,
}


def step_of(
    evaluator: Evaluator, op: Op, domain: Domain, point: Point, cell: Cell | None = None
) -> Step:
    iteration = {each.name: evaluator.index(each.value, point) for each in domain.counters}
    return Step(op, iteration, cell)


def _access_step(evaluator: Evaluator, access: Access, point: Point) -> Step | None:
    buffer = access.buffer
    subscripts = tuple(evaluator.index(cell, point) for cell in access.cells[buffer.depth :])
    cell = Cell(buffer.name, subscripts if buffer.type else None)
    return step_of(evaluator, access.op, access.domain, point, cell) if access.op else None


@dataclass(frozen=True)
class Trace:
    """A run of a term, with the accesses through which its value was reached."""

    evaluator: Evaluator
    term: Term
    domain: Domain
    point: Point
    user: Step | None = None
    load: Step | None = None
    store: Step | None = None
    copied: Cell | None = None
    is_final: bool = False

    @property
    def value(self) -> Value:
        return self.evaluator.value(self.term, self.point)

    def settled(self) -> "Trace":
        """Past the reads, and the terms that only pass a value on."""
        trace, evaluator = self, self.evaluator
        while True:
            spend(0)
            term, point = trace.term, trace.point
            if isinstance(term, Read) and (found := evaluator.source_of(term, point)):
                source, there = found
                load = _access_step(evaluator, term, point)
                if trace.load and not trace.is_final:
                    trace = replace(
                        trace, copied=load.cell if load and term.buffer.type else trace.copied
                    )
                else:
                    store = _access_step(evaluator, source.write, there) if source.write else None
                    is_final = bool(term.op and has_trait(term.op, Trait.RETURN))
                    trace = replace(trace, load=load, store=store, is_final=is_final)
                trace = replace(trace, term=source.term, domain=source.domain, point=there)
            elif isinstance(term, Apply) and not _is_users_select(term):
                if not (chosen := evaluator.choice(term, point)):
                    return trace
                trace = replace(trace, term=chosen[0], point=chosen[1])
            else:
                return trace

    def operands(self) -> list["Trace"]:
        term = self.term
        if not isinstance(term, Apply) or term.operation.name in (*_MAKINGS, Builtin.OUTCOME):
            return []
        user = step_of(self.evaluator, term.op, self.domain, self.point) if term.op else None
        return [
            Trace(self.evaluator, each, self.domain, self.point, user) for each in term.operands
        ]

    @property
    def making(self) -> Making:
        name = self.term.operation.name if isinstance(self.term, Apply) else ""
        return _MAKINGS.get(name, Making.COMPUTED)

    def origin(self) -> Origin:
        trace, term = self, self.term
        if isinstance(term, Apply) and term.operation.name == Builtin.INITIAL and term.op:
            first = self._first_load(term)
            if self.load and not self.is_final:
                trace = replace(self, copied=first.cell if first else None)
            else:
                trace = replace(self, load=first, store=None, is_final=False)
        accesses = trace.load, trace.store, trace.copied, trace.is_final
        return Origin(self.value, self.making, op_of(term), self.user, *accesses, self._argument())

    def _argument(self) -> str | None:
        if not isinstance(self.term, Apply) or self.term.operation.name != Builtin.ARGUMENT:
            return None
        arguments = self.evaluator.flow.program.function.body.arguments
        names = {key_of(each): each.spelling for each in arguments}
        return names[self.term.operation.attributes[0]]

    def _first_load(self, term: Apply) -> Step | None:
        evaluator = self.evaluator
        cell = tuple(int(evaluator.value(each, self.point) or 0) for each in term.operands)
        name = evaluator.flow.program.outputs[term.operation.attributes[0]].name
        return Step(term.op, {}, Cell(name, cell)) if term.op else None


def _is_users_select(term: Apply) -> bool:
    return term.op is not None and term.op.name == term.operation.name


def _differ(first: Trace, second: Trace) -> bool:
    a, b = first.value, second.value
    return a is not None and b is not None and not are_same(a, b)


def _are_alike(first: Trace, second: Trace) -> bool:
    a, b = first.term, second.term
    return isinstance(a, Apply) and isinstance(b, Apply) and a.operation == b.operation


def _differing_operands(first: Trace, second: Trace) -> list[tuple[Trace, Trace]]:
    if not isinstance(a := first.term, Apply) or not _are_alike(first, second):
        return []
    left, right = first.operands(), second.operands()
    orders = [right, *[right[::-1]] * (a.operation.name in COMMUTATIVE)]
    choices = (
        [(x.settled(), y.settled()) for x, y in zip(left, order) if _differ(x, y)]
        for order in orders
    )
    return min(choices, key=lambda pairs: (len(pairs), sum(not _are_alike(*p) for p in pairs)))


def parting_of(first: Trace, second: Trace) -> tuple[Trace, Trace, bool]:
    """The two runs, and whether the second merely reads another value than it should."""
    known = set(first.evaluator.stored_values())

    def is_misread(left: Trace, right: Trace) -> bool:
        is_made = left.making is right.making is Making.COMPUTED
        is_stale = right.value in known and not right.is_final
        return bool(left.load or right.load) and (not is_made or is_stale)

    first, second = first.settled(), second.settled()
    while not is_misread(first, second) and (pairs := _differing_operands(first, second)):
        first, second = next((pair for pair in pairs if is_misread(*pair)), pairs[0])
    return first, second, is_misread(first, second)
