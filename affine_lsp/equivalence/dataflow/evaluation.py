"""Computes the values of terms on one instance, following only the dataflow that they need.

Each stored term becomes a generator, which yields the runs that it reads and is sent their values.
So a recurrence of any length needs no recursion.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from affine_lsp.equivalence.dataflow.compiling import function_from, python_of
from affine_lsp.equivalence.dataflow.flow import Flow, Source
from affine_lsp.equivalence.dataflow.inputs import Instance, Value
from affine_lsp.equivalence.dataflow.sets import Point
from affine_lsp.equivalence.model import arithmetic
from affine_lsp.equivalence.model.arithmetic import SELECT, bits_of
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    Constant,
    Every,
    Index,
    Read,
    Term,
)
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.types import Scalar
from affine_lsp.polyhedral.budget import spend

Run = tuple[Term, Point]  # a term in one iteration, which may have further counters at its end
_Steps = Generator[tuple["_Root", Point], Value, Value]

_CHOOSING = frozenset([Builtin.CLOBBER, Builtin.LOOKUP, Builtin.UPDATE])
_UNCOMPUTED = frozenset([Builtin.OPAQUE, Builtin.CALL, Builtin.TUPLE, Builtin.VECTOR, Builtin.LANE])
_MAX_INLINED_DEPTH = 64
# Work, in isl's operations: for running a line of Python, for compiling one, and between charges.
_RUNNING, _COMPILING, _BATCH = 0.25, 16, 4096


class Postponed(Exception):
    """The evaluator's allowance is used up. What it has computed so far is kept."""


@dataclass(slots=True, eq=False)
class _Root:
    """A term whose values are remembered."""

    term: Term | None
    values: dict[Point, Value] = field(default_factory=dict)
    steps: Callable[[Point], _Steps] | None = None
    work: float = 0


