"""Outlines a function whose loops, branches and subscripts depend on no data, at given sizes.

In such a function it can be told without a run which iterations touch which cells.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.interpreter.arithmetic import DIVISIONS, function_of
from affine_lsp.equivalence.interpreter.control import counted_loop_of
from affine_lsp.equivalence.interpreter.expressions import Formula, formula_of
from affine_lsp.equivalence.interpreter.machine import Machine
from affine_lsp.equivalence.interpreter.memory import Home, View, new_memref, placement_of
from affine_lsp.equivalence.interpreter.operations import operation_of
from affine_lsp.equivalence.interpreter.views import VIEW_OPS
from affine_lsp.ir.affine import Atom, Expr, Interval, constant
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.op_table import INDEX_ARITHMETIC, Trait, has_trait
from affine_lsp.ir.ops import Block, Computed, Condition, Indexing, Op, Value
from affine_lsp.ir.types import INDEX, MemRef

Ranges = dict[Atom, Interval]  # The values that each counter may have.

_SCALAR_OPS = ("arith.constant", "arith.select", "affine.apply", "affine.min", "affine.max")
_TOP_LEVEL_OPS = ("memref.alloc", "memref.alloca", "memref.get_global", "memref.dim")
_MAX_FACTOR = 1 << 32  # With a larger one an index could overflow.


class NotStatic(Exception):
    """The function has an op that an outline cannot stand for."""


@dataclass(frozen=True, slots=True, eq=False)
class Access:
    op: Op
    is_store: bool
    value: Value  # It is loaded, or stored.
    view: View
    subscripts: tuple[Expr, ...]  # Their only variables are the counters.
    formula: Formula


@dataclass(frozen=True, slots=True, eq=False)
class Computation:
    results: Sequence[Value]
    operands: Sequence[Value]


@dataclass(frozen=True, slots=True, eq=False)
class Renewal:
    """Describes an allocation inside a loop. All its buffers are one, which starts afresh here."""

    view: View


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    nodes: tuple[Node, ...]
    arguments: Sequence[Value]
    yielded: Sequence[Value]


@dataclass(frozen=True, slots=True, eq=False)
class Loop:
    op: Op
    counter: Value
    lower: tuple[Expr, ...]
    upper: tuple[Expr, ...]
    step: int
    inits: Sequence[Value]
    body: Body
    bounds: Formula

    def trips(self, counters: Mapping[Value, int]) -> range:
        numbers, split = self.bounds(counters), len(self.lower)
        return range(max(numbers[:split]), min(numbers[split:]), self.step)

    def interval(self, ranges: Ranges) -> Interval | None:
        """It holds every value of the counter. None if the loop cannot run."""
        lows, highs = ([interval_of(e, ranges) for e in own] for own in (self.lower, self.upper))
        first, last = max(low for low, _ in lows), min(high for _, high in highs) - 1
        if first == max(high for _, high in lows):
            last -= (last - first) % self.step
        return (first, last) if first <= last else None


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    op: Op
    constraints: tuple[tuple[Expr, bool], ...]
    arms: tuple[Body, ...]
    margins: Formula  # It gives the value of each constraint's expression.

    def taken_arms(self, counters: Mapping[Value, int]) -> Sequence[Body]:
        """Returns the one that runs in this iteration, or none for a missing `else`."""
        pairs = zip(self.margins(counters), self.constraints)
        holds = all(n == 0 if is_equality else n >= 0 for n, (_, is_equality) in pairs)
        return self.arms[:1] if holds else self.arms[1:]

    def open_arms(self, ranges: Ranges) -> Sequence[Body]:
        """Returns those that may run, and perhaps more."""
        margins = [(interval_of(e, ranges), is_equality) for e, is_equality in self.constraints]
        if any(high < 0 or (is_equality and low > 0) for (low, high), is_equality in margins):
            return self.arms[1:]
        if all(low >= 0 and not (is_equality and high) for (low, high), is_equality in margins):
            return self.arms[:1]
        return self.arms


Node = Access | Computation | Renewal | Loop | Branch


def interval_of(expr: Expr, ranges: Ranges) -> Interval:
    interval = expr.interval(ranges)
    assert interval
    return interval


def accesses_in(nodes: Sequence[Node], ranges: Ranges) -> Iterator[tuple[Access, Ranges]]:
    """Yields each access that may run, with the values that its counters may have."""
    for node in nodes:
        if isinstance(node, Access):
            yield node, ranges
        elif isinstance(node, Loop) and (interval := node.interval(ranges)):
            yield from accesses_in(node.body.nodes, {**ranges, node.counter: interval})
        elif isinstance(node, Branch):
            for arm in node.open_arms(ranges):
                yield from accesses_in(arm.nodes, ranges)


@dataclass
class _Reader:
    machine: Machine
    entry: Block
    exprs: dict[Atom, Expr] = field(default_factory=dict)  # The integers that depend on no data.
    views: dict[Value, View] = field(default_factory=dict)
    freed: set[object] = field(default_factory=set)

    def _take_from_run(self, values: Sequence[Value]) -> None:
        for value in values:
            datum = self.machine.values.get(value)
            if type(datum) is int:
                self.exprs[value] = constant(datum)
            elif type(datum) is View:
                self.views[value] = datum

    def _known(self, expr: Expr) -> Expr | None:
        if not all(atom in self.exprs for atom in expr.variables()):
            return None
        known = expr.substitute(self.exprs.get)
        is_small = all(abs(factor) < _MAX_FACTOR for factor in (known.const, *known.terms.values()))
        return known if is_affine(known) and is_small else None

    def _static(self, exprs: Sequence[Expr]) -> tuple[Expr, ...]:
        known = tuple(filter(None, map(self._known, exprs)))
        if len(known) < len(exprs):
            raise NotStatic
        return known

    def _access(self, op: Op, data: Indexing) -> Access:
        reference, is_store = data.references[0], op.name.endswith("store")
        view = self.views.get(reference.memref.value)
        if view is None or view.layout or view.scale != 1 or view.element != view.buffer.element:
            raise NotStatic
        is_forbidden = view.buffer in self.freed or (is_store and view.buffer.home is Home.CONSTANT)
        if is_forbidden or not (is_store or op.results) or min(view.strides, default=0) < 0:
            raise NotStatic
        subscripts = self._static(reference.exprs)
        value = op.uses[0].value if is_store else op.results[0]
        return Access(op, is_store, value, view, subscripts, formula_of(subscripts))

    def _loop(self, op: Op) -> Loop:
        loop = counted_loop_of(op)
        if loop is None or loop.is_unsigned or loop.dim.variable.type != INDEX:
            raise NotStatic
        dim = loop.dim
        lower, upper, (step,) = map(self._static, (dim.lower, dim.upper, [dim.step]))
        if step.terms or step.const <= 0:
            raise NotStatic
        self.exprs[dim.variable] = dim.variable.expr
        inits, body = [use.value for use in loop.inits], self.body(op.body)
        return Loop(
            op, dim.variable, lower, upper, step.const, inits, body, formula_of(lower + upper)
        )

    def _renewal(self, op: Op) -> Renewal:
        kind = op.result_types[0]
        if not isinstance(kind, MemRef) or kind.cells is None or kind.layout or not op.results:
            raise NotStatic
        sizes, name = tuple(size or 0 for size in kind.shape or ()), op.results[0].spelling
        cells, placement = self.machine.unwritten_cells(kind), placement_of(kind, sizes, ())
        view = self.views[op.results[0]] = new_memref(
            name, kind, sizes, placement, Home.HEAP, cells
        )
        return Renewal(view)

    def _computation(self, op: Op) -> Computation:
        operands = [use.value for use in op.uses]
        if op.name not in _SCALAR_OPS:
            operation = operation_of(op)
            if operation is None or not function_of(operation[0]):
                raise NotStatic
        if op.name in DIVISIONS and (self._static([operands[1].expr])[0].as_constant or 0) <= 0:
            raise NotStatic
        expr = None
        if isinstance(op.data, Computed) and len(op.data.exprs) == 1:
            (expr,) = self._static(op.data.exprs)
        elif op.name in INDEX_ARITHMETIC and op.result_types[0] == INDEX:
            expr = self._known(INDEX_ARITHMETIC[op.name](operands[0].expr, operands[1].expr))
        elif op.block is self.entry and all(each in self.exprs for each in operands):
            self._take_from_run(op.results)
        self.exprs.update((result, expr) for result in op.results if expr)
        return Computation(op.results, operands)

    def _node(self, op: Op) -> Node | None:
        is_on_top = op.block is self.entry
        if not op.is_modelled:
            raise NotStatic
        if op.name in ("affine.load", "affine.store", "memref.load", "memref.store"):
            assert isinstance(op.data, Indexing)
            return self._access(op, op.data)
        if op.name in ("affine.for", "scf.for"):
            return self._loop(op)
        if isinstance(op.data, Condition):
            margins = self._static([expr for expr, _ in op.data.constraints])
            constraints = tuple(zip(margins, (flag for _, flag in op.data.constraints)))
            return Branch(op, constraints, tuple(map(self.body, op.blocks())), formula_of(margins))
        if op.name == "memref.dealloc" and (view := self.views.get(op.uses[0].value)):
            maker = op.uses[0].value.op
            if view.buffer in self.freed or not (is_on_top or (maker and maker.block is op.block)):
                raise NotStatic
            self.freed.add(view.buffer)
            return None
        if is_on_top and op.name != "memref.reshape" and op.name in (*_TOP_LEVEL_OPS, *VIEW_OPS):
            if not all(use.value in self.exprs or use.value in self.views for use in op.uses):
                raise NotStatic
            self._take_from_run(op.results)
            return None
        if op.name in ("memref.alloc", "memref.alloca"):
            return self._renewal(op)
        return self._computation(op)

    def body(self, block: Block) -> Body:
        ops, yielded = list(block.ops), []
        if ops and (has_trait(ops[-1], Trait.YIELD) or has_trait(ops[-1], Trait.RETURN)):
            yielded = [use.value for use in ops.pop().uses]
        return Body(tuple(filter(None, map(self._node, ops))), block.arguments, yielded)

    def function(self) -> Body:
        self._take_from_run(self.entry.arguments)
        body = self.body(self.entry)
        if any(isinstance(each.type, MemRef) and each not in self.views for each in body.yielded):
            raise NotStatic
        return body


def outline_of(function: Op, machine: Machine) -> Body:
    """`machine` has run the function to its end with every loop left out. Raises `NotStatic`."""
    return _Reader(machine, function.body).function()