class _Body:
    """The lines of one root's generator."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[str, object] = {}
        self.variables: dict[Term, str] = {}

    def name(self, thing: object) -> str:
        self.names[name := f"n{len(self.names)}"] = thing
        return name

    def assign(self, text: str) -> str:
        self.lines.append(f"{(variable := f'v{len(self.lines)}')} = {text}")
        return variable

    def fetch(self, root: str, point: str) -> str:
        self.lines.append(f"known = {root}.values")
        return self.assign(f"known[{point}] if {point} in known else (yield {root}, {point})")


def _deciders(term: Apply, point: Point) -> list[Run]:
    """For a term that passes another on, the runs that decide which."""
    name, operands = term.operation.name, term.operands
    if name == Builtin.UPDATE and isinstance(place := operands[2], Apply):
        return [(each, point[: len(point) - len(operands[3:])]) for each in place.operands]
    deciders = {SELECT: operands[:1], Builtin.LOOKUP: operands[1:]}.get(name, ())
    return [(each, point) for each in deciders]


def _cell_of(numbers: Sequence[Any]) -> Point | None:
    """From computed subscripts and then their sizes, if it is in bounds."""
    cell, sizes = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
    return tuple(cell) if all(0 <= a < b for a, b in zip(cell, sizes)) else None


class Evaluator:
    def __init__(self, flow: Flow, instance: Instance, guesses_undefined: bool = False) -> None:
        self.flow, self.instance = flow, instance
        self.is_loose = False  # some op was allowed to round otherwise
        self.is_approximate = False  # some op's last digit depends on the library
        self.work = 0.0  # so far, in isl's operations
        self._allowance = math.inf
        self._charged = 0.0
        self._guesses_undefined = guesses_undefined
        self._exprs: dict[Expr, Callable[[Point], Any]] = {}
        self._roots: dict[Term | None, _Root] = {}
        self._stored = {write.value for own in flow.program.writes.values() for write in own}
        buffers = (read.buffer for read in flow.program.reads)
        self._globals = {b.key: b for b in buffers if b.contents and b.name.startswith("@")}

    @contextmanager
    def allowed(self, work: float) -> Iterator[None]:
        """Past this much more work, `value` raises `Postponed`."""
        self._allowance = self.work + work
        try:
            yield
        finally:
            self._allowance = math.inf

    def index(self, expr: Expr, point: Point) -> int:
        if expr not in self._exprs:
            text = python_of(expr, self.instance.parameters)
            self._exprs[expr] = function_from([f"return {text}"], {})
        return int(self._exprs[expr](point))

    def source_of(self, read: Read, point: Point) -> tuple[Source, Point] | None:
        number, there = self.flow.locator(read, self.instance.parameters)(point)
        return None if number < 0 else (self.flow.sources(read)[number], there)

    def stored_values(self) -> Iterator[Value]:
        """Those that have been computed so far."""
        for term, root in self._roots.items():
            if term in self._stored or (isinstance(term, Apply) and not term.op):
                yield from root.values.values()

    def assume(self, term: Apply, value: Value) -> None:
        """For a term that the inputs alone decide."""
        self._root(term).values[()] = value

    def _chosen(self, term: Apply, point: Point, deciders: Sequence[Value]) -> Run | None:
        name, operands = term.operation.name, term.operands
        if None in deciders:
            return None
        if name == SELECT:
            return operands[1 if deciders[0] else 2], point
        if name == Builtin.CLOBBER:
            return None if term.op in self.flow.program.opaque_ops else (operands[0], point)
        if (cell := _cell_of(deciders)) is None:
            return None
        if name == Builtin.LOOKUP and isinstance(every := operands[0], Every):
            return every.body, point[: every.domain.depth - every.rank] + cell
        return operands[cell == point[len(point) - len(operands[3:]) :]], point

    def choice(self, term: Apply, point: Point) -> Run | None:
        """The run whose value a term only passes on, if it does and that run is known."""
        if term.operation.name != SELECT and term.operation.name not in _CHOOSING:
            return None
        return self._chosen(term, point, [self.value(*run) for run in _deciders(term, point)])

    def _choosing(self, term: Apply, point: Point) -> _Steps:
        deciders = []
        for decider, there in _deciders(term, point):
            deciders.append((yield self._root(decider), there))
        chosen = self._chosen(term, point, deciders)
        return None if chosen is None else (yield self._root(chosen[0]), chosen[1])

    def _initial(self, buffer: Buffer | None, term: Apply, cell: Sequence[Any]) -> Value:
        name = term.operation.attributes[0] if term.operation.attributes else ""
        if not name.startswith("@") or (buffer and buffer.initializer == ()):
            return self.instance.made_up(name, cell, term.operation.type)
        if not buffer or not buffer.initializer or buffer.layout or self.instance.seed is None:
            return None
        offset = 0
        for subscript, size in zip(cell, buffer.sizes):
            offset = offset * size.const + subscript
        return buffer.initializer[offset % len(buffer.initializer)]

    def _builtin(self, term: Apply, *operands: Any) -> Value:
        name, kind, instance = term.operation.name, term.operation.type, self.instance
        label = term.operation.attributes[0] if term.operation.attributes else ""
        if name == Builtin.INITIAL:
            return self._initial(self._globals.get(label), term, operands)
        if name == Builtin.ARGUMENT:
            if label in instance.arguments and isinstance(kind, Scalar) and not kind.is_float:
                return arithmetic.wrapped(instance.arguments[label], bits_of(kind))
            return instance.made_up(label, (), kind)
        if name == Builtin.UNDEFINED and self._guesses_undefined:
            return 0x55
        event = term.operands[0] if name == Builtin.OUTCOME else None
        if isinstance(event, Apply) and event.operation.name == Builtin.CALL and term.op:
            return instance.made_up(term.op.symbol, operands, kind)
        return None

    def _function(self, term: Apply) -> Callable[..., Value]:
        operation = term.operation
        function = arithmetic.function_of(operation, self.instance.seed is None)
        self.is_loose |= arithmetic.is_loose(operation)
        self.is_approximate |= bool(function and not arithmetic.function_of(operation, True))
        return function or partial(self._builtin, term)

    def _application(self, body: _Body, term: Apply, depth: int) -> str:
        name = term.operation.name
        if name in _UNCOMPUTED:
            return body.name(None)
        if name in _CHOOSING:
            return body.assign(f"yield from {body.name(partial(self._choosing, term))}(p)")
        terms = term.operands[name == Builtin.OUTCOME :]
        operands = [self._operand(body, each, depth + 1) for each in terms]
        if name == SELECT:
            return body.assign("None if {0} is None else {1} if {0} else {2}".format(*operands))
        tests = " or ".join(f"{each} is None" for each in operands) or "False"
        call = f"{body.name(self._function(term))}({', '.join(operands)})"
        return body.assign(f"None if {tests} else {call}")

    def _operand(self, body: _Body, term: Term, depth: int) -> str:
        """The variable that holds the term's value."""
        if term not in body.variables:
            if isinstance(term, Apply) and term.digest:
                body.variables[term] = body.fetch(body.name(self._root(term)), "()")
            elif isinstance(term, Apply) and (term in self._stored or depth > _MAX_INLINED_DEPTH):
                body.variables[term] = body.fetch(body.name(self._root(term)), "p")
            else:
                body.variables[term] = self._inlined(body, term, depth)
        return body.variables[term]

    def _inlined(self, body: _Body, term: Term | None, depth: int) -> str:
        if isinstance(term, Apply):
            return self._application(body, term, depth)
        if isinstance(term, Index):
            return body.assign(python_of(term.expr, self.instance.parameters))
        if not isinstance(term, Read):
            return body.name(term.value if isinstance(term, Constant) else None)
        roots = [*(self._root(each.term) for each in self.flow.sources(term)), self._root(None)]
        locator = body.name(self.flow.locator(term, self.instance.parameters))
        body.lines += [f"number, there = {locator}(p)", f"root = {body.name(roots)}[number]"]
        return body.fetch("root", "there")

    def _root(self, term: Term | None) -> _Root:
        return self._roots.get(term) or self._roots.setdefault(term, _Root(term))

    def _compile(self, root: _Root) -> Callable[[Point], _Steps]:
        body = _Body()
        lines = [f"return {self._inlined(body, root.term, 0)}", "yield"]
        root.steps = function_from([*body.lines, *lines], body.names)
        root.work = _RUNNING * (len(body.lines) + 8)
        self.work += _COMPILING * (len(body.lines) + 2)
        return root.steps

    def _charge(self) -> None:
        work, self._charged = self.work - self._charged, self.work
        spend(int(work))
        if self.work > self._allowance:
            raise Postponed

    def value(self, term: Term, point: Point) -> Value:
        root, is_fixed = self._root(term), isinstance(term, Apply) and term.digest
        point = () if is_fixed else point
        waiting: list[tuple[_Root, Point, _Steps]] = []
        while True:
            if point in root.values:
                answer = root.values[point]
            else:
                answer = None
                waiting.append((root, point, (root.steps or self._compile(root))(point)))
                self.work += root.work
                if self.work > self._charged + _BATCH:
                    self._charge()
            while waiting:
                try:
                    root, point = waiting[-1][2].send(answer)
                    break
                except StopIteration as done:
                    root, point, _ = waiting.pop()
                    answer = root.values[point] = done.value
            else:
                return answer
